package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/pattern"
)

// line is a line made ready for comparing. Where only numbers count, and in order, it is one number of a line.
type line struct {
	Line
	index   int    // of the line that it comes from
	shape   string // the text, less its numbers if those are compared by value
	numbers []number
	pattern *regexp.Regexp // of an expected line, in that mode
}

type number struct {
	value float64
	text  string
}

var (
	numberSyntax = pattern.New(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	// loneNumber takes a dash after a word or a digit for a hyphen, and Fortran's D for an E.
	loneNumber = pattern.New(`(?:\B[-+])?(?:\d+(?:\.\d+)?|\.\d+)(?:[eEdD][-+]?\d+)?`)
)

// Check returns an error if a regular expression of the rule, or of the expected text, is not one.
func (r Rule) Check(expected string) error {
	all := slices.Clone(r.Ignore)
	if r.Mode == Patterns {
		all = append(all, strings.Split(expected, "\n")...)
	}
	for _, text := range all {
		if _, err := regexp.Compile(r.tidy(text)); err != nil {
			return fmt.Errorf("%q is no regular expression: %s", text, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	}
	return nil
}

func (r Rule) tidy(text string) string {
	if r.ExactSpaces {
		return strings.TrimRight(text, " \t\r\n")
	}
	return strings.Join(strings.Fields(text), " ")
}

func (r Rule) compile(text string) *regexp.Regexp {
	if r.IgnoreCase {
		text = "(?i)" + text
	}
	return regexp.MustCompile(text)
}

func (r Rule) prepare(lines []Line, isExpected bool) (ready []line) {
	var ignored []*regexp.Regexp
	for _, text := range r.Ignore {
		ignored = append(ignored, r.compile(r.tidy(text)))
	}
	for i, l := range lines {
		l.Text = strings.TrimRight(l.Text, " \t\r\n")
		p := line{Line: l, index: i, shape: r.tidy(l.Text)}
		if p.shape == "" || slices.ContainsFunc(ignored, func(e *regexp.Regexp) bool { return e.MatchString(p.shape) }) {
			continue
		}
		switch {
		case r.Mode == Numbers:
			ready = append(ready, r.numbersOf(p)...)
			continue
		case r.Mode == Patterns && isExpected:
			p.pattern = r.compile("^(?:" + p.shape + ")$")
		case r.Mode == Patterns:
		default:
			r.separateNumbers(&p)
		}
		ready = append(ready, p)
	}
	return ready
}

func newNumber(text string) number {
	value, _ := strconv.ParseFloat(strings.NewReplacer("d", "e", "D", "e").Replace(text), 64) // infinite if out of range
	return number{value, text}
}

func (r Rule) separateNumbers(p *line) {
	if r.IgnoreCase {
		p.shape = strings.ToLower(p.shape)
	}
	if r.Tolerance > 0 {
		p.shape = numberSyntax().ReplaceAllStringFunc(p.shape, func(text string) string {
			p.numbers = append(p.numbers, newNumber(text))
			return "\n"
		})
	}
}

// numbersOf returns what stands for a line when only its numbers count. In order, the breaks between lines do not.
func (r Rule) numbersOf(p line) (parts []line) {
	texts := loneNumber().FindAllString(p.shape, -1)
	p.shape = ""
	for _, text := range texts {
		if len(parts) == 0 || !r.AnyOrder {
			parts = append(parts, p)
		}
		last := &parts[len(parts)-1]
		last.numbers = append(last.numbers, newNumber(text))
	}
	return parts
}

func (r Rule) same(want, got line) bool {
	if want.pattern != nil {
		return want.pattern.MatchString(got.shape)
	}
	return want.shape == got.shape && slices.EqualFunc(want.numbers, got.numbers, r.sameNumber)
}

func (r Rule) sameNumber(want, got number) bool {
	const exactBelow = 1 << 53
	switch {
	case strings.ContainsAny(want.text, ".eEdD"):
		return math.Abs(want.value-got.value) <= r.Tolerance*max(1, math.Abs(want.value))
	case r.Mode == Numbers && math.Abs(want.value) < exactBelow:
		return want.value == got.value
	}
	return want.text == got.text // a rank or a count
}
