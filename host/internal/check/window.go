package check

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/job"
	"wrun/host/internal/observe"
)

// window is what is known of a window.
type window struct {
	made    party // by the first rank to say so
	members map[job.Rank]*member
	open    int   // members that have not freed it
	memory  space // of a shared one
	cells   map[cellKey]*clock
	locks
	fences map[int]*fenceRound
}

// cellKey names an element that atomic operations have written. Its clock passes to those that fetch it.
type cellKey struct {
	target job.Rank
	offset int
}

// member is one rank's part in a window.
type member struct {
	base    int
	regions []extent
	streams map[job.Rank]*stream // as an origin, by target
	assertions
	pairing
}

// stream is an origin's unfinished operations on one target.
type stream struct {
	local    *loan
	requests []*loan
	atTarget *moment
}

func (w *window) member(id job.Rank) *member {
	m := w.members[id]
	if m == nil {
		m = &member{streams: map[job.Rank]*stream{}}
		w.members[id] = m
	}
	return m
}

func (c *Checker) expose(r *rank, e *observe.Event) {
	w := c.windows[e.Context]
	if w == nil {
		w = &window{made: partyOf(e), members: map[job.Rank]*member{}, cells: map[cellKey]*clock{}, fences: map[int]*fenceRound{}}
		c.windows[e.Context] = w
	}
	first := w.members[r.id] == nil
	m := w.member(r.id)
	if first { // later ones are attached to a dynamic window, whose base is 0
		m.base = e.Region.Addr
		w.open++
	}
	for role, region := range map[role]observe.Region{part: e.Region, shared: e.Shared} {
		if region.Size > 0 {
			at := solid(region.Addr, region.Addr+region.Size)
			m.regions = append(m.regions, at)
			r.memory.regions.put(&record{extent: at, role: role, window: w})
		}
	}
}

func (c *Checker) conceal(r *rank, e *observe.Event) {
	w := c.windows[e.Context]
	m, whole := w.member(r.id), e.Region.Addr == 0
	m.regions = slices.DeleteFunc(m.regions, func(at extent) bool {
		if whole || at.lo == e.Region.Addr {
			r.memory.regions.remove(at, func(region *record) bool { return region.window == w && region.extent == at })
			return true
		}
		return false
	})
	if !whole {
		return
	}
	if w.open--; w.open == 0 {
		delete(c.windows, e.Context)
	}
}

func (c *Checker) access(r *rank, e *observe.Event) {
	w := c.windows[e.Context]
	origin, target := w.member(r.id), w.member(e.Peer)
	s := origin.streams[e.Peer]
	if s == nil {
		s = &stream{atTarget: &moment{rank: r.id}}
		origin.streams[e.Peer] = s
	}
	l := s.loanFor(r, e.Token)
	c.use(r, e, record{role: lent, done: l.done, window: w}, lent)

	by := observer{rank: r}
	if e.Epoch == observe.Started {
		by.also = c.postOf(w, r, e.Peer).clock
	}
	c.checkAccessAssertions(origin, target, e)
	there := record{Effect: e.Effect, role: remote, epoch: e.Epoch, rank: r.id, site: e.Site, call: e.Call, done: l.done, window: w}
	if e.Effect.Writes {
		there.done = s.atTarget
	}
	for _, run := range e.Target {
		there.extent = extentOf(run).shifted(target.base)
		c.record(by, c.ranks[e.Peer], &there)
	}
	if e.Effect.Atomic {
		w.passOrder(r, e, l)
	}
}

// loanFor returns what an operation's buffers are lent under: its own request, if it has one.
func (s *stream) loanFor(r *rank, token uint64) *loan {
	if token != 0 {
		if len(s.requests) == cap(s.requests) {
			s.requests = slices.DeleteFunc(s.requests, func(l *loan) bool { return l.done.past() })
			s.requests = slices.Grow(s.requests, len(s.requests))
		}
		r.loans[token] = newLoan(r)
		s.requests = append(s.requests, r.loans[token])
		return r.loans[token]
	}
	if s.local == nil {
		s.local = newLoan(r)
	}
	return s.local
}

// passOrder lets atomic operations order ranks: who fetches a value learns all that its writers had done.
// Larger ones are arithmetic on arrays, not signals.
func (w *window) passOrder(r *rank, e *observe.Event, l *loan) {
	const largestSignal = 8
	size := datatype.Predefined(e.Effect.Element).Size()
	if len(e.Target) != 1 || e.Target[0].Count != 1 || e.Target[0].Len > largestSignal*size {
		return
	}
	var cells []*clock
	for at := 0; at < e.Target[0].Len; at += size {
		key := cellKey{e.Peer, e.Target[0].Addr + at}
		if w.cells[key] == nil {
			w.cells[key] = new(clock)
		}
		cells = append(cells, w.cells[key])
	}
	if e.Effect.Fetches && !slices.Contains(l.learns[max(len(l.learns)-largestSignal, 0):], cells[0]) {
		l.learns = append(l.learns, cells...)
	}
	if e.Effect.Writes {
		r.release(cells...)
	}
}

func (c *Checker) flush(r *rank, e *observe.Event) {
	c.windows[e.Context].member(r.id).finish(r, e.Peer, e.AtTarget)
}

// finish completes an origin's operations on a target, or on Everyone.
func (m *member) finish(r *rank, target job.Rank, atTarget bool) {
	if target == observe.Everyone {
		for target := range m.streams {
			m.finish(r, target, atTarget)
		}
		return
	}
	s := m.streams[target]
	if s == nil {
		return
	}
	if s.local != nil {
		s.local.end(r)
	}
	for _, l := range s.requests {
		l.end(r)
	}
	if s.local, s.requests = nil, nil; atTarget {
		*s.atTarget = *r.now
		delete(m.streams, target)
	}
}

// assertions is what is needed to tell whether a rank's MPI_MODE_ values are true.
type assertions struct {
	fences   int
	issued   party    // an operation since its last fence
	stored   job.Site // a store to its part since its last synchronisation
	noPut    party    // the fence with MPI_MODE_NOPUT that opened its epoch
	noPutFor int      // which fence that was
}

type fenceRound struct {
	first      party
	assertions int
	arrived    int
}

func (c *Checker) falseAssertion(mode string, asserted, against line) {
	asserted.text = "asserts " + mode
	c.findings.add(assertionKind, mode+" is asserted, and is not true", "take "+mode+" out, or make it true",
		asserted, against)
}

func (c *Checker) checkAccessAssertions(origin, target *member, e *observe.Event) {
	if e.Epoch == observe.Fenced {
		origin.issued = partyOf(e)
	}
	if !e.Effect.Writes {
		return
	}
	if e.Epoch == observe.Fenced && target.noPutFor == origin.fences {
		c.falseAssertion("MPI_MODE_NOPUT", target.noPut.says(""), partyOf(e).says("writes to that rank's window"))
	}
	if p := origin.posts[e.Peer]; e.Epoch == observe.Started && p.assertions&abi.ModeNoput != 0 {
		c.falseAssertion("MPI_MODE_NOPUT", p.says(""), partyOf(e).says("writes to that rank's window"))
	}
}

func (c *Checker) checkNoStore(m *member, e *observe.Event) {
	if e.Assertions&abi.ModeNostore != 0 && m.stored != 0 {
		c.falseAssertion("MPI_MODE_NOSTORE", partyOf(e).says(""), party{rank: e.Rank, site: m.stored}.says("a store to the window came before it"))
	}
	m.stored = 0
}

func (c *Checker) fence(r *rank, e *observe.Event) {
	w, me := c.windows[e.Context], partyOf(e)
	m := w.member(r.id)
	m.finish(r, observe.Everyone, true)
	if c.checkNoStore(m, e); e.Assertions&abi.ModeNoprecede != 0 && m.issued.call != "" {
		c.falseAssertion("MPI_MODE_NOPRECEDE", me.says(""), m.issued.says("is completed by that fence"))
	}
	if m.fences, m.issued = m.fences+1, (party{}); e.Assertions&abi.ModeNoput != 0 {
		m.noPut, m.noPutFor = me, m.fences
	}
	f := w.fences[m.fences]
	if f == nil {
		f = &fenceRound{first: me, assertions: e.Assertions}
		w.fences[m.fences] = f
	}
	if differ := f.assertions ^ e.Assertions; differ&(abi.ModeNoprecede|abi.ModeNosucceed) != 0 {
		mode, name, with, without := abi.ModeNosucceed, "MPI_MODE_NOSUCCEED", me, f.first
		if differ&mode == 0 {
			mode, name = abi.ModeNoprecede, "MPI_MODE_NOPRECEDE"
		}
		if e.Assertions&mode == 0 {
			with, without = without, with
		}
		c.falseAssertion(name, with.says(""), without.says("does not, and all ranks must if one does"))
	}
	if f.arrived++; f.arrived == len(w.members) {
		delete(w.fences, m.fences)
	}
}
