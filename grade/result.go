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
	Speedup     = Verdict("speedup") // more ranks did not make it fast enough
	Build       = Verdict("build")   // the compiler or wrun refused the program
	Unreadable  = Verdict("unreadable")
	// NotGraded is for a fault of wrun's or of the machine's, and for an interruption. There is then no score.
	NotGraded = Verdict("not-graded")
	// Failed is all that a student is told of a hidden case that did not pass.
	Failed = Verdict("failed")
)

var meanings = map[Verdict]string{
	OK:                     "The program did what was asked.",
	WrongOutput:            "The program ran to its end, but its answer is not the expected one.",
	Calls:                  "The program uses MPI in a way that the statement rules out, or leaves out a call that it asks for.",
	Speedup:                "The answer is right, but more ranks do not make the program fast enough.",
	Build:                  "The program could not be built, so it was not run.",
	Unreadable:             "What was handed in has no program that this exercise can build.",
	NotGraded:              "Grading failed, through no known fault of the program. It has no score yet.",
	Failed:                 "This hidden case did not pass.",
	Verdict(host.Exit):     "A rank ended with a status other than 0, or without calling MPI_Finalize.",
	Verdict(host.Abort):    "A rank called MPI_Abort.",
	Verdict(host.Trap):     "A rank crashed, as it does on a bad pointer or a division by zero.",
	Verdict(host.MPIError): "An MPI call was given a wrong argument, or was made at the wrong time.",
	Verdict(host.Deadlock): "Every rank that was left waited for another, so none could go on.",
	Verdict(host.Check):    "The program has a fault, such as a race or a bad use of memory, even if its output was right this time.",
	Verdict(host.Denied):   "The program tried to write a file outside its folder.",
	Verdict(host.Steps):    "A rank did far more work than is allowed, most likely in a loop that never ends.",
	Verdict(host.Memory):   "A rank needed more memory than is allowed.",
	Verdict(host.Output):   "The program printed or wrote far more than is allowed.",
	Verdict(host.Timeout):  "The program was still running when its time was up.",
}

// Meaning explains the verdict to a student, in a sentence.
func (v Verdict) Meaning() string { return meanings[v] }

// Result is a submission's grade. All its text but Name, ID and Origin is safe for a terminal.
type Result struct {
	Name, ID, Origin string `json:"-"`

	// Verdict is that of the first case that did not pass, unless no case could be run.
	Verdict Verdict
	// Message explains why no case could be run.
	Message string
	// Warnings are the compiler's, if a case has failed.
	Warnings string `json:",omitempty"`
	// Cases has an entry for each of the exercise's, unless the verdict is NotGraded.
	Cases []CaseResult
	// Remembered says that an earlier batch worked this out.
	Remembered bool `json:"-"`
}

// CaseResult is the grade of one case.
type CaseResult struct {
	Name     string
	Hidden   bool
	Points   float64 // at stake
	Verdict  Verdict
	Part     float64 `json:",omitempty"` // of the points, if a checker has given some but not all
	Feedback Feedback
}

// Score returns the points that the case earned.
func (c CaseResult) Score() float64 {
	if c.Verdict != OK {
		return c.Part * c.Points
	}
	return c.Points
}

// Score returns the points earned, and those at stake.
func (r *Result) Score() (earned, most float64) {
	for _, c := range r.Cases {
		earned += c.Score()
		most += c.Points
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
		shown.Message = NotGraded.Meaning()
	}
	hidden := 0
	for i, c := range shown.Cases {
		if !c.Hidden {
			continue
		}
		hidden++
		shown.Cases[i] = CaseResult{Name: fmt.Sprintf("hidden case %d", hidden), Hidden: true, Points: c.Points, Part: c.Part, Verdict: Failed}
		if c.Verdict == OK || r.Message != "" {
			shown.Cases[i].Verdict = c.Verdict
		}
	}
	if r.Verdict != NotGraded {
		shown.conclude()
	}
	return &shown
}
