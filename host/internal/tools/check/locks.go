package check

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// locks passes order from each holder of a window's lock to the later ones that it excludes.
type locks struct {
	targets   map[job.Rank]*lock // Everyone's has MPI_Win_lock_all's releases as shared, and all exclusive ones
	unchecked bool               // some rank has used MPI_MODE_NOCHECK
}

type lock struct {
	exclusive, shared clock
	holds             []*hold // each rank's latest of each kind
}

type hold struct {
	party
	exclusive, unchecked bool
	done                 *timestamp
}

func (w *window) lock(target job.Rank) *lock {
	if w.targets == nil {
		w.targets = map[job.Rank]*lock{}
	}
	if w.targets[target] == nil {
		w.targets[target] = new(lock)
	}
	return w.targets[target]
}

func (c *Checker) lock(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	l, all := w.lock(e.Peer), w.lock(events.Everyone)
	h := &hold{partyOf(e), e.Exclusive, e.Assertions&abi.ModeNocheck != 0, new(timestamp)}
	if !h.unchecked {
		r.clock.join(l.exclusive)
		if h.exclusive {
			r.clock.join(l.shared)
			r.clock.join(all.shared)
		}
	}
	w.unchecked = w.unchecked || h.unchecked
	if w.unchecked {
		rivals := []*lock{l, all}
		for id := 0; l == all && id < len(c.ranks); id++ {
			if other := w.targets[job.Rank(id)]; other != nil {
				rivals = append(rivals, other)
			}
		}
		for _, rival := range rivals {
			c.checkUncontended(r, h, rival)
		}
	}
	for i, old := range l.holds {
		if old.rank == r.id && old.exclusive == h.exclusive {
			l.holds[i] = h
			return
		}
	}
	l.holds = append(l.holds, h)
}

// checkUncontended finds a lock taken with MPI_MODE_NOCHECK while one that conflicts may have been held.
func (c *Checker) checkUncontended(r *rank, h *hold, l *lock) {
	for _, other := range l.holds {
		if with, without := h, other; (h.exclusive || other.exclusive) && (h.unchecked || other.unchecked) && !r.clock.knows(other.done) {
			if !h.unchecked {
				with, without = without, with
			}
			c.falseAssertion("MPI_MODE_NOCHECK", with.says(""), without.says("may hold a conflicting lock at the same time"))
		}
	}
}

func (c *Checker) unlock(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	l := w.lock(e.Peer)
	c.finish(r, w.member(r.id), e.Peer, true)
	w.member(r.id).stored = 0
	for _, h := range l.holds {
		if h.rank != r.id || h.done.past() {
			continue
		}
		*h.done = *r.now
		switch {
		case h.unchecked:
		case h.exclusive:
			r.release(&l.exclusive, &w.lock(events.Everyone).exclusive)
		default:
			r.release(&l.shared)
		}
	}
}
