package check

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// thread is what is known of one thread of a rank.
type thread struct {
	index     int // in a clock
	clock     clock
	now       *timestamp // the present one, shared by all that happens in it
	isResting bool
}

// threads is what is known of the order among a rank's threads.
type threads struct {
	all     []*thread         // by number; nil for one that has not started
	active  int               // how many do not rest
	objects map[uint64]*clock // by address: what has been released through a lock, a barrier or an atomic variable
	private index[access]     // loads and stores outside windows

	serial     party // the latest call under MPI_THREAD_SERIALIZED
	serialDone *timestamp
}

func (r *rank) hasThreads() bool { return len(r.all) > 1 }

// threadOf returns one of a rank's threads, which does not rest any more.
func (c *Checker) threadOf(r *rank, number job.Thread) *thread {
	for int(number) >= len(r.all) {
		r.all = append(r.all, nil)
	}
	t := r.all[number]
	if t == nil {
		t = &thread{index: c.width, clock: make(clock, c.width+1), isResting: true}
		t.tick()
		c.width++
		r.all[number] = t
	}
	if t.isResting {
		t.isResting = false
		r.active++
	}
	return t
}

func (c *Checker) spawn(r *rank, e *events.Event) {
	r.release(&c.threadOf(r, job.Thread(e.Number)).clock)
}

func (c *Checker) rest(r *rank, e *events.Event) {
	c.threadOf(r, job.Thread(e.Number)).isResting = true
	r.active--
}

func (c *Checker) releaseObject(r *rank, e *events.Event) {
	if r.objects == nil {
		r.objects = map[uint64]*clock{}
	}
	if r.objects[e.Token] == nil {
		r.objects[e.Token] = new(clock)
	}
	r.release(r.objects[e.Token])
}

func (c *Checker) acquireObject(r *rank, e *events.Event) {
	if released := r.objects[e.Token]; released != nil {
		r.clock.join(*released)
	}
}

// always is a timestamp that every thread of every rank knows.
var always = &timestamp{thread: -1, time: 1}

// renew forgets the accesses to memory that the allocator hands out again: its own locks order nothing.
func (c *Checker) renew(r *rank, e *events.Event) {
	forget := func(old *record) {
		if _, _, overlaps := overlap(old.extent, extentOfRegion(e.Region)); overlaps && old.value.done.past() {
			old.value.done = always
		}
	}
	r.private.near(extentOfRegion(e.Region), forget)
	r.memory.lent.near(extentOfRegion(e.Region), forget)
}

// serialCall finds two calls that MPI_THREAD_SERIALIZED allows only one after the other, and that nothing orders.
func (c *Checker) serialCall(r *rank, e *events.Event) {
	if r.serialDone != nil && !r.clock.knows(r.serialDone) {
		c.findings.add(job.ThreadLevelKind, "two threads may be in MPI at once, which the level MPI_THREAD_SERIALIZED does not allow",
			"ask MPI_Init_thread for MPI_THREAD_MULTIPLE, or put the calls in a critical section", r.serial.says(""), partyOf(e).says(""))
	}
	r.serial = partyOf(e)
	r.serialDone = r.now
}

// knowledge is what some threads all know.
type knowledge struct {
	clock
	hasAny bool
}

// add counts in a rank's threads. One that rests will learn what the others know before it goes on.
func (k *knowledge) add(r *rank) {
	for _, t := range r.all {
		switch {
		case t == nil || t.isResting:
		case k.hasAny:
			k.meet(t.clock)
		default:
			*k = knowledge{slices.Clone(t.clock), true}
		}
	}
}
