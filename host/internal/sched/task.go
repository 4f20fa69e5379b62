package sched

import (
	"sync/atomic"
	"time"
)

// A task is parking from its last look at a condition until it is off its worker.
// A wake in between sets it awake, and the worker then makes it ready again.
const (
	awake int32 = iota
	parking
	parked
)

// Condition is what a task waits for. Whoever makes it true calls the task's Wake afterwards.
type Condition interface {
	// Ready must be cheap, and safe while other goroutines make it true.
	Ready() bool
}

// Flag is a Condition that is raised once. Until it is in use it may be copied, with whatever it is part of.
type Flag struct{ raised uint32 }

// Ready reports whether the flag has been raised.
func (f *Flag) Ready() bool { return atomic.LoadUint32(&f.raised) != 0 }

// Raise sets the flag and wakes the task that waits for it.
func (f *Flag) Raise(waiter *Task) {
	atomic.StoreUint32(&f.raised, 1)
	waiter.Wake()
}

// raise is Raise for one thread.
func (f *Flag) raise(waiter *Task) {
	atomic.StoreUint32(&f.raised, 1)
	waiter.WakeThread()
}

// Func makes a Condition of a function.
type Func func() bool

// Ready calls f.
func (f Func) Ready() bool { return f() }

// Inbox is where others leave work for a task without waking it. The task does that whenever it waits, polls or yields.
type Inbox interface {
	// Pending reports whether there is any. It must be cheap.
	Pending() bool
	// Deliver does some of it, and must neither wait nor enter a guest.
	Deliver()
}

// Task is a coroutine. Only Wake, WakeThread, Interject, HasCore and IsParked may be called from outside it.
type Task struct {
	// Wakers read these while the task runs on another core.
	scheduler *Scheduler
	state     atomic.Int32
	errands   atomic.Pointer[errand]
	group     atomic.Pointer[threadGroup] // nil until its rank starts a thread
	signal    Flag                        // see threadGroup.wait
	_         [28]byte

	body      func(*Task)
	resume    func() (struct{}, bool)
	suspend   func(struct{}) bool
	next      *Task
	number    int     // in the order in which the tasks were added
	followers []*Task // see WakeThreads
	awaiting  Condition
	misses    uint // spins in a row that came to nothing
	deferred  []func()
	usage     usage
	work      int    // see Worked
	inbox     Inbox  // may be nil
	locked    func() // see OnLock

	time   time.Duration // its clock, in a seeded run
	rivals *int          // see CountIn
}

type errand struct {
	run  func()
	next *errand
}

func (t *Task) main(suspend func(struct{}) bool) {
	defer func() {
		if p := recover(); p != nil && p != any(ErrStopped) {
			panic(p)
		}
	}()
	t.suspend = suspend
	t.body(t)
}

// SetInbox gives the task its inbox. Call it before the task runs.
func (t *Task) SetInbox(inbox Inbox) { t.inbox = inbox }

func (t *Task) hasMail() bool { return t.inbox != nil && t.inbox.Pending() }

// DrainInbox does what is in the task's inbox, but stops if others keep that full.
func (t *Task) DrainInbox() {
	const most = 1024
	for i := 0; i < most && t.hasMail(); i++ {
		t.inbox.Deliver()
	}
}

// hasChores reports whether doChores has anything to do.
func (t *Task) hasChores() bool { return t.hasMail() || t.errands.Load() != nil }

// doChores does what others have left for the task to do while it waits.
func (t *Task) doChores() {
	if t.hasMail() {
		t.inbox.Deliver()
	}
	t.runErrands()
}

// HasCore reports whether the task is likely to be running, or spinning in a wait, at this moment.
func (t *Task) HasCore() bool {
	return !t.IsParked() && t.scheduler.demand.Load() == noneReady
}

// IsCrowded reports whether a task is ready that has no core.
func (t *Task) IsCrowded() bool { return t.scheduler.demand.Load() == crowded }

// IsParked reports whether the task may have taken its last look at its inbox until it is woken.
func (t *Task) IsParked() bool { return t.state.Load() != awake || t.group.Load() != nil }

// Defer has the task call run, which must not wait, before it next yields or waits.
func (t *Task) Defer(run func()) { t.deferred = append(t.deferred, run) }

// RunDeferred does now what Defer has put off.
func (t *Task) RunDeferred() {
	if len(t.deferred) == 0 {
		return
	}
	for _, run := range t.deferred {
		run()
	}
	clear(t.deferred)
	t.deferred = t.deferred[:0]
}

// Yield lets the tasks that are ready run first, if no other core is free for them.
func (t *Task) Yield() {
	t.RunDeferred()
	t.DrainInbox()
	t.scheduler.attend()
	thread := t.running()
	thread.handOver()
	if t.hasRival() || len(thread.followers) > 0 {
		thread.suspend(struct{}{})
	}
	thread.Lock()
	t.checkStop()
}

// hasRival reports whether another task wants the core.
func (t *Task) hasRival() bool {
	if seeded := t.scheduler.seeded; seeded != nil {
		return seeded.hasRival()
	}
	return t.IsCrowded()
}

// turnBytes is how much data a task may handle for others between two yields: a few milliseconds' worth.
const turnBytes = 8 << 20

// Worked counts one piece of work that the task has done in the host, on so many bytes, and yields from time to time.
// A loop that grows with the job's ranks or data calls it, so that the job can be stopped there.
func (t *Task) Worked(bytes int) {
	const overhead = 256
	t.work += bytes + overhead
	if t.work >= turnBytes {
		t.work = 0
		t.Yield()
	}
}

// Poll is Yield for a task that has found nothing to do and will look again.
func (t *Task) Poll() {
	t.RunDeferred()
	t.runErrands()
	if s := t.scheduler; s.poll != nil && s.demand.Load() != crowded {
		s.poll()
	}
	t.Yield()
}

// Wait returns when c is ready.
func (t *Task) Wait(c Condition) {
	if c.Ready() {
		return
	}
	t.RunDeferred()
	if g := t.group.Load(); g != nil {
		g.wait(c)
		return
	}
	if t.spin(c, true) {
		return
	}
	for {
		t.doChores()
		if t.group.Load() != nil { // an errand has started a thread
			t.Wait(c)
			return
		}
		t.awaiting = c
		t.state.Store(parking)
		if c.Ready() || t.hasChores() {
			t.state.Store(awake)
		} else {
			t.suspend(struct{}{})
		}
		t.awaiting = nil
		t.checkStop()
		if c.Ready() {
			return
		}
	}
}

// Awaiting returns the condition that a parked task waits for, or nil. Call it only while the scheduler is idle.
func (t *Task) Awaiting() Condition { return t.awaiting }

// Wake makes a waiting task look at its condition again.
func (t *Task) Wake() {
	if g := t.group.Load(); g != nil {
		g.wake()
		return
	}
	t.WakeThread()
}

// WakeThread is Wake for the Park of one thread.
func (t *Task) WakeThread() {
	if t.state.Load() == awake || t.state.CompareAndSwap(parking, awake) {
		return
	}
	s := t.scheduler
	s.mu.Lock()
	t.unpark()
	s.mu.Unlock()
}

// WakeAll wakes many tasks of one scheduler, taking its lock at most once.
func WakeAll(tasks []*Task) {
	unparkAll(tasks)
	for _, t := range tasks {
		if g := t.group.Load(); g != nil {
			g.wake()
		}
	}
}

func unparkAll(tasks []*Task) {
	for i, t := range tasks {
		if t.state.Load() != awake {
			t.scheduler.mu.Lock()
			for _, rest := range tasks[i:] {
				rest.unpark()
			}
			t.scheduler.mu.Unlock()
			return
		}
	}
}

// unpark is Wake for a caller that holds the scheduler's lock.
func (t *Task) unpark() {
	if t.state.Load() != awake && t.state.Swap(awake) == parked {
		t.scheduler.enqueue(t)
	}
}

// Interject has the task call run the next time that it waits or polls.
func (t *Task) Interject(run func()) {
	e := &errand{run: run}
	for e.next = t.errands.Load(); !t.errands.CompareAndSwap(e.next, e); {
		e.next = t.errands.Load()
	}
	t.Wake()
}

func (t *Task) runErrands() {
	if t.errands.Load() == nil {
		return
	}
	for e := t.errands.Swap(nil); e != nil; e = e.next {
		e.run()
	}
}

// Sleep parks the task for d.
func (t *Task) Sleep(d time.Duration) { t.Park(new(Flag), max(d, 0)) }

// Block parks the task while blocking runs in a goroutine of its own. After Stop that goroutine is left to finish.
// In a seeded run the other tasks wait too, so that how long it takes makes no difference.
func (t *Task) Block(blocking func()) {
	if t.scheduler.seeded != nil {
		blocking()
		t.checkStop()
		return
	}
	t.RunDeferred()
	thread := t.running()
	var over Flag
	t.scheduler.countOutside(1)
	defer t.scheduler.countOutside(-1)
	go func() {
		blocking()
		over.raise(thread)
	}()
	thread.park(&over, nil)
}

func (t *Task) checkStop() {
	if t.IsStopped() {
		panic(ErrStopped)
	}
}
