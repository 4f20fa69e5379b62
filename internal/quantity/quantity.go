// Package quantity reads limits as people write them, on the command line and in exercises.
package quantity

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseDuration takes a bare number for seconds, as mpirun does.
func ParseDuration(duration *time.Duration, text string) error {
	d, err := time.ParseDuration(text)
	if err != nil && strings.Trim(text, "0123456789.") == "" {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a length of time such as 500ms, 10s or 2m", text)
	}
	*duration = d
	return nil
}

var sizeSyntax = regexp.MustCompile(`^([0-9.]+) ?(?:([KMGT])I?)?B?$`)

// ParseSize counts in powers of 1024, however the unit is spelled.
func ParseSize(size *uint64, text string) error {
	if match := sizeSyntax.FindStringSubmatch(strings.ToUpper(text)); match != nil {
		n, _ := strconv.ParseFloat(match[1], 64)
		if match[2] != "" {
			n = math.Ldexp(n, 10*(1+strings.Index("KMGT", match[2])))
		}
		if n >= 1 && n < math.MaxInt64 {
			*size = uint64(n)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size such as 4096, 64K, 256M or 1.5G", text)
}

// ParseSteps takes a whole number, which may have an exponent.
func ParseSteps(steps *uint64, text string) error {
	n, _ := strconv.ParseFloat(text, 64)
	if n >= 1 && n < math.MaxInt64 && n == math.Trunc(n) {
		*steps = uint64(n)
		return nil
	}
	return fmt.Errorf("%q is not a number of steps such as 5000000 or 1e9", text)
}
