package fortran

import (
	"regexp"
	"sync"
)

// pattern compiles an expression at its first use, so that a wrun that compiles no Fortran does not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
