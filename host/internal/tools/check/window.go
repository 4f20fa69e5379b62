package check

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// window is what is known of a window.
type window struct {
	made    party // by the first rank to say so
	members map[job.Rank]*member
	open    int   // members that have not freed it
	memory  space // of a shared one
	locks
	fences map[int]*fenceRound
}

// member is one rank's part in a window.
type member struct {
	base    int
	regions map[int]extent         // by their start
	mapped  extent                 // the whole of a shared window
	streams map[job.Rank][]*stream // by target: one for each thread that has used it
	busy    []*stream              // those with operations since it last completed all
	assertions
	pairing
}

// stream is one thread's unfinished operations on one target.
type stream struct {
	helpers  clock      // of other threads that have completed some
	issued   *timestamp // the latest
	local    loan       // of those without a request
	requests []*loan
	atTarget *timestamp // nil while there is no write
	listed   bool       // in its member's busy
}

func (w *window) member(id job.Rank) *member {
	m := w.members[id]
	if m == nil {
		m = &member{streams: map[job.Rank][]*stream{}, regions: map[int]extent{}}
		w.members[id] = m
	}
	return m
}

func extentOfRegion(r events.Region) extent { return solid(r.Addr, r.Addr+r.Size) }

func (c *Checker) expose(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	if w == nil {
		w = &window{made: partyOf(e), members: map[job.Rank]*member{}, fences: map[int]*fenceRound{}}
		c.windows[e.Context] = w
	}
	first := w.members[r.id] == nil
	m := w.member(r.id)
	if first { // later ones are attached to a dynamic window, whose base is 0
		m.base = e.Region.Addr
		w.open++
	}
	if at := extentOfRegion(e.Region); e.Region.Size > 0 {
		m.regions[at.lo] = at
		r.regions.add(entry[region]{at, region{kind: part, window: w}})
	}
	if e.Shared.Size > 0 {
		m.mapped = extentOfRegion(e.Shared)
		r.regions.add(entry[region]{m.mapped, region{kind: shared, window: w}})
	}
}

func (c *Checker) conceal(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	m := w.member(r.id)
	remove := func(at extent) {
		r.regions.remove(at, func(old *region) bool { return old.window == w })
		delete(m.regions, at.lo)
	}
	if e.Region.Addr != 0 {
		remove(m.regions[e.Region.Addr])
		return
	}
	for _, at := range m.regions {
		remove(at)
	}
	remove(m.mapped)
	w.open--
	if w.open == 0 {
		w.memory = space{} // old records may keep the window
		delete(c.windows, e.Context)
	}
}

func (m *member) stream(by *thread, target job.Rank) *stream {
	i := slices.IndexFunc(m.streams[target], func(s *stream) bool { return s.issued.thread == by.index })
	if i < 0 {
		i = len(m.streams[target])
		m.streams[target] = append(m.streams[target], new(stream))
	}
	s := m.streams[target][i]
	s.issued = by.now
	if !s.listed {
		s.listed = true
		m.busy = append(m.busy, s)
	}
	return s
}

func (c *Checker) access(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	origin, target := w.member(r.id), w.member(e.Peer)
	s := origin.stream(r.thread, e.Peer)
	l := s.loanFor(r, e.Token)
	c.use(r, e, l.done, w, lent, lent)

	by := actor{rank: r}
	if e.Epoch == events.Started {
		by.also = c.postOf(w, r, e.Peer).clock
	}
	c.checkAccessAssertions(origin, target, e)
	there := record{value: access{operation: r.intern(&operation{partyOf(e), e.Effect, remote, e.Epoch, w}), done: l.done}}
	if e.Effect.Writes {
		if s.atTarget == nil {
			s.atTarget = new(timestamp)
		}
		there.value.done = s.atTarget
		if e.Effect.Atomic {
			there.value.signal = signal{clock: new(clock), made: r.now}
			r.release(there.value.signal.clock)
		}
	}
	for _, run := range e.Target {
		there.extent = extentOf(run).shifted(target.base)
		c.record(by, c.ranks[e.Peer], &there)
		if f, n := (fetch{e.Peer, there.extent}), len(l.fetches); e.Effect.Atomic && e.Effect.Fetches && (n == 0 || l.fetches[n-1] != f) {
			l.fetches = append(l.fetches, f)
		}
	}
}

// loanFor returns what an operation's buffers are lent under: its own request, if it has one.
func (s *stream) loanFor(r *rank, token uint64) *loan {
	if token != 0 {
		if len(s.requests) == cap(s.requests) {
			s.requests = slices.DeleteFunc(s.requests, func(l *loan) bool { return l.done == nil })
			s.requests = slices.Grow(s.requests, len(s.requests))
		}
		l := newLoan()
		r.loans[token] = l
		s.requests = append(s.requests, l)
		return l
	}
	if s.local.done == nil {
		s.local.done = new(timestamp)
	}
	return &s.local
}

func (c *Checker) flush(r *rank, e *events.Event) {
	c.finish(r, c.windows[e.Context].member(r.id), e.Peer, e.AtTarget)
}

// finish completes an origin's operations on a target, or on Everyone. Those of another thread count only if they
// are known to have come before: otherwise that thread cannot rely on this call.
func (c *Checker) finish(r *rank, m *member, target job.Rank, atTarget bool) {
	if target != events.Everyone {
		for _, s := range m.streams[target] {
			c.finishStream(r, s, atTarget)
		}
		return
	}
	for _, s := range m.busy {
		c.finishStream(r, s, atTarget)
		s.listed = s.atTarget != nil || !r.clock.knows(s.issued) || s.helpers != nil
	}
	m.busy = slices.DeleteFunc(m.busy, func(s *stream) bool { return !s.listed })
}

func (c *Checker) finishStream(r *rank, s *stream, atTarget bool) {
	if !r.clock.knows(s.issued) {
		return
	}
	// The thread's own flush must tell it of completions that another's has come first with.
	if s.issued.thread == r.index {
		r.clock.join(s.helpers)
		s.helpers = nil
	} else {
		defer r.release(&s.helpers)
	}
	c.endLoan(r, &s.local)
	for _, l := range s.requests {
		c.endLoan(r, l)
	}
	s.requests = nil
	if atTarget && s.atTarget != nil {
		*s.atTarget, s.atTarget = *r.now, nil
	}
}
