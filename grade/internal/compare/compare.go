// Package compare says whether ranks printed what was expected and, if not, how it differs.
// Blank lines, and spaces at the end of a line, never count.
package compare

import (
	"fmt"
	"slices"
	"strings"
)

// Mode says what of a line is compared.
type Mode string

// The modes. The zero value is Text.
const (
	Text     Mode = "text"
	Numbers  Mode = "numbers"  // whatever stands between them
	Patterns Mode = "patterns" // each expected line is a regular expression
)

// Rule says how close output must be.
type Rule struct {
	Mode        Mode
	AnyOrder    bool     // the lines of different ranks may come in any order
	IgnoreCase  bool     // of letters
	ExactSpaces bool     // or else a run of them is as good as one, and those at the start of a line do not count
	Tolerance   float64  // of decimal numbers: relative above 1, and absolute below
	Ignore      []string // regular expressions: a line in which one is found does not count
}

// Line is a line that a rank printed.
type Line struct {
	Rank int
	Text string
}

// NoRank is the Rank of a line from a file.
const NoRank = -1

// Lines splits a text that no rank has printed.
func Lines(text string) (lines []Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, Line{NoRank, line})
	}
	return lines
}

// Difference says how some output is wrong.
type Difference struct {
	Message string // about the first place
	Diff    []DiffLine
}

// Compare returns nil if what was printed is as expected. The rule must have passed Check.
func (r Rule) Compare(expected string, printed []Line) *Difference {
	want, got := r.prepare(Lines(expected), true), r.prepare(printed, false)
	var message string
	var diff []DiffLine
	if r.AnyOrder {
		message, diff = r.inAnyOrder(want, got)
	} else {
		message, diff = r.inOrder(want, got)
	}
	if message == "" {
		return nil
	}
	return &Difference{message + r.nearMiss(expected, printed), diff}
}

// nearMiss names a more lenient rule that the output would meet, if there is one.
func (r Rule) nearMiss(expected string, printed []Line) string {
	anyCase, anySpaces := r, r
	anyCase.IgnoreCase = true
	anySpaces.ExactSpaces = false
	switch {
	case !r.IgnoreCase && anyCase.Compare(expected, printed) == nil:
		return "\nonly the case of letters differs"
	case r.ExactSpaces && anySpaces.Compare(expected, printed) == nil:
		return "\nonly the spaces differ"
	}
	return ""
}

func (r Rule) inOrder(want, got []line) (string, []DiffLine) {
	first := 0
	for first < min(len(want), len(got)) && r.same(want[first], got[first]) {
		first++
	}
	if first == len(want) && first == len(got) {
		return "", nil
	}
	diff := r.diff(want, got, first)
	noun := "line"
	if r.Mode == Numbers {
		noun = "number"
	}
	extra, isAllThere := r.beyond(want, got)
	switch {
	case isAllThere:
		return r.describeExtra(extra, len(want)), diff
	case first == len(got):
		return fmt.Sprintf("%s %d of the output is missing\n  expected: %s", noun, first+1, want[first].Text), diff
	}
	from := ""
	if got[first].Rank != NoRank {
		from = fmt.Sprintf(", from rank %d,", got[first].Rank)
	}
	return fmt.Sprintf("%s %d of the output%s is wrong\n  expected: %s\n  printed:  %s", noun, first+1, from, want[first].Text, got[first].Text), diff
}

// beyond reports whether the expected lines are all among the printed ones, in order, and returns the others.
func (r Rule) beyond(want, got []line) (extra []line, isAllThere bool) {
	for _, l := range got {
		if len(want) > 0 && r.same(want[0], l) {
			want = want[1:]
		} else {
			extra = append(extra, l)
		}
	}
	return extra, len(want) == 0
}

func (r Rule) describeExtra(extra []line, expected int) string {
	const mostShown = 5
	extra = slices.CompactFunc(extra, func(a, b line) bool { return a.index == b.index })
	who := "it has"
	if rank := extra[0].Rank; rank != NoRank && !slices.ContainsFunc(extra, func(l line) bool { return l.Rank != rank }) {
		who = fmt.Sprintf("rank %d printed", rank)
	}
	amount := "a line too many"
	if r.Mode == Numbers {
		amount = "numbers that are not expected"
	} else if len(extra) > 1 {
		amount = fmt.Sprintf("%d lines too many", len(extra))
	}
	text := who + " " + amount
	if expected > 0 {
		text = "all the expected output is there, but " + text
	}
	for _, l := range extra[:min(len(extra), mostShown)] {
		text += "\n  extra: " + l.Text
	}
	if extra[0].Rank != NoRank {
		text += "\nprint timings and the like to stderr, which is not compared"
	}
	return text
}
