package sched

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"
)

// In a seeded run each task has a clock, and the task whose clock is earliest runs next. To find bugs, the order is
// given up now and then for a window of time, within which the seed draws the turns. A task may then wait for one that is
// ahead of it, which no real machine would have it do. So the windows are rationed, and the clocks stay nearly true.
const (
	// widestWindow is the first, and the narrowest is that halved windowScales times.
	widestWindow = 2 * time.Millisecond
	windowScales = 7
	// windowShare says how much of a run's time later windows may take: one part in so many.
	windowShare = 32
	// longestTurn is the logarithm of the most offers that a task turns down in a row, within a window.
	longestTurn = 10
	// endOfTime leaves a clock that has been slept that far room to go on.
	endOfTime = 1 << 62
)

// Seeded is the part of a scheduler that makes a run repeatable: one worker, whose choices are drawn from a seed,
// and clocks that only the tasks move. Only tasks and timers may call its methods.
type Seeded struct {
	scheduler *Scheduler
	idle      func()
	random    *rand.Rand

	running *Task         // nil while a timer fires
	firing  time.Duration // that timer's time
	latest  time.Duration // of any clock so far
	ready   agenda        // the tasks that are not in the pool
	timers  agenda
	pool    []*Task // ready, and free to run in any order

	horizon   time.Duration // the end of the present window
	width     time.Duration // of that or of the next; 0 if the run has none
	hasDrawn  bool          // a turn in this window
	disorder  time.Duration // the windows so far that have had a draw
	turnScale int           // the logarithm of this seed's longest turn
	offers    int           // that the running task will still turn down
}

// NewSeeded is New for a run that depends on nothing but random's numbers. With inOrder, it has no windows.
func NewSeeded(random *rand.Rand, inOrder bool, idle func()) *Scheduler {
	s := New(1, func() {})
	s.cores = 0 // always crowded, so no task spins
	s.seeded = &Seeded{scheduler: s, idle: idle, random: random, turnScale: 1 + random.IntN(longestTurn)}
	if !inOrder {
		s.seeded.width = widestWindow
	}
	return s
}

// Seeded returns nil unless NewSeeded made the scheduler.
func (s *Scheduler) Seeded() *Seeded { return s.seeded }

// Now reads the clock of the task that runs, or gives the time of the timer that fires.
func (d *Seeded) Now() time.Duration {
	if d.running == nil {
		return d.firing
	}
	return d.running.time
}

// IntN draws a number below n.
func (d *Seeded) IntN(n int) int { return d.random.IntN(n) }

// At calls f between two turns, once every task that can run has reached a time.
func (d *Seeded) At(at time.Duration, f func()) { d.timers.add(event{at: at, fire: f}) }

// After is At for a time from now, which it returns.
func (d *Seeded) After(wait time.Duration, f func()) time.Duration {
	at := d.Now() + max(min(wait, endOfTime-d.Now()), 0)
	d.At(at, f)
	return at
}

// Offer is a point at which the running task t may lose its turn. Outside a window, all that is earlier then happens first.
func (d *Seeded) Offer(t *Task) {
	d.offers--
	if d.running.time < d.horizon && d.offers >= 0 {
		d.hasDrawn = d.hasDrawn || len(d.pool) > 0
		return
	}
	t.Yield()
}

// hasRival reports whether the running task must go through the queue in order to yield.
func (d *Seeded) hasRival() bool {
	d.scheduler.mu.Lock()
	defer d.scheduler.mu.Unlock()
	d.collect()
	now := d.running.time
	if now < d.horizon {
		return len(d.pool) > 0
	}
	return len(d.pool) > 0 || d.ready.first() < now || d.timers.first() <= now
}

// StandBy parks the running task t until it is woken, or all others have reached a time. It leaves t's clock as it is,
// and reports whether t was woken. t's rank must have no other thread.
func (d *Seeded) StandBy(t *Task, until time.Duration) (isWoken bool) {
	if !d.hasRival() && min(d.ready.first(), d.timers.first()) > until {
		return false
	}
	isWaiting := true
	d.At(until, func() {
		if isWaiting {
			isWaiting = false
			t.Wake()
		}
	})
	t.state.Store(parking)
	t.suspend(struct{}{})
	isWoken = isWaiting
	isWaiting = false
	t.checkStop()
	return isWoken
}

func (d *Seeded) worker() {
	s := d.scheduler
	unlocked := func(f func()) {
		s.mu.Unlock()
		defer s.mu.Lock()
		f()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for told := false; ; {
		d.collect()
		switch stopped := s.stopped.Load(); {
		case len(d.pool) > 0:
			told = false
			d.running = d.draw()
			s.runTurn(d.running, 0) // the machine's time means nothing here
			d.latest = max(d.latest, d.running.time)
			d.running = nil
		case !stopped && d.timers.Len() > 0 && d.timers.first() <= d.ready.first():
			timer := d.timers.take()
			d.firing = timer.at
			unlocked(timer.fire)
		case d.ready.Len() > 0:
			d.fillPool()
		case stopped && len(s.tasks) == 0:
			return
		case !stopped && !told:
			told = true
			unlocked(d.idle)
		default:
			s.asleep++
			s.work.Wait()
		}
	}
}

// collect takes in the tasks that have become ready.
func (d *Seeded) collect() {
	s := d.scheduler
	for s.head != nil {
		t := s.dequeue()
		s.ready++
		s.running-- // it is still only ready
		t.countReady(1)
		if t.time < d.horizon {
			d.pool = append(d.pool, t)
		} else {
			d.ready.add(event{at: t.time, task: t})
		}
	}
	if s.stopped.Load() && d.horizon != never {
		d.windUp()
	}
}

// windUp has all tasks end at one time, and in an order that does not depend on that of the map from which Stop woke them.
func (d *Seeded) windUp() {
	d.horizon = never
	for d.ready.Len() > 0 {
		d.pool = append(d.pool, d.ready.take().task)
	}
	slices.SortFunc(d.pool, func(a, b *Task) int { return cmp.Compare(a.number, b.number) })
	for _, t := range d.pool {
		t.AdvanceTo(d.latest)
	}
}

// fillPool takes the earliest task, and with it those of a new window if the run can afford one.
func (d *Seeded) fillPool() {
	if d.hasDrawn && d.horizon > 0 {
		d.disorder += d.width
		d.width = widestWindow >> d.IntN(windowScales+1)
	}
	d.hasDrawn = false
	d.horizon = 0
	first := d.ready.take()
	d.pool = append(d.pool, first.task)
	if d.width > 0 && d.disorder+d.width <= widestWindow+first.at/windowShare {
		d.horizon = first.at + d.width
	}
	for d.ready.first() < d.horizon {
		d.pool = append(d.pool, d.ready.take().task)
	}
}

// draw takes the next task from the pool. Most turns are short, which finds narrow races, and some are long,
// so that one rank gets far ahead of the others.
func (d *Seeded) draw() *Task {
	i, last := 0, len(d.pool)-1
	if d.horizon > 0 {
		i = d.IntN(len(d.pool))
		d.offers = d.IntN(2 << d.IntN(d.turnScale+1))
	}
	t := d.pool[i]
	d.pool[i] = d.pool[last]
	d.pool = d.pool[:last]
	t.countReady(-1)
	d.scheduler.ready--
	d.scheduler.running++
	return t
}

// Time reads the task's clock, in a seeded run.
func (t *Task) Time() time.Duration { return t.time }

// AdvanceTo moves that clock, unless it is later already. Call it only for a task that runs, or has just been added.
func (t *Task) AdvanceTo(at time.Duration) { t.time = max(t.time, at) }

// CountIn has a seeded scheduler count the task in a number, whenever it is ready and does not run.
func (t *Task) CountIn(ready *int) { t.rivals = ready }

func (t *Task) countReady(more int) {
	if t.rivals != nil {
		*t.rivals += more
	}
}
