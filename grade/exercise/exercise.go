// Package exercise reads an exercise: a folder with a statement, starter code and a file of cases.
// docs/grading.md describes the format.
package exercise

import (
	"cmp"
	"slices"
	"time"

	"wrun/grade/internal/compare"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/tomlfile"
)

const (
	// FileName is the file of cases, in any case of letters.
	FileName = "exercise.toml"
	// Version is the version of that file's format.
	Version = 1
)

// Exercise is all that grading depends on.
type Exercise struct {
	Dir   string `json:"-"`
	Title string
	submission.Rules
	Cases []*Case

	settings tomlfile.Table // at the top of the file
}

// Case is one way of running a submission, and what must come of it.
type Case struct {
	Name   string
	Points float64
	Hidden bool
	Hints  map[string]string // by verdict, or for AnyVerdict

	Ranks            int
	Nodes            int // 0 leaves it to the machine
	ShareAcrossHosts bool
	Args             []string
	Input            string
	Files            submission.Files // that each run finds in its folder
	Limits           host.Limits

	Expected      string
	HasExpected   bool // or else stdout is not compared
	ExpectedFiles submission.Files
	Checker       *Checker // nil unless it judges the output
	Match         compare.Rule
	Calls         CallRules
	Check         bool
	Seeds         int // the case is run with seeds 1 to Seeds

	// Speedup, if not zero, is how many times faster than on BaseRanks the case must be, by simulated time.
	Speedup     float64
	BaseRanks   int           // 0 means one
	Machine     *host.Machine // nil means the ideal one
	machineFile []byte

	settings tomlfile.Table // its own and the defaults
}

// Checker is a program of the teacher's that scores a run.
type Checker struct {
	Name   string // of its file
	Source []byte
}

// AnyVerdict is the key of a hint that is for every verdict that has none of its own.
const AnyVerdict = "any"

// Hint returns the teacher's hint for a verdict, or "".
func (c *Case) Hint(verdict string) string { return cmp.Or(c.Hints[verdict], c.Hints[AnyVerdict]) }

// newCase returns a case with every default but those that depend on other keys.
func newCase() *Case {
	return &Case{
		Points: 1, settings: tomlfile.Table{},
		Limits: host.Limits{Steps: 100_000_000, Memory: 64 << 20, Output: 1 << 20, Timeout: time.Minute},
	}
}

// Points returns the most that a submission can score.
func (e *Exercise) Points() float64 {
	total := 0.0
	for _, c := range e.Cases {
		total += c.Points
	}
	return total
}

// IsChecked reports whether any case runs under the checker, so that submissions are built for it.
func (e *Exercise) IsChecked() bool {
	return slices.ContainsFunc(e.Cases, func(c *Case) bool { return c.Check })
}

// Visible returns the exercise as far as students may try it.
func (e *Exercise) Visible() *Exercise {
	visible := *e
	visible.Cases = slices.DeleteFunc(slices.Clone(e.Cases), func(c *Case) bool { return c.Hidden })
	return &visible
}
