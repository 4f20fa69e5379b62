package mpi

import (
	"slices"

	"wrun/host/internal/sched"
)

// What the host holds for a rank counts against the rank's memory limit. Sizes are estimates, on the high side.
const (
	objectBytes = 384 // any object with a handle, besides its Footprint
	// checkBytes is how much more a rank may come to hold before the limit is looked at again.
	checkBytes = 64 << 10
)

// sizable is an object that may be much larger than objectBytes.
type sizable interface{ Footprint() int }

func footprint(object any) int {
	if s, ok := object.(sizable); ok {
		return objectBytes + s.Footprint()
	}
	return objectBytes
}

// holdings is a rank's account.
type holdings struct {
	held, checked int
	abandoned     []sched.Condition // operations whose requests were freed before they completed
}

// Held returns the bytes that the host holds for the rank: its objects, and its messages that no one has received.
func (r *Rank) Held() int {
	held := r.held + len(r.abandoned)*objectBytes + r.node.office.Buffered(r.id)
	if r.delay != nil {
		held += r.delay.Held()
	}
	return held
}

// hold adds to the rank's account, and ends the rank if that takes it past its limit.
func (r *Rank) hold(bytes int) {
	if r.held += bytes; r.held > r.checked+checkBytes {
		r.checked = r.held
		r.guest.Need(0)
	}
}

// abandon keeps count of an operation that goes on without a handle.
func (r *Rank) abandon(op operation) {
	if op == nil || op.Ready() {
		return
	}
	if len(r.abandoned) == cap(r.abandoned) {
		r.abandoned = slices.DeleteFunc(r.abandoned, sched.Condition.Ready)
		r.abandoned = slices.Grow(r.abandoned, len(r.abandoned))
		r.guest.Need(0)
	}
	r.abandoned = append(r.abandoned, op)
}

// Footprint counts a request's further transfers, and data that one has copied aside.
func (q *request) Footprint() int {
	transfers, _ := q.op.(batch)
	if b, ok := q.op.(*bufferedSend); ok {
		transfers = batch{b.copy}
	}
	bytes := 0
	for _, t := range transfers {
		if bytes += objectBytes; t.Buffer.Addr == 0 && len(t.Buffer.Mem) == t.Size {
			bytes += t.Size
		}
	}
	return bytes
}

// Footprint counts a communicator's hints and topology.
func (c *comm) Footprint() int {
	if c.topology == nil {
		return c.info.Footprint()
	}
	return c.info.Footprint() + c.topology.Footprint()
}

// Footprint counts a window's hints.
func (w *win) Footprint() int { return w.info.Footprint() }

// Footprint leaves a datatype's layout to its recipe, which may outlive the handle.
func (*dataType) Footprint() int { return 0 }

// optionalRoom is how much of a rank's address space the short cut may take. It counts against a memory limit.
func (r *Rank) optionalRoom() int {
	if limit := r.node.spec.Limits.Memory; limit > 0 {
		return int(min(limit/16, maxOptional))
	}
	return maxOptional
}
