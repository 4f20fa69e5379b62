package binding

import (
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
)

// delayer is the hook of a seeded run. It holds one-sided operations back for as long as the standard allows.
type delayer struct {
	hook
	r     *Rank
	delay *rma.Delay
}

func (d *delayer) held() int { return d.hook.held() + d.delay.Held() }

func (d *delayer) accessing(w *win, a *rma.Access) (ending, bool) {
	inner, _ := d.hook.accessing(w, a)
	ordering, _ := w.info.Get("accumulate_ordering")
	op := d.delay.Add(w.Handle, a, ordering != "none")
	return ending{func() {
		d.delay.Finish(op)
		inner.ended()
	}}, true
}

func (d *delayer) completing(w *win, target int, atTarget bool) {
	d.delay.Flush(w.Handle, target, atTarget)
	d.hook.completing(w, target, atTarget)
}

func (d *delayer) synchronised(w *win, s synchronisation) {
	switch s.kind {
	case events.Fence: // its operations are complete only once every rank has got there
		d.r.barrier(w.comm)
		d.delay.Flush(w.Handle, everyTarget, true)
	case events.Post:
		w.origins = s.peers.Ranks()
	case events.Waited: // the origins have completed the operations only locally
		for _, origin := range w.origins {
			d.r.node.delays[origin].Arrive(w.Handle)
		}
	}
	d.hook.synchronised(w, s)
}
