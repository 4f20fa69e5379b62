package simulate

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// AllTargets stands for every rank of a window.
const AllTargets job.Rank = -1

// window has the moments that the ranks of an MPI window leave for each other.
type window struct {
	id       uint64
	users    int
	isShared bool
	targets  map[job.Rank]*target

	synced            Moment // the latest MPI_Win_sync, if it is shared
	exclusiveReleased Moment // the latest release of any exclusive lock
	allReleased       Moment // and of a lock on all targets
	posts, completes  map[pair]Moment
}

type pair struct{ origin, target job.Rank }

// target is one rank's part of a window.
type target struct {
	written                     Moment
	updated                     Moment // by the latest atomic operation, even one that only reads
	writes                      uint64
	pollers                     []*sched.Task
	released, exclusiveReleased Moment
	isExclusive                 bool // its lock, while that is held
}

func (w *window) target(rank job.Rank) *target {
	t := w.targets[rank]
	if t == nil {
		t = new(target)
		w.targets[rank] = t
	}
	return t
}

// Window is one rank's use of a window. Its methods take the clock of the thread that calls.
type Window struct {
	*window
	world    *World
	rank     job.Rank
	underWay map[job.Rank]Completion // by target
	fetched  Fetch                   // the latest
	outcome  outcome                 // of the fetches since the last flush
	follows  Moment                  // the atomic operations that the rank's own have come after
}

// Completion says when a one-sided operation is over at its origin, and when the origin knows that it is at its target.
type Completion struct{ Here, There Moment }

// Fetch is a look at a few bytes of a target.
type Fetch struct {
	Target  job.Rank
	Address int
	Value   uint64
	writes  uint64 // to the target, by then
}

// outcome says what a rank has learnt from fetching.
type outcome uint8

const (
	nothingFetched outcome = iota
	nothingNew
	news
	newsOfAStore // a change that no operation has made
)

// OpenWindow returns a rank's use of the window with an id.
func (w *World) OpenWindow(id uint64, rank job.Rank, isShared bool) *Window {
	shared := w.windows[id]
	if shared == nil {
		shared = &window{id: id, isShared: isShared, targets: map[job.Rank]*target{}, posts: map[pair]Moment{}, completes: map[pair]Moment{}}
		w.windows[id] = shared
	}
	shared.users++
	if isShared {
		w.sharers++
	}
	return &Window{window: shared, world: w, rank: rank, underWay: map[job.Rank]Completion{}, fetched: Fetch{Target: AllTargets}}
}

// Close ends that use.
func (w *Window) Close() {
	if w.isShared {
		w.world.sharers--
	}
	w.users--
	if w.users == 0 {
		delete(w.world.windows, w.id)
	}
}

func (w *Window) channel(target job.Rank) *job.Channel {
	if target == AllTargets {
		return w.world.slowest()
	}
	return w.world.Channel(w.rank, target)
}

// Access starts an operation that sends so many bytes, and fetches so many. The target's core takes no part in it.
func (w *Window) Access(c *Clock, target job.Rank, sends, fetches int) Completion {
	c.Spend(w.channel(target).Overhead)
	left, arrived := w.world.Carry(w.rank, target, sends, c.Now())
	_, answered := w.world.Carry(target, w.rank, fetches, arrived)
	done := Completion{left, answered}
	if fetches > 0 {
		done.Here = answered
	}
	earlier := w.underWay[target]
	w.underWay[target] = Completion{Later(earlier.Here, done.Here), Later(earlier.There, done.There)}
	return done
}

// Complete waits for the rank's operations on a target: there too, or else only here.
func (w *Window) Complete(c *Clock, target job.Rank, atTarget bool) {
	if target != AllTargets {
		c.Reach(w.end(target, atTarget))
		return
	}
	// Of several that end at once, the same must count as the cause in every run.
	var last Moment
	cause := AllTargets
	for target := range w.underWay {
		end := w.end(target, atTarget)
		if end.At > last.At || end.At == last.At && target > cause {
			last = end
			cause = target
		}
	}
	c.Reach(last)
}

func (w *Window) end(target job.Rank, atTarget bool) Moment {
	done := w.underWay[target]
	if !atTarget {
		return done.Here
	}
	delete(w.underWay, target)
	return done.There
}

// Updated says that one of the rank's atomic operations, which it started at a moment, has just taken effect.
// Those on one target have an order, and the clocks must agree with it even where a seed has drawn the turns.
func (w *Window) Updated(rank job.Rank, started Moment) {
	t := w.target(rank)
	w.follows = Later(w.follows, t.updated)
	t.updated = Later(t.updated, started.Until(w.world.Now()))
}

// Wrote is Updated for any operation that has changed its target.
func (w *Window) Wrote(rank job.Rank, started Moment) {
	t := w.target(rank)
	t.writes++
	t.written = Later(t.written, started.Until(w.world.Now()))
	for _, poller := range t.pollers {
		poller.Wake()
	}
	t.pollers = t.pollers[:0]
}

// Fetched says that an operation has just read a target. One that is small, and leaves the target as it is, may be a poll.
func (w *Window) Fetched(f Fetch, mayBePoll bool) {
	f.writes = w.target(f.Target).writes
	last := w.fetched
	w.fetched = f
	isSamePlace := f.Target == last.Target && f.Address == last.Address
	switch {
	case !mayBePoll || !isSamePlace || f.writes != last.writes:
		w.outcome = max(w.outcome, news)
	case f.Value != last.Value:
		w.outcome = newsOfAStore
	default:
		w.outcome = max(w.outcome, nothingNew)
	}
}

// Learn follows the completion of operations. isPatient is as for Miss.
func (w *Window) Learn(c *Clock, isPatient bool) {
	outcome := w.outcome
	w.outcome = nothingFetched
	if outcome != nothingNew {
		c.Reach(w.follows)
	}
	switch outcome {
	case nothingFetched:
	case nothingNew:
		w.poll(c, w.target(w.fetched.Target), isPatient)
	case newsOfAStore:
		c.catchUp()
		c.Progress()
	case news:
		c.Reach(w.target(w.fetched.Target).written)
		c.Progress()
	}
}

func (w *Window) poll(c *Clock, t *target, isPatient bool) {
	if !slices.Contains(t.pollers, c.task) {
		t.pollers = append(t.pollers, c.task)
	}
	c.Miss(isPatient)
}

// Sync is MPI_Win_sync, with which ranks poll their own part of a window, or any part of a shared one.
func (w *Window) Sync(c *Clock, isPatient bool) {
	own := w.target(w.rank)
	w.poll(c, own, isPatient && !w.isShared)
	c.Reach(own.written)
	if w.isShared {
		c.Reach(w.synced)
		w.synced = c.Now()
	}
}
