// Package pattern compiles regular expressions when they are first used, since most runs of wrun need none.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy returns the compiled expression.
type Lazy func() *regexp.Regexp

// New is regexp.MustCompile, put off.
func New(expression string) Lazy {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// MatchString reports whether s contains a match.
func (l Lazy) MatchString(s string) bool { return l().MatchString(s) }
