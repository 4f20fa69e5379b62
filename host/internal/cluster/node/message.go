package node

import (
	"fmt"

	"wrun/host/internal/guest/engine"
	"wrun/host/internal/job"
)

// failure words an ending that is the rank's own doing.
func (r *rank) failure(e engine.Ending) *job.Failure {
	f := *r.cause(e)
	if e.Note != "" {
		f.Message += "\n  " + e.Note
	}
	return &f
}

func (r *rank) cause(e engine.Ending) *job.Failure {
	if e.Failure != nil {
		return e.Failure
	}
	who, at := e.Thread.Name(r.id), ""
	if e.Place != "" {
		at = " at " + e.Place
	}
	f := &job.Failure{Verdict: e.Verdict, Code: e.Code}
	switch e.Verdict {
	case job.Exit:
		f.Message = fmt.Sprintf("%s exited with status %d%s", who, e.Code, at)
		if r.mpi.Unfinalized() {
			f.Message += " without calling MPI_Finalize"
		}
	case job.Trap:
		f.Message = fmt.Sprintf("%s trapped%s: %s", who, at, e.Reason)
	default:
		f.Message = r.report.Who() + " " + e.Reason
	}
	return f
}
