package job

import "fmt"

// Stopped is the outcome of a rank that was still running when something else ended the job.
// It is never a job's verdict.
const Stopped Verdict = "stopped"

// Report is what one node has to say once its ranks have ended.
type Report struct {
	Ranks    []RankReport // in rank order
	Failure  *Failure     // the first failure on this node, or nil
	Findings []Finding
	Trace    *Trace // nil unless the job is traced
	Fault    string // a fault of wrun's own that ended the job, or ""
}

// RankReport says how one rank ended and what it used.
type RankReport struct {
	Rank       Rank
	Outcome    Verdict
	Code       int     // the rank's own code, for Exit and Abort
	Place      string  // where it was, unless it returned from main: ring.c:31
	Call       string  // the call it was stopped in; empty if it was computing
	Stack      []Frame // nil if it returned from main, or called exit
	Steps      uint64
	PeakMemory uint64            // bytes: its linear memory, and what the host held for it
	Calls      map[string]string // where it first made each MPI call, if the job lists them
}

// Who names the rank and, if it is known, its place: "rank 1 at ring.c:31".
func (r *RankReport) Who() string {
	if r.Place == "" {
		return fmt.Sprintf("rank %d", r.Rank)
	}
	return fmt.Sprintf("rank %d at %s", r.Rank, r.Place)
}
