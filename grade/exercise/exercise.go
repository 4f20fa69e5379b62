// Package exercise reads an exercise: a folder with a statement, starter code and a file of cases.
// docs/grading.md describes the format.
package exercise

import (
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
	Dir       string `json:"-"`
	Title     string
	Languages []submission.Language // that a submission may be in; empty means any
	// Provided holds the teacher's files that are built with every submission.
	Provided submission.Files
	Cases    []*Case

	settings tomlfile.Table // at the top of the file
}

// Case is one way of running a submission, and what must come of it.
type Case struct {
	Name   string
	Points float64
	Hidden bool
	Hint   string // shown if the case fails

	Ranks, Nodes     int
	ShareAcrossHosts bool
	Args             []string
	Input            string
	Limits           host.Limits

	Expected string
	Match    compare.Rule
	Calls    CallRules
	Check    bool
	Seeds    int // the case is run with seeds 1 to Seeds

	// Speedup, if not zero, is how many times fewer steps the busiest rank must take than a single rank does.
	// A single rank is credited with at most SerialSteps, so that it gains nothing by wasting steps.
	Speedup     float64
	SerialSteps uint64

	settings tomlfile.Table // its own and the defaults
}

// newCase returns a case with every default but those that depend on other keys.
func newCase() *Case {
	return &Case{
		Points: 1, Nodes: 1, settings: tomlfile.Table{},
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
