package sched

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A rank's threads are tasks that share one lock. A thread holds it while it is in the host, and lets it go whenever it
// waits or yields. So the host's state for a rank needs no other lock, and the host knows a rank by its first task alone:
// a wait on that task parks whichever thread holds the lock, and a wake reaches every thread that waits.

// threadGroup is the tasks of a rank that has started a thread.
type threadGroup struct {
	first   *Task
	stopped atomic.Bool

	lock                  sync.Mutex
	contenders, handovers atomic.Int32 // threads that wait for it, and how often one has got it
	holder                *Task
	members               []*Task // that have not ended; guarded by lock

	mu      sync.Mutex
	waiting []*Task // in Wait
}

// OnLock names a function that the task calls whenever it has taken its rank's lock.
func (t *Task) OnLock(locked func()) { t.locked = locked }

// Spawn adds a thread to the task's rank. The caller holds the rank's lock, as from now on it does if there was none.
// body runs with the lock held.
func (t *Task) Spawn(locked func(), body func()) *Task {
	g := t.group.Load()
	if g == nil {
		g = &threadGroup{first: t, holder: t, members: []*Task{t}}
		g.lock.Lock()
		t.group.Store(g)
	}
	thread := &Task{scheduler: t.scheduler, locked: locked}
	thread.body = func(*Task) {
		thread.Lock()
		defer thread.Unlock()
		defer g.leave(thread)
		body()
	}
	thread.group.Store(g)
	g.members = append(g.members, thread)
	t.scheduler.add(thread)
	return thread
}

func (g *threadGroup) leave(thread *Task) {
	g.first.RunDeferred()
	g.members = slices.DeleteFunc(g.members, func(other *Task) bool { return other == thread })
	if len(g.members) == 1 {
		g.first.signal.raise(g.first)
	}
}

// Lock takes the lock of the thread's rank, if that has one. No thread holds it for longer than a turn.
func (t *Task) Lock() {
	g := t.group.Load()
	if g == nil {
		return
	}
	if !g.lock.TryLock() {
		g.contenders.Add(1)
		g.lock.Lock()
		g.contenders.Add(-1)
		g.handovers.Add(1)
	}
	g.holder = t
	t.locked()
}

// Unlock undoes Lock.
func (t *Task) Unlock() {
	if g := t.group.Load(); g != nil {
		g.lock.Unlock()
	}
}

// handOver is Unlock for a thread that is about to take the lock again. A thread that waits for it goes first.
func (t *Task) handOver() {
	g := t.group.Load()
	if g == nil {
		return
	}
	before := g.handovers.Load()
	g.lock.Unlock()
	for g.contenders.Load() > 0 && g.handovers.Load() == before {
		runtime.Gosched()
	}
}

// running returns the thread of the task's rank that is in the host.
func (t *Task) running() *Task {
	if g := t.group.Load(); g != nil {
		return g.holder
	}
	return t
}

// StopThreads is Stop for the threads of one rank.
func (t *Task) StopThreads() {
	g := t.group.Load()
	if g == nil {
		return
	}
	g.stopped.Store(true)
	for _, thread := range g.members {
		thread.WakeThread()
	}
}

// IsStopped reports whether the scheduler or the task's rank has been stopped.
func (t *Task) IsStopped() bool {
	g := t.group.Load()
	return t.scheduler.stopped.Load() || g != nil && g.stopped.Load()
}

// AwaitThreads is for a rank's first task, after StopThreads. It returns once the others have ended.
func (t *Task) AwaitThreads() {
	g := t.group.Load()
	for g != nil && len(g.members) > 1 {
		t.signal = Flag{}
		t.Unlock()
		t.state.Store(parking)
		if !t.signal.Ready() {
			t.suspend(struct{}{})
		}
		t.state.Store(awake)
		t.Lock()
	}
}

// wait is Task.Wait for the holder. Other threads may change what c reads, so it looks at that only under the lock.
func (g *threadGroup) wait(c Condition) {
	thread := g.holder
	defer g.unlist(thread)
	for {
		g.first.doChores()
		g.list(thread)
		if !c.Ready() && !g.first.hasChores() {
			thread.park(&thread.signal, c)
		}
		if c.Ready() {
			return
		}
	}
}

func (g *threadGroup) list(thread *Task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	thread.signal = Flag{}
	if !slices.Contains(g.waiting, thread) {
		g.waiting = append(g.waiting, thread)
	}
}

func (g *threadGroup) unlist(thread *Task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = slices.DeleteFunc(g.waiting, func(other *Task) bool { return other == thread })
}

func (g *threadGroup) wake() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, thread := range g.waiting {
		thread.signal.raise(thread)
	}
	g.waiting = g.waiting[:0]
}

// park lets the rank's lock go until c is ready. It runs no errands: they may enter the guest, which is safe only
// within an MPI call. A deadlock's report is to show reason. It reports whether the thread had to leave its core.
func (t *Task) park(c, reason Condition) (hasSlept bool) {
	t.awaiting = reason
	t.Unlock()
	for (len(t.followers) > 0 || !t.spin(c, false)) && !t.IsStopped() {
		t.state.Store(parking)
		if !c.Ready() && !t.IsStopped() {
			hasSlept = true
			t.suspend(struct{}{})
		}
		t.state.Store(awake)
		if c.Ready() {
			break
		}
	}
	t.Lock()
	t.awaiting = nil
	t.checkStop()
	return hasSlept
}

// Forever is the limit of a Park that has none.
const Forever time.Duration = -1

// Park is Wait for a thread that another will wake by name, with WakeThread. It ends after limit at the latest.
// It reports whether the thread had to leave its core.
func (t *Task) Park(c Condition, limit time.Duration) (hasSlept bool) {
	t.RunDeferred()
	thread := t.running()
	if limit == Forever {
		return thread.park(c, c)
	}
	var over Flag
	ring := func() { over.raise(thread) }
	var deadline time.Duration // on a seeded clock
	if seeded := t.scheduler.seeded; seeded != nil {
		deadline = seeded.After(limit, ring)
	} else {
		defer time.AfterFunc(limit, ring).Stop()
	}
	t.scheduler.countOutside(1)
	defer t.scheduler.countOutside(-1)
	hasSlept = thread.park(Func(func() bool { return over.Ready() || c.Ready() }), nil)
	if !c.Ready() {
		thread.AdvanceTo(deadline)
	}
	return hasSlept
}

// WakeThreads is WakeThread for several of the rank's threads. If no core is free for them, they follow the caller on its
// own, where their rank's data is in the cache. That spares them the scheduler's queue too.
func (t *Task) WakeThreads(threads []*Task) {
	if !t.IsCrowded() || t.scheduler.seeded != nil {
		unparkAll(threads)
		return
	}
	waker := t.running()
	for _, thread := range threads {
		if thread.state.Swap(awake) == parked {
			waker.followers = append(waker.followers, thread)
		}
	}
}

// maxFollowers is how many threads may follow each other on a core before other ranks get it.
const maxFollowers = 256

// passCore returns the thread that follows a task which has just suspended itself, or nil if that is to go through the queue.
func (t *Task) passCore() *Task {
	if len(t.followers) == 0 {
		return nil
	}
	// Once the task is parked, another worker may run it.
	next, rest := t.followers[0], t.followers[1:]
	next.followers = append(next.followers[:0], rest...)
	all := t.followers
	t.followers = all[:0]
	if !t.state.CompareAndSwap(parking, parked) {
		t.followers = all
		next.followers = next.followers[:0]
		return nil
	}
	if t.scheduler.Stopped() { // Stop may have looked at it too early
		t.WakeThread()
	}
	return next
}
