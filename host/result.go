package host

import (
	"cmp"
	"encoding/json"
	"io"

	"wrun/host/internal/job"
)

// Verdict says in one word how a job or a rank ended.
type Verdict string

// The verdicts. Their text is fixed.
const (
	OK          = Verdict(job.OK)          // every rank returned 0
	Exit        = Verdict(job.Exit)        // a rank returned another code, or left out MPI_Finalize
	Abort       = Verdict(job.Abort)       // a rank called MPI_Abort
	Trap        = Verdict(job.Trap)        // a rank crashed
	MPIError    = Verdict(job.MPIError)    // an MPI call failed under a fatal error handler
	Deadlock    = Verdict(job.Deadlock)    // no rank could go on
	Check       = Verdict(job.Check)       // the checker found a fault
	Denied      = Verdict(job.Denied)      // a rank tried to write where no grant allows it
	Timeout     = Verdict(job.Timeout)     // Limits.Timeout or the context's deadline passed
	Steps       = Verdict(job.Steps)       // a rank passed Limits.Steps
	Memory      = Verdict(job.Memory)      // a rank passed Limits.Memory, or the machine ran short
	Output      = Verdict(job.Output)      // the ranks passed Limits.Output
	NodeLost    = Verdict(job.NodeLost)    // a node died or was cut off
	Interrupted = Verdict(job.Interrupted) // the context was cancelled

	// Stopped is only ever a rank's outcome: something else ended the job first.
	Stopped = Verdict(job.Stopped)
)

// Refusal is the error of a job on one node whose module is to blame: it is broken, or past a limit.
type Refusal = job.Refusal

// SummaryVersion is the version of the JSON that [Result.WriteSummary] writes.
const SummaryVersion = 1

// Result says how a job ended.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Code is the rank's own code, for Exit and Abort, and for Denied if one of those followed.
	Code int `json:"code"`
	// Message explains any verdict but OK to a person. It may have several lines, and no final newline.
	Message string  `json:"message"`
	Seconds float64 `json:"seconds"`
	// SimulatedSeconds is the time at which the last rank of a seeded job ended, by its own clock.
	SimulatedSeconds float64      `json:"simulated_seconds,omitempty"`
	Ranks            []RankResult `json:"ranks"` // by rank
	Findings         []Finding    `json:"findings"`
	// Stacks says where the ranks were at a deadlock, a trap, a timeout, an MPI error or the limit on steps.
	Stacks []Stack `json:"stacks,omitempty"`
	// MachineShort says that the verdict Memory is for the machine or its cgroup, and not for a rank's limit.
	MachineShort bool `json:"machine_short,omitempty"`
	// CriticalPath has the lines of a job that is seeded and profiled, those with most of the path first.
	CriticalPath []PathLine `json:"critical_path,omitempty"`

	traced   *traced   // nil without Job.Trace
	profiled *profiled // nil without Job.Profile
}

// RankResult says how one rank ended and what it used.
type RankResult struct {
	Rank    int     `json:"rank"`
	Node    int     `json:"node"`
	Outcome Verdict `json:"outcome"`
	Code    int     `json:"code"`
	// Place is where the rank was, as file.c:LINE, unless it returned from main.
	Place string `json:"place,omitempty"`
	// Call is the call that it was in. It is empty if the rank was computing.
	Call  string `json:"call,omitempty"`
	Steps uint64 `json:"steps"`
	// ComputeSeconds is the simulated time for which the threads of a seeded rank computed, added up.
	ComputeSeconds float64 `json:"compute_seconds,omitempty"`
	// PeakMemory is in bytes, counted as for Limits.Memory.
	PeakMemory uint64 `json:"peak_memory"`
	// Calls holds each MPI call that the rank made, and the place at which it first did. See Job.ListCalls.
	// MPI_ANY_SOURCE and MPI_ANY_TAG count as calls.
	Calls map[string]string `json:"calls,omitempty"`
}

// Finding is a fault or an oddity of the program.
type Finding struct {
	// Kind is the verdict that the finding led to, or another word if it led to none.
	Kind    string   `json:"kind"`
	Message string   `json:"message"`
	Ranks   []int    `json:"ranks,omitempty"`
	Places  []string `json:"places,omitempty"`
	// Stack is that of the first rank when it made a fault of memory, if its module was built for Job.Check.
	Stack []Frame `json:"stack,omitempty"`
}

// IsNote reports whether the finding is a remark of the checker's that has no bearing on the verdict.
func (f Finding) IsNote() bool { return job.IsNote(f.Kind) }

// ExitStatus is the status that the wrun command exits with. It is 0 for OK alone, the rank's own code
// if there is one (1 if a shell would read that as 0), 124 for Timeout, 130 for Interrupted or 141 if
// that was by the output's reader, else 1.
func (r *Result) ExitStatus() int {
	switch {
	case r.Verdict == OK:
		return 0
	case r.Verdict == Timeout:
		return 124
	case r.Verdict == Interrupted:
		return cmp.Or(r.Code, 130)
	case (r.Verdict == Exit || r.Verdict == Abort || r.Verdict == Denied) && uint8(r.Code) != 0:
		return int(uint8(r.Code))
	}
	return 1
}

// WriteSummary writes the result as the JSON of `wrun --summary`, which unmarshals into a Result again.
func (r *Result) WriteSummary(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version    int `json:"version"`
		ExitStatus int `json:"exit_status"`
		*Result
	}{SummaryVersion, r.ExitStatus(), r})
}
