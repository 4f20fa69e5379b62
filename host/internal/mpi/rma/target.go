package rma

import (
	"errors"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

var errRecord = errors.New("a one-sided record that fits no window")

// find returns a window, and a rank's part of it if that rank is here and has opened it.
func (t *Table) find(id wire.Context, rank int) (*Window, *exposure) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	w := t.windows[id]
	if w == nil || rank < 0 || rank >= len(w.targets) || w.targets[rank].local == nil || w.targets[rank].local.handle == nil {
		return w, nil
	}
	return w, w.targets[rank].local
}

func (w *Window) isOn(rank int, node job.NodeID) bool {
	return rank < len(w.targets) && w.targets[rank].node == node
}

// OnAccess applies an operation from another node.
func (t *Table) OnAccess(from job.NodeID, r *wire.Access, body []byte) error {
	w, e := t.find(r.Window, r.Target)
	size := runBytes(r.Runs)
	if e == nil || !w.isOn(r.Origin, from) || size == 0 || size > wire.MaxBody {
		return errRecord
	}
	memory, err := e.reach(r)
	if fault, ok := errors.AsType[*mpierr.Error](err); ok {
		t.net.Send(from, &wire.Fault{Window: r.Window, Origin: r.Origin}, []byte(fault.Cause))
		t.reply(from, r.Ticket, nil)
		return nil
	} else if err != nil {
		return err
	}
	var result []byte
	switch {
	case r.Action == wire.Verify:
	case r.Action == wire.Put && len(body) == size:
		scatter(memory, r.Runs, body)
	case r.Action == wire.Get && len(r.Runs) == 1 && r.Runs[0].Count == 1:
		result = memory[r.Runs[0].Addr:][:size]
	case r.Action == wire.Get:
		result = make([]byte, size)
		gather(result, memory, r.Runs)
	default:
		c, ok := parseChange(r, body, size)
		if !ok {
			return errRecord
		}
		e.owner.applyRuns(memory, r.Runs, &c)
		result = c.result
	}
	t.reply(from, r.Ticket, result)
	return nil
}

// reach returns the memory that a record's runs lie in. Only for a dynamic window can an origin not have known.
func (e *exposure) reach(r *wire.Access) ([]byte, error) {
	if e.dynamic == nil {
		if !within(r.Runs, len(e.bytes)) {
			return nil, errRecord
		}
		return e.bytes, nil
	}
	e.dynamic.mu.RLock()
	defer e.dynamic.mu.RUnlock()
	for _, run := range r.Runs {
		if !e.dynamic.coversRun(run) {
			lo, hi := run.Bounds()
			return nil, notAttached(r.Target, lo, hi)
		}
	}
	return e.dynamic.memory, nil
}

func parseChange(r *wire.Access, body []byte, size int) (c change, ok bool) {
	c.element = datatype.Predefined(r.Element)
	if c.element == nil || c.element.Size() == 0 || size%c.element.Size() != 0 {
		return c, false
	}
	if r.Ticket != 0 {
		c.result = make([]byte, size)
	}
	switch {
	case r.Action == wire.Swap && size == c.element.Size() && len(body) == 2*size:
		c.data = body[:size]
		c.compare = body[size:]
		return c, true
	case r.Action == wire.Accumulate && len(body) == size:
		c.kernel = reduce.Lookup(r.Op, c.element)
		c.data = body
		return c, c.kernel != nil
	}
	return c, r.Action == wire.Accumulate && r.Op == abi.NoOp && c.result != nil
}

func (t *Table) reply(to job.NodeID, ticket wire.Ticket, body []byte) {
	if ticket != 0 {
		t.net.Send(to, &wire.Reply{Ticket: ticket}, body)
	}
}

// OnFlush confirms every earlier record of a node.
func (t *Table) OnFlush(from job.NodeID, r *wire.Flush) error {
	if !r.Publish {
		t.reply(from, r.Ticket, nil)
		return nil
	}
	w, _ := t.find(r.Window, 0)
	if w == nil || w.mirror == nil {
		return errRecord
	}
	t.net.Scheduler.Go(func(helper *sched.Task) {
		w.mirror.publish(helper)
		t.reply(from, r.Ticket, nil)
	})
	return nil
}

// OnFault keeps a target's complaint for the origin's next synchronisation.
func (t *Table) OnFault(r *wire.Fault, body []byte) {
	// After MPI_Win_complete the origin does not wait for the target, and may have freed the window.
	if _, e := t.find(r.Window, r.Origin); e != nil {
		e.handle.fault.CompareAndSwap(nil, &mpierr.Error{Class: abi.ErrRmaRange, Cause: "in an earlier operation, " + string(body)})
	}
}
