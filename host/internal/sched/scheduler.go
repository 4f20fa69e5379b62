// Package sched runs a node's ranks as coroutines on one worker a core, and is the one place where they wait.
//
// Since the scheduler knows which tasks can run, a task spins only while no other wants its core,
// a switch between tasks bypasses Go's scheduler, and the moment when none can run is known exactly.
package sched

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// ErrStopped is the panic that ends every task's waits and yields after Stop.
var ErrStopped = errors.New("the job was stopped")

// The demand for cores.
const (
	noneReady    int32 = iota
	workerComing       // a task is ready, and a worker that slept is on its way to it
	crowded            // a task is ready, and no worker is free for it
)

// Scheduler owns the tasks of one node.
type Scheduler struct {
	cores int
	idle  func()
	poll  func()

	seeded *Seeded // nil in an ordinary run

	// Spinning tasks read these, so they have a cache line that the lock's traffic leaves alone.
	stopped atomic.Bool
	demand  atomic.Int32
	_       [64]byte

	started  time.Time
	attendAt atomic.Int64 // a time.Duration since started

	mu         sync.Mutex
	work       sync.Cond
	head, tail *Task // ready, in the order in which they became so
	ready      int
	running    int // tasks on a worker
	outside    int // tasks in Sleep or Block
	asleep     int // workers that wait for work
	added      int
	tasks      map[*Task]struct{}
}

// New returns a scheduler that runs at most cores tasks at once. It calls idle whenever the last task that
// could run has parked or ended, and none waits for the world outside.
func New(cores int, idle func()) *Scheduler {
	s := &Scheduler{cores: max(cores, 1), idle: idle, started: time.Now(), tasks: map[*Task]struct{}{}}
	s.work.L = &s.mu
	return s
}

// SetPoll names a function that a task calls while it spins, and that busy workers call now and then.
// Call it before Run.
func (s *Scheduler) SetPoll(poll func()) { s.poll = poll }

// attend gives the network a turn, if none has had one lately. Tasks switch without Go's scheduler,
// so with every processor busy it would otherwise wait for Go to preempt one, after 10 ms.
func (s *Scheduler) attend() (polled bool) {
	const interval = 100 * time.Microsecond
	if s.poll == nil {
		return false
	}
	now := time.Since(s.started)
	if int64(now) < s.attendAt.Load() {
		return false
	}
	s.attendAt.Store(int64(now + interval))
	s.poll()
	return true
}

// Go adds a task, from any goroutine. A task that is added after Stop may never start.
func (s *Scheduler) Go(body func(*Task)) *Task {
	t := &Task{scheduler: s, body: body}
	s.add(t)
	return t
}

func (s *Scheduler) add(t *Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.number = s.added
	s.added++
	s.tasks[t] = struct{}{}
	s.enqueue(t)
}

// countOutside counts the tasks that wait for something that no task causes. The scheduler is not idle meanwhile.
func (s *Scheduler) countOutside(more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outside += more
}

// Run runs tasks until Stop has been called and every task has ended.
func (s *Scheduler) Run() {
	if s.seeded != nil {
		s.seeded.worker()
		return
	}
	var workers sync.WaitGroup
	for range s.cores - 1 {
		workers.Go(s.worker)
	}
	s.worker()
	workers.Wait()
}

// Stop makes every wait and yield, now or later, panic with ErrStopped.
func (s *Scheduler) Stop() {
	if s.stopped.Swap(true) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range s.tasks {
		if t.state.CompareAndSwap(parked, awake) {
			s.enqueue(t)
		}
	}
	s.work.Broadcast()
}

// Stopped reports whether Stop has been called.
func (s *Scheduler) Stopped() bool { return s.stopped.Load() }

// Idle reports whether nothing but a record from another node can make a task run.
func (s *Scheduler) Idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isIdle()
}

// WhileIdle calls inspect, if the scheduler is idle, and lets no task run until it has returned.
// It reports whether it called inspect, which must not wake a task or take a lock that a waker holds.
func (s *Scheduler) WhileIdle(inspect func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isIdle() {
		return false
	}
	inspect()
	return true
}

// Live returns the number of tasks that have not ended.
func (s *Scheduler) Live() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.tasks)
}

func (s *Scheduler) isIdle() bool { return s.ready+s.running+s.outside == 0 }

// enqueue makes t ready. The caller holds the lock.
func (s *Scheduler) enqueue(t *Task) {
	if s.tail == nil {
		s.head = t
	} else {
		s.tail.next = t
	}
	s.tail = t
	s.ready++
	if s.asleep > 0 {
		s.asleep--
		s.work.Signal()
	}
	s.noteDemand()
}

func (s *Scheduler) dequeue() *Task {
	t := s.head
	s.head = t.next
	t.next = nil
	if s.head == nil {
		s.tail = nil
	}
	s.ready--
	s.running++
	s.noteDemand()
	return t
}

func (s *Scheduler) noteDemand() {
	demand := noneReady
	if s.ready+s.running > s.cores {
		demand = crowded
	} else if s.ready > 0 {
		demand = workerComing
	}
	if demand != s.demand.Load() {
		s.demand.Store(demand)
	}
}

func (s *Scheduler) worker() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := readTicks()
	for {
		switch {
		case s.head != nil:
			now = s.runTurn(s.dequeue(), now)
		case s.stopped.Load() && len(s.tasks) == 0:
			s.work.Broadcast()
			return
		default:
			s.asleep++
			s.work.Wait()
			now = readTicks()
		}
	}
}

// runTurn runs t until it parks, yields or ends. The caller holds the lock, which is let go meanwhile.
// It takes the time and returns it, so that one reading ends a turn and starts the next.
func (s *Scheduler) runTurn(t *Task, now ticks) ticks {
	s.mu.Unlock()
	var live bool
	for followed := 0; ; followed++ {
		t.usage.since = now
		if t.resume == nil {
			t.resume, _ = iter.Pull(t.main)
		}
		_, live = t.resume()
		now = readTicks()
		t.usage.count(now)
		if !live || followed == maxFollowers {
			break
		}
		next := t.passCore()
		if next == nil {
			break
		}
		t = next
	}
	if s.attend() {
		now = readTicks()
	}
	s.mu.Lock()
	s.running--
	for _, follower := range t.followers {
		s.enqueue(follower)
	}
	t.followers = t.followers[:0]
	if !live {
		delete(s.tasks, t)
	} else if s.stopped.Load() || !t.state.CompareAndSwap(parking, parked) {
		t.state.Store(awake)
		s.enqueue(t)
	}
	s.noteDemand()
	if s.isIdle() && !s.stopped.Load() {
		s.mu.Unlock()
		s.idle()
		now = readTicks()
		s.mu.Lock()
	}
	return now
}
