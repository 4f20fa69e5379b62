package binding

import (
	"slices"

	"wrun/host/internal/sched"
)

// What the host holds for a rank counts against the rank's memory limit. Sizes are estimates, on the high side.
const (
	objectBytes = 384 // any object with a handle, besides its Footprint
	entryBytes  = 64  // a region of a dynamic window, or a block from MPI_Alloc_mem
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
	named         int // bytes of buffers, since TakeBytes
	held, checked int
	underWay      []underWay
	pruned        int // what those took after the last look at which are complete
	unreaped      int // and what they take now
}

// underWay is an operation that holds more than its handle accounts for: a buffered send, a collective across nodes,
// or one whose request was freed.
type underWay struct {
	sched.Condition
	bytes int
}

// Held returns the bytes that the host holds for the rank: its objects, and its messages that no one has received.
func (r *Rank) Held() int {
	// Most complete in the order in which they began.
	for len(r.underWay) > 0 && r.underWay[0].Ready() {
		r.unreaped -= r.underWay[0].bytes
		r.underWay[0] = underWay{}
		r.underWay = r.underWay[1:]
	}
	return r.held + r.unreaped + len(r.blocks)*entryBytes + r.node.router.Buffered(r.id) + r.hook.held()
}

// TakeBytes returns how many bytes of buffers the rank's calls have named since it was last asked.
func (h *holdings) TakeBytes() int {
	named := h.named
	h.named = 0
	return named
}

// hold adds to the rank's account, and ends the rank if that takes it past its limit.
func (r *Rank) hold(bytes int) {
	r.held += bytes
	if r.held > r.checked+checkBytes {
		r.checked = r.held
		r.guest.Need(0)
	}
}

// holdUntil adds bytes to the rank's account until an operation completes.
func (r *Rank) holdUntil(op sched.Condition, bytes int) {
	if op == nil || op.Ready() {
		return
	}
	r.underWay = append(r.underWay, underWay{op, bytes})
	r.unreaped += bytes
	// Looking at all of them only after some growth keeps the cost of each constant.
	if r.unreaped > r.pruned+r.pruned/4+checkBytes {
		r.underWay = slices.DeleteFunc(r.underWay, underWay.Ready)
		r.unreaped = 0
		for _, a := range r.underWay {
			r.unreaped += a.bytes
		}
		r.pruned = r.unreaped
	}
	r.pruned = min(r.pruned, r.unreaped)
	r.guest.Need(0)
}

// Footprint counts a request's further transfers, and data that one has copied aside.
func (q *request) Footprint() int {
	transfers, _ := q.op.(batch)
	bytes := 0
	for _, t := range transfers {
		bytes += objectBytes
		if !t.Receiving && t.Buffer.Addr == 0 && len(t.Buffer.Mem) == t.Size {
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
