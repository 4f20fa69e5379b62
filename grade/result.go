package grade

import (
	"fmt"
	"slices"

	"wrun/host"
)

// Verdict says in one word what came of a case or a submission: one of these, or a [host.Verdict].
type Verdict string

// The grader's own verdicts.
const (
	OK          = Verdict(host.OK)
	WrongOutput = Verdict("wrong-output")
	Calls       = Verdict("calls")   // a required call was not made, or a forbidden one was
	Speedup     = Verdict("speedup") // the busiest rank took too many steps
	Build       = Verdict("build")   // the compiler or wrun refused the program
	Unreadable  = Verdict("unreadable")
	// NotGraded is for a fault of wrun's or of the machine's, and for an interruption. There is then no score.
	NotGraded = Verdict("not-graded")
	// Failed is all that a student is told of a hidden case that did not pass.
	Failed = Verdict("failed")
)

// Result is a submission's grade. All its text but Name, ID and Origin is safe for a terminal.
type Result struct {
	Name, ID, Origin string `json:"-"`

	// Verdict is that of the first case that did not pass, unless no case could be run.
	Verdict Verdict
	// Message explains why no case could be run.
	Message string
	// Cases has an entry for each of the exercise's, unless the verdict is NotGraded.
	Cases []CaseResult
	// Remembered says that an earlier batch worked this out.
	Remembered bool `json:"-"`
}

// CaseResult is the grade of one case, which earns all its points or none.
type CaseResult struct {
	Name     string
	Hidden   bool
	Points   float64 // at stake
	Verdict  Verdict
	Feedback string
}

// Score returns the points that the case earned.
func (c CaseResult) Score() float64 {
	if c.Verdict != OK {
		return 0
	}
	return c.Points
}

// Score returns the points earned, and those at stake.
func (r *Result) Score() (earned, most float64) {
	for _, c := range r.Cases {
		earned, most = earned+c.Score(), most+c.Points
	}
	return earned, most
}

// conclude takes the verdict from the cases.
func (r *Result) conclude() {
	r.Verdict = OK
	if i := slices.IndexFunc(r.Cases, func(c CaseResult) bool { return c.Verdict != OK }); i >= 0 {
		r.Verdict = r.Cases[i].Verdict
	}
}

// ForStudent returns the result with nothing of a hidden case but its points, and whether it passed.
// A program chooses its own output, steps and verdict, and could spell out its input in any of them.
func (r *Result) ForStudent() *Result {
	shown := *r
	shown.Cases = slices.Clone(r.Cases)
	shown.Origin = ""
	if r.Verdict == NotGraded {
		shown.Message = "This submission could not be graded, through no known fault of its own. It has no score yet."
	}
	hidden := 0
	for i, c := range shown.Cases {
		if !c.Hidden {
			continue
		}
		hidden++
		shown.Cases[i] = CaseResult{Name: fmt.Sprintf("hidden case %d", hidden), Hidden: true, Points: c.Points, Verdict: Failed}
		if c.Verdict == OK || r.Message != "" {
			shown.Cases[i].Verdict = c.Verdict
		}
	}
	if r.Verdict != NotGraded {
		shown.conclude()
	}
	return &shown
}
