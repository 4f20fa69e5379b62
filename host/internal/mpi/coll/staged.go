package coll

import (
	"sync/atomic"

	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
)

// Within one node, a rank stages small data: it copies it into the round, and takes its result from there.
// No rank then touches another's arguments or memory, and one that only gives data need not wait.

const (
	maxStaged = 2 << 10
	tinyBytes = 16
	notStaged = -1
)

// makeStage gives the round a place for each of n ranks, and one for the result.
func (r *round) makeStage(n int) {
	r.tiny = r.inline[:]
	if size := (n + 1) * tinyBytes; size > len(r.inline) {
		r.tiny = make([]byte, size)
	}
	r.wide = make([]atomic.Pointer[[maxStaged]byte], n+1)
}

// stage returns size bytes of the place for a slot. The result's comes after the last rank's.
func (r *round) stage(slot, size int) []byte {
	if size <= tinyBytes {
		return r.tiny[slot*tinyBytes:][:size]
	}
	place := &r.wide[slot]
	if place.Load() == nil {
		place.CompareAndSwap(nil, new([maxStaged]byte))
	}
	return place.Load()[:size]
}

// ownStage returns size bytes of the member's place in a round.
func (m *Member) ownStage(r *round, size int) []byte {
	m.stagesWide = m.stagesWide || size > tinyBytes
	return r.stage(m.slot, size)
}

// runBroadcast lets the root go once it has staged its data, and each other rank once it has taken that.
func (m *Member) runBroadcast(w *blockingWait) error {
	r, c := w.round, m.keepCall()
	isRoot := c.Root == m.slot
	mayLeave := !m.comm.table.synchronous
	var marks roundState
	if isRoot {
		size := c.Send.Size()
		if size <= maxStaged {
			c.Send.Pack(m.ownStage(r, size), 0)
			marks = oneMark
		} else {
			size = notStaged
		}
		r.stagedBytes.Store(int64(size))
	}
	state := m.arrive(c, marks)
	switch {
	case m.isLast(state):
		if state&oneMark == 0 || !state.agreesWith(w.signature) {
			r.work(m.task, &w.waiter)
		}
		m.end()
	case marks == oneMark && mayLeave:
		if state.calls() > 1 {
			sched.WakeAll(m.comm.tasks)
		}
		return nil
	default:
		w.forRoot = mayLeave
		m.task.Wait(w)
	}
	if w.hasEnded() {
		m.ended = m.begun
		if c.err != nil {
			return c.err
		}
	}
	size := int(r.stagedBytes.Load())
	if isRoot || size == notStaged {
		return nil
	}
	if size > c.Recv.Size() {
		return truncated(m.comm.group.At(c.Root), size, c.Recv.Size())
	}
	c.Recv.Unpack(r.stage(c.Root, size), 0)
	return nil
}

// runStagedReduction lets a rank that gets no result go once it has staged its data.
func (m *Member) runStagedReduction(w *blockingWait) error {
	r, c := w.round, &m.call
	size := c.Send.Size()
	data := m.ownStage(r, size)
	c.Send.Pack(data, 0)
	getsResult := c.Kind != Reduce || c.Root == m.slot
	leaves := !getsResult && !m.comm.table.synchronous
	if leaves {
		c = m.keepCall()
		c.Send.Buffer = datatype.Raw(data)
	}
	state := m.arrive(c, 0)
	switch {
	case m.isLast(state) && state.agreesWith(w.signature):
		r.foldStaged(c, size)
		m.end()
	case m.isLast(state):
		r.work(m.task, &w.waiter) // which says what differs
		m.end()
	case leaves:
		return nil
	default:
		m.task.Wait(w)
		m.ended = m.begun
	}
	switch {
	case !getsResult || c.err != nil:
	case c.Kind == Scan:
		c.Recv.Unpack(r.stage(m.slot, size), 0)
	case c.Kind == Exscan && m.slot > 0:
		c.Recv.Unpack(r.stage(m.slot-1, size), 0)
	case c.Kind != Exscan:
		c.Recv.Unpack(r.stage(len(r.calls), size)[c.Offset:][:c.Recv.Size()], 0)
	}
	return c.err
}

// foldStaged reduces the staged data with the operation of c, in the order of execution.fold.
// A scan leaves each rank's prefix in that rank's place.
func (r *round) foldStaged(c *Call, size int) {
	if size == 0 {
		return
	}
	n := len(r.calls)
	if c.Kind == Scan || c.Kind == Exscan {
		for slot := 1; slot < n; slot++ {
			c.Combine(r.stage(slot, size), r.stage(slot-1, size))
		}
		return
	}
	total := r.stage(n, size)
	copy(total, r.stage(n-1, size))
	for slot := n - 2; slot >= 0; slot-- {
		c.Combine(total, r.stage(slot, size))
	}
}
