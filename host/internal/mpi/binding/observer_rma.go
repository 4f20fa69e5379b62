package binding

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// synchronised reports a synchronisation call on a window. target is MPI_UNDEFINED if it concerns all.
func (r *Rank) synchronised(w *win, kind events.Kind, target int, e events.Event) {
	o := r.seen
	if o == nil {
		return
	}
	e.Kind, e.Context, e.Peer = kind, w.comm.context, w.worldRank(target)
	o.emit(e)
	if kind != events.Flush && kind != events.Unlock && kind != events.Fence && kind != events.Complete {
		return
	}
	loans := len(w.lentTo)
	if delete(w.lentTo, e.Peer); e.Peer == events.Everyone {
		clear(w.lentTo)
	}
	o.endLoans(loans - len(w.lentTo))
}

// block returns the memory that MPI allocated for a window, or an empty region at 0.
func (w *win) block() events.Region {
	switch w.flavor {
	case abi.WinFlavorAllocate:
		return regionAt(w.base, w.Shape(w.comm.rank).Size)
	case abi.WinFlavorShared:
		last := w.comm.group.Size() - 1
		first, _ := w.address(0)
		end, _ := w.address(last)
		return regionAt(first, int(end-first)+w.Shape(last).Size)
	}
	return events.Region{}
}

// exposed reports a rank's part of a new window. Other ranks may use it as soon as this one says that it is ready.
func (o *observer) exposed(w *win) {
	e := events.Event{Kind: events.Expose, Context: w.comm.context, Region: regionAt(w.base, w.Shape(w.comm.rank).Size)}
	if block := w.block(); block.Addr != 0 {
		if o.allocated(block); w.flavor == abi.WinFlavorShared {
			e.Shared = block
		}
	}
	o.emit(e)
	o.watch(e.Region, true)
	o.watch(e.Shared, true)
}

func (o *observer) concealed(w *win) {
	o.emit(events.Event{Kind: events.Conceal, Context: w.comm.context})
	o.emit(events.Event{Kind: events.Free, Region: w.block()})
}

// accessing reports an operation that is about to be done, and returns the function that reports its request's end.
func (o *observer) accessing(w *win, a *rma.Access) (requestEnded func()) {
	if a.Size == 0 {
		return nil
	}
	e := o.begin(events.Access)
	e.Context, e.Peer, e.Epoch = w.comm.context, w.worldRank(a.Target), events.Fenced
	e.Effect = events.Effect{Writes: a.Data.Type != nil, Fetches: a.Result.Type != nil, Atomic: a.Action >= wire.Accumulate}
	target := appendRuns(o.scratch[:0], &a.There, a.Size)
	reads := o.appendOwn(o.appendOwn(target, &a.Data), &a.Compare)
	o.scratch = o.appendOwn(reads, &a.Result)
	e.Target, e.Reads, e.Writes = target, reads[len(target):], o.scratch[len(reads):]
	if e.Effect.Atomic {
		e.Effect.Op, e.Effect.Element = a.Op, a.There.Type.Element().ID()
	}
	if w.Passive() {
		e.Epoch = events.Locked
	} else if w.Started() {
		e.Epoch = events.Started
	}
	if a.Request != nil {
		o.tokens++
		e.Token = o.tokens
	}
	o.sinks.Observe(e)
	if w.lentTo == nil {
		w.lentTo = map[job.Rank]struct{}{}
	}
	loans := len(w.lentTo)
	w.lentTo[e.Peer] = struct{}{}
	o.loans += len(w.lentTo) - loans
	if o.watchLent(e.Reads, e.Writes); a.Request == nil {
		return nil
	}
	token := e.Token
	return func() { o.emit(events.Event{Kind: events.Return, Token: token}) }
}
