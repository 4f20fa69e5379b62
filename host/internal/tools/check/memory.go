package check

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
)

// role is what an access stands for.
type role uint8

const (
	direct   role = iota // a load, a store, or a call's use of a buffer that is over at once
	lent                 // a buffer that an unfinished operation uses
	incoming             // a lent buffer that is written only once another rank has sent
	remote               // a one-sided operation at its target
)

// operation is what one line of one rank does to memory.
type operation struct {
	party
	events.Effect
	role   role
	epoch  events.Epoch
	window *window // of a one-sided operation
}

// access is one execution of an operation, such as one turn of a loop.
type access struct {
	*operation
	done   *timestamp
	signal signal // if it is an atomic write
	serial uint64 // in the order of recording
}

// record is an access with its bytes.
type record = entry[access]

// intern returns a lasting copy of an operation, which a loop's accesses share.
func (r *rank) intern(d *operation) *operation {
	hash := uint(d.site)*3 + uint(d.thread)*11 + uint(d.role)*2
	if d.Writes {
		hash++
	}
	slot := &r.operations[hash%uint(len(r.operations))]
	if *slot == nil || **slot != *d {
		*slot = new(*d)
	}
	return *slot
}

// region is a stretch of a rank's memory that means something to MPI.
type region struct {
	kind   regionKind
	window *window
}

type regionKind uint8

const (
	part   regionKind = iota // of a window
	shared                   // a shared window, mapped
)

// space holds the accesses to a rank's memory, or to a shared window's.
type space struct {
	direct index[access] // only within windows
	lent   index[access]
	remote index[access]
}

// actor is who makes an access, with all that it is known to come after.
type actor struct {
	*rank
	also clock // the target's post, for an access in an epoch of MPI_Win_start
}

func (a actor) knows(m *timestamp) bool { return a.clock.knows(m) || a.also.knows(m) }

// record checks an access to a rank's memory against the earlier ones, and keeps it.
func (c *Checker) record(by actor, owner *rank, r *record) {
	c.history.serial++
	r.value.serial = c.history.serial
	inWindow, private := false, true
	owner.regions.near(r.extent, func(region *entry[region]) {
		_, _, ok := overlap(r.extent, region.extent)
		switch w := region.value.window; {
		case !ok:
		case region.value.kind == shared:
			c.recordIn(where{window: w}, by, &record{r.shifted(-region.lo), r.value}, true)
			private = private && (r.lo < region.lo || r.hi > region.hi)
		default:
			inWindow = true
			if r.value.role != remote && r.value.Writes {
				w.member(owner.id).stored = r.value.site
			}
		}
	})
	if private {
		c.recordIn(where{owner: owner}, by, r, inWindow)
	}
}

// where is a rank's memory, or else a shared window's.
type where struct {
	owner  *rank
	window *window
}

func (at where) space() *space {
	if at.owner != nil {
		return &at.owner.memory
	}
	return &at.window.memory
}

// maxTwins is how many unfinished uses of the same bytes by one line are kept apart: the first ones and the latest.
// Without a bound, sending one buffer n times before a wait would take time with the square of n.
const maxTwins = 16

func (c *Checker) recordIn(at where, by actor, r *record, inWindow bool) {
	s, now := at.space(), &r.value
	var needless *record // an older access: whatever races with that must race with r too
	twins := 0
	compare := func(old *record) {
		was := &old.value
		same := old.extent == r.extent
		if same && was.rank == now.rank && (was.operation == now.operation || *was.operation == *now.operation) {
			twins++
			if was.done == now.done || by.clock.knows(was.done) || twins == maxTwins && needless == nil {
				needless = old
			}
		}
		// The operations decide most pairs, and unlike the timestamps they are in the cache.
		if !was.Writes && !now.Writes || same && was.atomicWith(now.operation) {
			return
		}
		if by.knows(was.done) || was.signal.seenBefore(by) || was.rank != now.rank && (was.role == incoming || now.role == incoming) {
			return
		}
		if lo, hi, ok := overlap(old.extent, r.extent); ok && (!was.atomicWith(now.operation) || !lineUp(old, r, lo)) {
			c.race(old, r, at, lo, hi)
		}
	}
	home := &s.lent
	s.lent.near(r.extent, compare)
	if inWindow {
		s.remote.near(r.extent, compare)
	}
	// In a rank's own memory all direct accesses are its own, so what it lends can race only with another thread's.
	isThreaded := at.owner != nil && at.owner.hasThreads()
	if inWindow && (now.role == direct || now.role == remote || at.owner == nil || isThreaded) {
		s.direct.near(r.extent, compare)
	}
	if isThreaded {
		at.owner.private.near(r.extent, compare)
	}
	isPrivate := now.role == direct && !inWindow
	switch {
	case isPrivate && (!isThreaded || at.owner.active == 1): // any thread that comes later will know of it
		return
	case needless != nil:
		needless.value = *now
		return
	case isPrivate:
		home = &at.owner.private
	case now.role == direct:
		home = &s.direct
	case now.role == remote:
		home = &s.remote
	}
	home.add(*r)
	c.history.weight += c.weight(now)
}

// atomicWith reports whether MPI makes two operations atomic, or orders them, if their elements line up.
func (d *operation) atomicWith(other *operation) bool {
	return d.Atomic && other.Atomic && d.Element == other.Element &&
		(d.Op == other.Op || !d.Writes || !other.Writes || d.rank == other.rank && d.window == other.window || d.swaps() && other.swaps())
}

// lineUp reports whether two accesses to one type of element, which meet at an address, agree on where elements start.
func lineUp(x, y *record, at int) bool {
	if x.value.role == direct { // the processor's own atomics
		return true
	}
	element := datatype.Predefined(x.value.Element)
	// An element with gaps has no simple boundaries.
	return element.Size() != element.Extent() || (x.blockAfter(at)-y.blockAfter(at))%element.Size() == 0
}

// swaps is true for the operations that locks are made of: MPI_REPLACE and compare-and-swap.
func (d *operation) swaps() bool { return d.Op == abi.OpReplace || d.Op == 0 }

// use records the buffers of an event, in the rank's own memory.
func (c *Checker) use(r *rank, e *events.Event, done *timestamp, w *window, readRole, writeRole role) {
	d := operation{party: party{r.id, e.Thread, e.Site, e.Call}, role: readRole, epoch: e.Epoch, window: w}
	d.Atomic = e.Kind == events.Touch && e.Effect.Atomic
	for _, runs := range [...][]datatype.Run{e.Reads, e.Writes} {
		for _, run := range runs {
			c.record(actor{rank: r}, r, &record{extentOf(run), access{operation: r.intern(&d), done: done}})
		}
		d.Writes = true
		d.role = writeRole
	}
}

func (c *Checker) touch(r *rank, e *events.Event) { c.use(r, e, r.now, nil, direct, direct) }
