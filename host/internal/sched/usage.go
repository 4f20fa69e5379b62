package sched

import "time"

// ticks is a reading of the cheapest clock that runs at a steady rate. Every switch between tasks reads it,
// and the system's own clock would make one a quarter slower.
type ticks int64

// The rate of ticks is measured from this moment on.
var (
	firstTime = time.Now()
	firstTick = readTicks()
)

// usage counts the time for which a task has held a core.
type usage struct {
	since   ticks         // the start of the part of this turn that is not yet counted
	pending ticks         // counted, and not yet part of total
	total   time.Duration // as last read
}

func (u *usage) count(now ticks) {
	u.pending += max(now-u.since, 0) // a thread may have moved to a core whose clock is behind
	u.since = now
}

// RunningTime returns how long the task has held a core, spinning included. It has no meaning in a seeded run.
func (t *Task) RunningTime() time.Duration {
	u, now := &t.usage, readTicks()
	u.count(now)
	tick := float64(time.Since(firstTime)) / float64(max(now-firstTick, 1))
	u.total += time.Duration(float64(u.pending) * tick)
	u.pending = 0
	return u.total
}
