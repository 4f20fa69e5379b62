package simulate

import (
	"time"
)

// A loop that polls should end when a wait would, and not take millions of rounds to get there. But its clock cannot just
// be put forward, since the loop may be one that ends by itself. So a thread that keeps finding nothing keeps its clock,
// and lets the others get further and further ahead. If one of them then does what it polls for, it goes on from there.

// idleSteps is the most that a thread may compute for each call, on average, and still count as waiting.
// An empty loop takes up to three hundred in C or Fortran. In Go it takes two thousand, and collects garbage now and then.
const (
	idleSteps     = 400
	idleStepsOfGo = 4000
)

// polling is what a clock knows of its thread's calls that have found nothing.
type polling struct {
	IsGo    bool
	worked  uint64        // steps, since the first of the misses
	calls   uint64        // likewise
	misses  int64         // in a row
	horizon time.Duration // how far the others may have got meanwhile
}

// Progress says that the thread has done something other than poll.
func (c *Clock) Progress() {
	c.misses = 0
}

// Called counts an MPI call.
func (c *Clock) Called() { c.calls++ }

// Miss follows a call that has found nothing. It is not to be patient if what the thread polls for may come without
// a moment, as a plain store does.
func (c *Clock) Miss(isPatient bool) {
	most := uint64(idleSteps)
	if c.IsGo {
		most = idleStepsOfGo
	}
	if !isPatient || c.worked > most*max(c.calls, 1) {
		c.misses = 0
	}
	if c.misses == 0 {
		c.worked = 0
		c.calls = 0
	}
	c.misses++
	isWoken := false
	if c.misses > 1 {
		c.horizon = c.task.Time() + c.world.StepTime(lead(c.misses))
		isWoken = c.world.StandBy(c.task, c.horizon)
	}
	if c.world.isModelled && !isWoken {
		c.Charge(CallSteps)
	}
}

// lead returns how many steps the others may get ahead of a thread that has missed so often. It grows with the cube:
// a loop of a hundred polls is barely disturbed, and one that waits for an hour makes 40,000.
func lead(misses int64) uint64 {
	const most = 1 << 17
	n := uint64(min(misses, most))
	return CallSteps + n*n*n/16
}

// catchUp is for a thread that has seen a change of which it does not know the moment.
func (c *Clock) catchUp() {
	if c.misses > 1 {
		c.task.AdvanceTo(c.horizon)
	}
}
