package binding

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

func (o *observer) attached(w *win, region events.Region) {
	o.emit(events.Event{Kind: events.Expose, Context: w.comm.context, Peer: events.Everyone, Region: region})
	o.watch(region, true)
}

func (o *observer) detached(w *win, region events.Region) {
	o.emit(events.Event{Kind: events.Conceal, Context: w.comm.context, Peer: events.Everyone, Region: region})
}

// unlocking flushes first, so that the values which the epoch has fetched are there when the event says so.
func (o *observer) unlocking(w *win, target int) error {
	if !w.Locked(target) {
		return nil
	}
	err := w.Flush(target, true)
	o.synchronised(w, synchronisation{kind: events.Unlock, target: target})
	return err
}

func (o *observer) synchronised(w *win, s synchronisation) {
	kind := s.kind
	e := events.Event{
		Kind: kind, Context: w.comm.context, Peer: w.worldRank(s.target),
		Assertions: s.assertions, Exclusive: s.exclusive, AtTarget: s.atTarget,
	}
	if s.peers != nil {
		e.Peers = s.peers.Ranks()
	}
	o.emit(e)
	if kind != events.Flush && kind != events.Unlock && kind != events.Fence && kind != events.Complete {
		return
	}
	loans := len(w.lentTo)
	delete(w.lentTo, e.Peer)
	if e.Peer == events.Everyone {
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
	if w.flavor == abi.WinFlavorShared {
		e.Shared = w.block()
	}
	o.emit(e)
	o.watch(e.Region, true)
	o.watch(e.Shared, true)
}

func (o *observer) concealed(w *win) {
	o.emit(events.Event{Kind: events.Conceal, Context: w.comm.context})
}

func (o *observer) accessing(w *win, a *rma.Access) (request ending, heldBack bool) {
	if a.Size == 0 {
		return ending{}, false
	}
	e := o.begin(events.Access)
	e.Context = w.comm.context
	e.Peer = w.worldRank(a.Target)
	e.Epoch = events.Fenced
	e.Effect = events.Effect{Writes: a.Data.Type != nil, Fetches: a.Result.Type != nil, Atomic: a.Action >= wire.Accumulate}
	target := appendRuns(o.r.eventRuns[:0], &a.There, a.Size)
	reads := o.appendOwn(o.appendOwn(target, &a.Data), &a.Compare)
	o.r.eventRuns = o.appendOwn(reads, &a.Result)
	e.Target = target
	e.Reads = reads[len(target):]
	e.Writes = o.r.eventRuns[len(reads):]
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
	o.send(e)
	if w.lentTo == nil {
		w.lentTo = map[job.Rank]struct{}{}
	}
	loans := len(w.lentTo)
	w.lentTo[e.Peer] = struct{}{}
	o.loans += len(w.lentTo) - loans
	o.watchLent(e.Reads, e.Writes)
	if a.Request == nil {
		return ending{}, false
	}
	token := e.Token
	return ending{report: func() { o.emit(events.Event{Kind: events.Return, Token: token}) }}, false
}
