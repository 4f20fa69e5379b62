package check

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/job"
	"wrun/host/internal/observe"
)

// role is what a record stands for.
type role uint8

const (
	direct   role = iota // a load, a store, or a call's use of a buffer that is over at once
	lent                 // a buffer that an unfinished operation uses
	incoming             // a lent buffer that is written only once another rank has sent
	remote               // a one-sided operation at its target

	part   // of a window
	shared // a shared window, mapped
	guard  // the bytes after a block
)

// record is an access to some bytes, or a region.
type record struct {
	extent
	observe.Effect
	role   role
	epoch  observe.Epoch
	rank   job.Rank
	site   job.Site
	call   string
	done   *moment
	window *window
	block  int    // guard: the size of the block
	serial uint64 // in the order of recording
}

// replaces reports whether any access that races with old must also race with r.
func (r *record) replaces(old *record) bool {
	return r.extent == old.extent && r.rank == old.rank && r.Effect == old.Effect && r.role == old.role &&
		r.window == old.window && r.role < part && (old.done == r.done || old.done.past() && old.done.rank == r.rank)
}

// space is a rank's memory, or a shared window's.
type space struct {
	regions index
	direct  index // only within windows
	pending index // all else
}

// history bounds the records that are kept.
type history struct {
	serial  uint64
	records int
	sweepAt int
}

// maxRecords is how many accesses are remembered that some rank does not yet know to be over.
// Past it the older half is forgotten, and races with those go unseen.
const maxRecords = 1 << 20

// observer is who makes an access, with all that it is known to come after.
type observer struct {
	*rank
	also clock // the target's post, for an access in an epoch of MPI_Win_start
}

func (o observer) knows(m *moment) bool { return o.clock.knows(m) || o.also.knows(m) }

// record checks an access to a rank's memory against the earlier ones, and keeps it.
func (c *Checker) record(by observer, owner *rank, r *record) {
	c.history.serial++
	r.serial = c.history.serial
	inWindow, private := false, true
	owner.memory.regions.near(r.extent, func(region *record) {
		_, hi, ok := overlap(r.extent, region.extent)
		switch {
		case !ok:
		case region.role == guard:
			c.overrun(owner, r, region, hi)
		case region.role == shared:
			moved := *r
			moved.extent = r.shifted(-region.lo)
			c.recordIn(&region.window.memory, by, &moved, true, where{window: region.window})
			private = private && (r.lo < region.lo || r.hi > region.hi)
		default:
			if inWindow = true; r.role != remote && r.Writes {
				region.window.member(owner.id).stored = r.site
			}
		}
	})
	if private {
		c.recordIn(&owner.memory, by, r, inWindow, where{owner: owner})
	}
}

func (c *Checker) recordIn(s *space, by observer, r *record, inWindow bool, at where) {
	compare := func(old *record) {
		if !old.Writes && !r.Writes || by.knows(old.done) || old.rank != r.rank && (old.role == incoming || r.role == incoming) {
			return
		}
		if lo, hi, ok := overlap(old.extent, r.extent); ok && !atomicWith(old, r) {
			c.race(old, r, at, lo, hi)
		}
	}
	s.pending.near(r.extent, compare)
	// In a rank's own memory all direct accesses are its own.
	if r.role == remote || at.owner == nil {
		s.direct.near(r.extent, compare)
	}
	if r.role != direct && s.pending.put(r) || r.role == direct && inWindow && s.direct.put(r) {
		c.history.records++
	}
}

// atomicWith reports whether MPI makes two accesses to the same bytes atomic, or orders them.
func atomicWith(a, b *record) bool {
	return sameElements(a, b) && (a.rank == b.rank && a.window == b.window || !a.Writes || !b.Writes || a.Op == b.Op || replaces(a) && replaces(b))
}

func sameElements(a, b *record) bool {
	if !a.Atomic || !b.Atomic || a.Element != b.Element {
		return false
	}
	element := datatype.Predefined(a.Element)
	lo, _, _ := overlap(a.extent, b.extent)
	// An element with gaps has no simple boundaries.
	return element.Size() != element.Extent() || (a.blockAfter(lo)-b.blockAfter(lo))%element.Size() == 0
}

// replaces is true for the operations that locks are made of: MPI_REPLACE and compare-and-swap.
func replaces(r *record) bool { return r.Op == abi.OpReplace || r.Op == 0 }

// use records the buffers of an event, in the rank's own memory.
func (c *Checker) use(r *rank, e *observe.Event, model record, writeRole role) {
	model.rank, model.site, model.call, model.epoch = r.id, e.Site, e.Call, e.Epoch
	for _, run := range e.Reads {
		model.extent = extentOf(run)
		c.record(observer{rank: r}, r, &model)
	}
	model.Writes, model.role = true, writeRole
	for _, run := range e.Writes {
		model.extent = extentOf(run)
		c.record(observer{rank: r}, r, &model)
	}
}

func (c *Checker) touch(r *rank, e *observe.Event) { c.use(r, e, record{done: r.now}, direct) }

// loan is an operation's use of its rank's buffers.
type loan struct {
	done    *moment
	written *observe.Event // to record again at the end, when the data has come
	learns  []*clock       // atomic cells whose value it fetches
}

func newLoan(r *rank) *loan { return &loan{done: &moment{rank: r.id}} }

func (c *Checker) lend(r *rank, e *observe.Event) {
	l := newLoan(r)
	if r.loans[e.Token] = l; len(e.Writes) > 0 {
		l.written = &observe.Event{Site: e.Site, Call: e.Call, Writes: e.Writes}
	}
	c.use(r, e, record{role: lent, done: l.done}, incoming)
}

func (c *Checker) giveBack(r *rank, e *observe.Event) {
	if l := r.loans[e.Token]; l != nil {
		delete(r.loans, e.Token)
		if l.end(r); l.written != nil {
			c.touch(r, l.written)
		}
	}
}

func (l *loan) end(r *rank) {
	if l.done.past() {
		return
	}
	*l.done = *r.now
	for _, cell := range l.learns {
		r.clock.join(*cell)
	}
}

func guardAfter(block observe.Region) extent {
	return solid(block.Addr+block.Size, block.Addr+block.Size+observe.Guard)
}

func (c *Checker) allocate(r *rank, e *observe.Event) {
	r.memory.regions.put(&record{extent: guardAfter(e.Region), role: guard, site: e.Site, call: e.Call, block: e.Region.Size})
}

func (c *Checker) free(r *rank, e *observe.Event) {
	after := guardAfter(e.Region)
	r.memory.regions.remove(after, func(region *record) bool { return region.role == guard && region.extent == after })
}

// forgetOld drops, each time that the records have doubled, those that every rank knows to be over.
func (c *Checker) forgetOld() {
	const fewest = 1 << 12
	h := &c.history
	if h.records < max(h.sweepAt, fewest) {
		return
	}
	known := slices.Clone(c.ranks[0].clock)
	for _, r := range c.ranks {
		for i := 0; i < len(known) && (!r.finalized || r.id == 0); i++ {
			known[i] = min(known[i], r.clock[i])
		}
	}
	var serials []uint64
	h.records = c.sweep(func(r *record) bool {
		gone := known.knows(r.done) || r.role == incoming && r.done.past()
		if !gone {
			serials = append(serials, r.serial)
		}
		return gone
	})
	if h.records > maxRecords/2 {
		slices.Sort(serials)
		oldest := serials[len(serials)-maxRecords/2]
		h.records = c.sweep(func(r *record) bool { return r.serial < oldest })
	}
	h.sweepAt = 2 * h.records
}

func (c *Checker) sweep(gone func(*record) bool) (left int) {
	for _, r := range c.ranks {
		left += r.memory.direct.sweep(gone) + r.memory.pending.sweep(gone)
	}
	for _, w := range c.windows {
		left += w.memory.direct.sweep(gone) + w.memory.pending.sweep(gone)
	}
	return left
}
