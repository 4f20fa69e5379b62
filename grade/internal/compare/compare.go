// Package compare says whether ranks printed what was expected and, if not, where they first went wrong.
// Blank lines, and spaces at the end of a line, never count.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Rule says how close output must be.
type Rule struct {
	AnyOrder   bool    // the lines of different ranks may come in any order
	IgnoreCase bool    // of letters
	Tolerance  float64 // of decimal numbers: relative above 1, and absolute below
}

// Line is a line that a rank printed.
type Line struct {
	Rank int
	Text string
}

// line is a line made ready for comparing.
type line struct {
	Line
	shape   string // the text, less its numbers if there is a tolerance
	numbers []number
}

type number struct {
	value float64
	text  string
}

var numberSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
})

// Difference describes the first difference between the expected text and what was printed, or returns "".
func (r Rule) Difference(expected string, printed []Line) string {
	var lines []Line
	for text := range strings.Lines(expected) {
		lines = append(lines, Line{Text: text})
	}
	want, got := r.prepare(lines), r.prepare(printed)
	differ := r.inOrder
	if r.AnyOrder {
		differ = r.inAnyOrder
	}
	difference := differ(want, got)
	if lenient := r; difference != "" && !r.IgnoreCase {
		lenient.IgnoreCase = true
		if lenient.Difference(expected, printed) == "" {
			difference += "\nonly the case of letters differs"
		}
	}
	return difference
}

func (r Rule) prepare(lines []Line) []line {
	var ready []line
	for _, l := range lines {
		l.Text = strings.TrimRight(l.Text, " \t\r\n")
		if l.Text == "" {
			continue
		}
		p := line{Line: l, shape: l.Text}
		if r.IgnoreCase {
			p.shape = strings.ToLower(p.shape)
		}
		if r.Tolerance > 0 {
			p.shape = numberSyntax().ReplaceAllStringFunc(p.shape, func(text string) string {
				value, _ := strconv.ParseFloat(text, 64) // infinite if out of range
				p.numbers = append(p.numbers, number{value, text})
				return "\n"
			})
		}
		ready = append(ready, p)
	}
	return ready
}

func (r Rule) same(want, got line) bool {
	return want.shape == got.shape && slices.EqualFunc(want.numbers, got.numbers, func(w, g number) bool {
		if !strings.ContainsAny(w.text, ".eE") {
			return w.text == g.text // a rank or a count
		}
		return math.Abs(w.value-g.value) <= r.Tolerance*max(1, math.Abs(w.value))
	})
}

func (r Rule) inOrder(want, got []line) string {
	for i := range max(len(want), len(got)) {
		switch {
		case i == len(got):
			return fmt.Sprintf("line %d of the output is missing\n  expected: %s", i+1, want[i].Text)
		case i == len(want):
			return got[i].unexpected()
		case !r.same(want[i], got[i]):
			return fmt.Sprintf("line %d of the output, from rank %d, is wrong\n  expected: %s\n  printed:  %s",
				i+1, got[i].Rank, want[i].Text, got[i].Text)
		}
	}
	return ""
}

func (l line) unexpected() string {
	return fmt.Sprintf("rank %d printed a line too many\n  printed:  %s", l.Rank, l.Text)
}

func (r Rule) inAnyOrder(want, got []line) string {
	partners, missing := r.pair(want, got)
	extra := slices.Index(partners, -1)
	switch {
	case missing >= 0 && extra >= 0:
		// The line that starts most like the missing one is likely to be the attempt at it.
		for i, partner := range partners {
			if partner < 0 && commonPrefix(got[i].Text, want[missing].Text) > commonPrefix(got[extra].Text, want[missing].Text) {
				extra = i
			}
		}
		return fmt.Sprintf("a line from rank %d is wrong\n  expected: %s\n  printed:  %s", got[extra].Rank, want[missing].Text, got[extra].Text)
	case missing >= 0:
		return "no rank printed this line\n  expected: " + want[missing].Text
	case extra >= 0:
		return got[extra].unexpected()
	}
	return r.outOfTurn(want, got, partners)
}

// pair gives each printed line the index of an expected one, or -1, and returns the first expected line left over, or -1.
// Lines of one shape are paired in the order of their numbers, so that a near miss cannot take another's partner.
func (r Rule) pair(want, got []line) (partners []int, missing int) {
	unpaired := map[string][]int{}
	for _, i := range byNumbers(got) {
		unpaired[got[i].shape] = append(unpaired[got[i].shape], i)
	}
	partners, missing = slices.Repeat([]int{-1}, len(got)), -1
	misses := 0
	for _, w := range byNumbers(want) {
		candidates := unpaired[want[w].shape]
		// Each miss searches all the candidates, and the verdict was settled by the first.
		const enoughMisses = 100
		if misses >= enoughMisses {
			candidates = candidates[:min(len(candidates), 1)]
		}
		at := slices.IndexFunc(candidates, func(i int) bool { return r.same(want[w], got[i]) })
		if at < 0 {
			misses++
			if missing < 0 || w < missing {
				missing = w
			}
			continue
		}
		partners[candidates[at]] = w
		copy(candidates[1:at+1], candidates[:at])
		unpaired[want[w].shape] = unpaired[want[w].shape][1:]
	}
	return partners, missing
}

func byNumbers(lines []line) []int {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return slices.CompareFunc(lines[a].numbers, lines[b].numbers, func(x, y number) int { return cmp.Compare(x.value, y.value) })
	})
	return order
}

// outOfTurn finds two lines of one rank that the expected text has the other way round.
// A line that could stand for several expected ones says nothing about order.
func (r Rule) outOfTurn(want, got []line, partners []int) string {
	ambiguous := make([]bool, len(want))
	previous := map[string]int{}
	for _, w := range byNumbers(want) {
		near := Rule{Tolerance: 2 * r.Tolerance}
		if p, seen := previous[want[w].shape]; seen && near.same(want[p], want[w]) {
			ambiguous[p], ambiguous[w] = true, true
		}
		previous[want[w].shape] = w
	}
	latest := map[int]int{} // by rank
	for i, l := range got {
		if ambiguous[partners[i]] {
			continue
		}
		if before, printed := latest[l.Rank]; printed && partners[before] > partners[i] {
			return fmt.Sprintf("rank %d printed these lines the wrong way round\n  %s\n  %s", l.Rank, got[before].Text, l.Text)
		}
		latest[l.Rank] = i
	}
	return ""
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
