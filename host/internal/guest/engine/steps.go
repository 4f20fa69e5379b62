package engine

import (
	"fmt"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/trace"
)

const (
	// turnSteps is how long a rank computes between yields: a fraction of a millisecond.
	turnSteps = 1 << 20
	// flushSteps is what an ended rank may spend on flushing its streams.
	flushSteps = 1 << 22
	// flushDiscount lets those steps empty a buffer of hundreds of megabytes.
	flushDiscount = 64
)

// exceeded is the panic that ends a rank at a limit.
type exceeded struct {
	verdict job.Verdict
	reason  string
}

func (e *exceeded) Error() string { return e.reason }

// Steps returns how many steps the rank's threads have taken. Call it before Close.
func (g *Guest) Steps() uint64 {
	total := g.endedSteps
	for _, in := range g.live {
		total += in.steps()
	}
	return total
}

// nextTurn is called when the budget has run out.
func (g *Guest) nextTurn() {
	if g.atomics != nil && g.atomics.Get() == rewrite.AtomicAhead {
		g.orderAtomic()
		return
	}
	if g.flushing {
		panic(sched.ErrStopped)
	}
	if g.profile != nil {
		g.sample()
		if g.steps() < g.turnEnd {
			g.grant()
			return
		}
	}
	g.collectOutput()
	turn := g.turnLength()
	if limit := g.limits.Steps; limit > 0 {
		taken := g.Steps()
		if taken >= limit {
			panic(&exceeded{job.Steps, fmt.Sprintf("used up its limit of %d steps (--max-steps)", limit)})
		}
		turn = min(turn, limit-taken)
	}
	last := g.turn
	g.turn = turn
	g.turnEnd = g.steps() + turn
	g.grant()
	if last > 0 {
		g.Need(0)
		if g.checked != nil {
			g.reportSometimes()
		}
		if len(g.live) > 1 {
			g.ran = g.own.RunningTime()
		}
		g.process.Linger(time.Duration(last))
		g.passTime()
		g.rank.Pause(trace.ForCore, g.task.Yield)
	}
}

// grant fills the budget up to the end of the turn, or to the next sample.
func (g *Guest) grant() {
	steps := g.steps()
	more := g.turnEnd - steps
	if g.profile != nil {
		more = min(more, g.sampleInterval())
	}
	g.granted = steps + more
	g.budget.Set(more)
}

// collectOutput passes on what the rank has left in its outbox, and charges for that.
func (g *Guest) collectOutput() {
	g.budget.Set(g.budget.Get() - uint64(g.process.Collect()))
}

// Spend takes steps from the budget for work that the host does.
func (t sandboxed) Spend(steps int) {
	if t.flushing {
		steps = steps/flushDiscount + 1
	}
	left := int64(t.budget.Get()) - int64(steps)
	t.budget.Set(uint64(left))
	if left <= 0 {
		t.nextTurn()
	}
}
