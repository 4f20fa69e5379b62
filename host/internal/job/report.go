package job

import "time"

// Stopped is the outcome of a rank that was still running when something else ended the job.
// It is never a job's verdict.
const Stopped Verdict = "stopped"

// Report is what one node has to say once its ranks have ended.
type Report struct {
	Ranks    []RankReport // in rank order
	Failure  *Failure     // the first failure on this node, or nil
	Findings []Finding
	Trace    *Trace   // nil unless the job is traced
	Profile  *Profile // nil unless it is profiled
	Path     *Path    // nil unless it is seeded too
	Fault    string   // a fault of wrun's own that ended the job, or ""
}

// RankReport says how one rank ended and what it used.
type RankReport struct {
	Rank       Rank
	Outcome    Verdict
	Code       int        // the rank's own code, for Exit and Abort
	Position              // of the thread that ended it, or else of main
	Others     []Position // of its other threads, but for idle ones
	Steps      uint64
	Time       time.Duration     // on its clock at its end, if the job is seeded
	Computed   time.Duration     // how much of that it computed for, over all its threads
	PeakMemory uint64            // bytes: its linear memory, and what the host held for it
	Calls      map[string]string // where it first made each MPI call, if the job lists them
}

// Position is where a thread was when its rank ended.
type Position struct {
	Thread Thread
	Place  string  // ring.c:31; empty if it returned from main
	Call   string  // the call it was stopped in; empty if it was computing
	Stack  []Frame // nil if it returned from main, or called exit
}

// Positions returns those of all the rank's threads.
func (r *RankReport) Positions() []Position { return append([]Position{r.Position}, r.Others...) }

// Who names the rank and, if it is known, its place: "rank 1 at ring.c:31".
func (r *RankReport) Who() string {
	if r.Place == "" {
		return r.Thread.Name(r.Rank)
	}
	return r.Thread.Name(r.Rank) + " at " + r.Place
}
