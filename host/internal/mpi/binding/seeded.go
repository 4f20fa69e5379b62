package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/transport/wire"
)

// delayAccess is access in a seeded run. What it returns completes the operation for its request.
func (r *Rank) delayAccess(w *win, a *rma.Access, requestEnded func()) func() {
	ordering, _ := w.info.Get("accumulate_ordering")
	op := r.delay.Add(w.Handle, a, ordering != "none")
	return func() {
		r.delay.Finish(op)
		if requestEnded != nil {
			requestEnded()
		}
	}
}

// flushDelayed completes a seeded rank's operations on a target, or for MPI_UNDEFINED on all.
func (r *Rank) flushDelayed(w *win, target int, atTarget bool) {
	if target == abi.Undefined {
		target = wire.AllTargets
	}
	r.delay.Flush(w.Handle, target, atTarget)
}

// fenceDelayed completes a fence's operations only once every rank has got there.
func (r *Rank) fenceDelayed(w *win) {
	r.barrier(w.comm)
	r.flushDelayed(w, abi.Undefined, true)
}

// waitedDelayed completes the operations of an exposure epoch, which their origins have completed only locally.
func (r *Rank) waitedDelayed(w *win) {
	for _, origin := range w.origins {
		r.node.delays[origin].Arrive(w.Handle)
	}
}
