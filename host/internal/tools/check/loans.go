package check

import (
	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// loan is the use of a rank's buffers by an operation, or by several that complete together.
type loan struct {
	done    *timestamp    // nil while there is no operation
	written *events.Event // to record again at the end, when the data has come
	fetches []fetch
}

// fetch is where an atomic operation takes a value from.
type fetch struct {
	target job.Rank
	extent
}

func newLoan() *loan { return &loan{done: new(timestamp)} }

func (c *Checker) lend(r *rank, e *events.Event) {
	l := newLoan()
	r.loans[e.Token] = l
	if len(e.Writes) > 0 {
		l.written = &events.Event{Thread: e.Thread, Site: e.Site, Call: e.Call, Writes: e.Writes}
	}
	c.use(r, e, l.done, nil, lent, incoming)
}

func (c *Checker) giveBack(r *rank, e *events.Event) {
	if l := r.loans[e.Token]; l != nil {
		delete(r.loans, e.Token)
		c.endLoan(r, l)
		if l.written != nil {
			c.touch(r, l.written)
		}
	}
}

// endLoan lets atomic operations order ranks: who fetches a value learns all that its writers had done.
// The fetch happened at some time up to now, so every write so far counts.
func (c *Checker) endLoan(r *rank, l *loan) {
	if l.done == nil {
		return
	}
	for _, f := range l.fetches {
		target := c.ranks[f.target]
		r.learnFrom(&target.memory, f.extent, target)
		target.regions.near(f.extent, func(region *entry[region]) {
			if region.value.kind == shared {
				r.learnFrom(&region.value.window.memory, f.shifted(-region.lo), target)
			}
		})
	}
	*l.done = *r.now
	l.done = nil
	l.fetches = l.fetches[:0]
}

// signal is what an atomic write tells those who fetch its value.
type signal struct {
	clock *clock     // all that its origin knew; nil for any other access
	made  *timestamp // the origin's own, at that time
	seen  *timestamp // when another rank fetched it: that shows that it is complete, before its origin knows
}

func (s *signal) seenBefore(a actor) bool { return s.seen != nil && a.knows(s.seen) }

func (r *rank) learnFrom(s *space, fetched extent, target *rank) {
	s.remote.near(fetched, func(old *record) {
		a := &old.value
		if a.signal.clock == nil || a.signal.made.thread == r.index {
			return
		}
		if _, _, ok := overlap(old.extent, fetched); !ok {
			return
		}
		if !r.clock.knows(a.signal.made) {
			r.clock.join(*a.signal.clock)
		}
		// Of several who see it, the target is the one that may go on to load or store.
		if seen := a.signal.seen; fetched.lo <= old.lo && old.hi <= fetched.hi && (seen == nil || r == target && seen.thread != r.index) {
			a.signal.seen = r.now
		}
	})
}
