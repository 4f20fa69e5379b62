package simulate

import (
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

const (
	// DefaultSpeed is that of a run without a machine, in steps a second.
	DefaultSpeed = 1e9
	// CallSteps is the price of an MPI call or a look at a clock, besides a step for each byte of its buffers.
	// Without it, a loop that reads the time for a second would make tens of millions of calls.
	CallSteps = 250
	// longestTime, in nanoseconds, keeps one cost on an absurd machine from overflowing a clock.
	longestTime = 1e15
)

// Moment is a time, with the chain of work and waits that led to it. The zero value is the start of the run.
type Moment struct {
	At   time.Duration
	path *leg
}

// Add returns a later moment with the same cause.
func (m Moment) Add(d time.Duration) Moment { return Moment{m.At + d, m.path} }

// Until is Add up to a time, unless that is past.
func (m Moment) Until(at time.Duration) Moment { return Moment{max(m.At, at), m.path} }

// Later returns the later of two moments.
func Later(a, b Moment) Moment {
	if b.At > a.At {
		return b
	}
	return a
}

// Clock is the time of one thread, and only that thread may use it.
type Clock struct {
	world    *World
	task     *sched.Task
	node     *node
	activity job.Activity
	path     *leg

	fraction float64       // of a nanosecond, which the clock does not yet show
	busy     time.Duration // the part of its time that steps took
	polling
}

// NewClock returns the clock of a thread that has not yet run. It starts at a moment.
func (w *World) NewClock(task *sched.Task, rank job.Rank, thread job.Thread, start Moment) *Clock {
	c := &Clock{world: w, task: task, node: &w.nodes[w.placement[rank]], activity: job.Activity{Rank: rank, Thread: thread, IsOver: true}}
	task.CountIn(&c.node.ready)
	c.Reach(start)
	return c
}

// Now returns the thread's present moment.
func (c *Clock) Now() Moment {
	now := c.task.Time()
	if c.world.keepsPaths && now > c.path.endTime() {
		c.path = c.world.extend(c.path, c.activity, now)
	}
	return Moment{now, c.path}
}

// Read gives the time to a program that asks for it.
func (c *Clock) Read() time.Duration {
	c.Progress() // a loop that watches the clock may give up at any time
	return c.task.Time()
}

// Waited returns the part of the thread's time that no step took.
func (c *Clock) Waited() time.Duration { return c.task.Time() - c.busy }

// Compute moves the clock on by steps of the program's own.
func (c *Clock) Compute(steps uint64) {
	c.worked += steps
	c.Charge(steps)
}

// Charge moves it on by steps that stand for the host's work. Threads that outnumber a node's cores share them evenly.
func (c *Clock) Charge(steps uint64) {
	machine := &c.world.machine
	spent := float64(steps) * float64(time.Second) / machine.Speed
	if threads := c.node.ready + 1; machine.Cores > 0 && threads > machine.Cores {
		spent = spent * float64(threads) / float64(machine.Cores)
	}
	spent = min(spent+c.fraction, longestTime)
	whole := time.Duration(spent)
	c.fraction = spent - float64(whole)
	c.busy += whole
	c.world.charged[c.activity.Rank] += steps
	c.Spend(whole)
}

// Spend moves the clock on by the time of a call's own.
func (c *Clock) Spend(d time.Duration) { c.task.AdvanceTo(c.task.Time() + d) }

// Reach ends a wait for something that happened at a moment.
func (c *Clock) Reach(m Moment) {
	if m.At > c.task.Time() {
		c.task.AdvanceTo(m.At)
		c.path = m.path
	}
}

// Offer lets whatever is earlier happen first.
func (c *Clock) Offer() { c.world.Offer(c.task) }

// Activity returns what the thread is doing.
func (c *Clock) Activity() job.Activity { return c.activity }

// Begin says that the thread enters a call, which has a stack in the profile, or that the call is over.
func (c *Clock) Begin(call int32, isOver bool) {
	c.Now()
	c.activity.Call = call
	c.activity.IsOver = isOver
}
