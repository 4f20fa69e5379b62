package sched

import (
	"cmp"
	"container/heap"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// longestTurn is the logarithm of the most offers that a task turns down in a row.
	longestTurn = 10
	// endOfTime leaves a clock that has been slept that far room to go on.
	endOfTime = 1 << 62
)

// Seeded is the part of a scheduler that makes a run repeatable: one worker, whose choices are drawn from a seed,
// and a clock that only the tasks move. Only tasks and timers may call its methods.
type Seeded struct {
	scheduler *Scheduler
	idle      func()
	random    *rand.Rand
	turnScale int // the logarithm of this seed's longest turn
	offers    int // that the running task will still turn down

	pool   []*Task // ready
	sorted bool    // the pool, after Stop

	now    time.Duration
	timers timers
	set    int // timers, so far
}

// NewSeeded is New for a run that depends on nothing but random's numbers.
func NewSeeded(random *rand.Rand, idle func()) *Scheduler {
	s := New(1, func() {})
	s.cores = 0 // always crowded: no task spins, and each yield comes back to the worker
	s.seeded = &Seeded{scheduler: s, idle: idle, random: random, turnScale: 1 + random.IntN(longestTurn)}
	return s
}

// Seeded returns nil unless NewSeeded made the scheduler.
func (s *Scheduler) Seeded() *Seeded { return s.seeded }

// Now returns how long the run has taken by its own clock.
func (d *Seeded) Now() time.Duration { return d.now }

// Pass moves the clock on.
func (d *Seeded) Pass(spent time.Duration) { d.now += spent }

// IntN draws a number below n.
func (d *Seeded) IntN(n int) int { return d.random.IntN(n) }

// Offer is a point at which the running task t may lose its turn.
func (d *Seeded) Offer(t *Task) {
	d.offers--
	if d.offers < 0 || d.due() {
		t.Yield()
	}
}

// After calls f between two turns, once the clock has moved on by wait. If no task can run, the clock jumps.
func (d *Seeded) After(wait time.Duration, f func()) {
	d.set++
	heap.Push(&d.timers, timer{d.now + max(min(wait, endOfTime-d.now), 0), d.set, f})
}

func (d *Seeded) due() bool { return len(d.timers) > 0 && d.timers[0].at <= d.now }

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
		case !stopped && len(d.timers) > 0 && (d.due() || len(d.pool) == 0):
			next := heap.Pop(&d.timers).(timer)
			d.now = max(d.now, next.at)
			unlocked(next.fire)
		case len(d.pool) > 0:
			told = false
			s.runTurn(d.draw(), 0) // the machine's time means nothing here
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

// collect moves the tasks that have become ready to the pool.
func (d *Seeded) collect() {
	s := d.scheduler
	for s.head != nil {
		t := s.dequeue()
		s.ready = s.ready + 1
		s.running = s.running - 1 // it is still only ready
		d.pool = append(d.pool, t)
	}
	if s.stopped.Load() && !d.sorted {
		// Stop wakes tasks in the order of a map.
		d.sorted = true
		slices.SortFunc(d.pool, func(a, b *Task) int { return cmp.Compare(a.number, b.number) })
	}
}

// draw takes the next task from the pool. Most turns are short, which finds narrow races, and some are long,
// so that one rank gets far ahead of the others.
func (d *Seeded) draw() *Task {
	s := d.scheduler
	i := d.IntN(len(d.pool))
	last := len(d.pool) - 1
	t := d.pool[i]
	d.pool[i], d.pool = d.pool[last], d.pool[:last]
	d.offers = d.IntN(2 << d.IntN(d.turnScale+1))
	s.ready = s.ready - 1
	s.running = s.running + 1
	return t
}

type timer struct {
	at     time.Duration
	number int
	fire   func()
}

// timers is a heap, with the first that is due on top.
type timers []timer

func (h timers) Len() int      { return len(h) }
func (h timers) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timers) Push(t any)   { *h = append(*h, t.(timer)) }

func (h timers) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].at, h[j].at), cmp.Compare(h[i].number, h[j].number)) < 0
}

func (h *timers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
