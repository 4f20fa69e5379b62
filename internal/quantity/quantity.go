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

// ParseDelay takes a time from 0 to most. It needs a unit, since people would guess different ones.
func ParseDelay(delay *time.Duration, text string, most time.Duration) error {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil || d < 0 || d > most {
		return fmt.Errorf("%q is not a time with a unit, such as \"300 ns\" or \"25 us\", of at most %v", text, most)
	}
	*delay = d
	return nil
}

var rateSyntax = regexp.MustCompile(`^(?i)([0-9.]+(?:e\+?[0-9]+)?) ?([kmgt]?)(i?)(b|bits?|bytes?)(?:/s|ps)$`)

// ParseRate takes a bandwidth such as 10 Gb/s or 1.25 GB/s, and gives bytes a second, or 0 for "unlimited".
func ParseRate(rate *float64, text string, least float64) error {
	text = strings.Join(strings.Fields(text), " ")
	match := rateSyntax.FindStringSubmatch(text)
	switch {
	case strings.EqualFold(text, "unlimited"):
		*rate = 0
		return nil
	case match == nil:
		return fmt.Errorf(`%q is not a bandwidth such as "10 Gb/s", "1.25 GB/s" or "unlimited"`, text)
	case match[4] == "b" && strings.ContainsAny(match[2], "mgt") && strings.HasSuffix(text, "/s"):
		return fmt.Errorf("%q could mean bits or bytes: write %[2]sb/s or %[2]sB/s", text, strings.ToUpper(match[2]))
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	base := 1000.0
	if match[3] != "" {
		base = 1024
	}
	if match[2] != "" {
		n *= math.Pow(base, float64(1+strings.Index("kmgt", strings.ToLower(match[2]))))
	}
	if match[4] == "b" || strings.HasPrefix(strings.ToLower(match[4]), "bit") {
		n /= 8
	}
	if n < least || math.IsInf(n, 0) {
		return fmt.Errorf("%q is not a bandwidth of at least %g bytes a second", text, least)
	}
	*rate = n
	return nil
}
