package engine

import (
	"time"

	"wrun/host/internal/tools/trace"
)

// callTime is what an MPI call or a look at a clock takes in a seeded run, where a step takes a nanosecond.
// Without it, a loop that polls for a second would make hundreds of millions of calls.
const callTime = 250 * time.Nanosecond

// passTime moves a seeded run's clock on by the steps that the rank has taken since it last did, and by extra.
func (g *Guest) passTime(extra time.Duration) {
	if g.seeded == nil || g.flushing {
		return
	}
	steps := max(g.steps(), g.timed)
	g.seeded.Pass(time.Duration(steps-g.timed) + extra)
	g.timed = steps
}

// Now reads the clock of a seeded run.
func (g *Guest) Now() time.Duration {
	g.passTime(callTime)
	return g.seeded.Now()
}

// chargeCall takes the steps for an MPI call of a seeded run, with one more for each byte of its buffers.
// Steps then measure a rank's work even where the host does it, and their limit soon ends a loop of calls.
func (g *Guest) chargeCall() {
	sandboxed{g}.Spend(int(callTime/time.Nanosecond) + g.rank.TakeBytes())
}

// offerTurn comes before and after each MPI call of a seeded run, and wherever a thread lets another go on.
func (g *Guest) offerTurn() {
	if g.seeded == nil {
		return
	}
	g.passTime(0)
	g.rank.Pause(trace.ForCore, func() { g.seeded.Offer(g.task) })
}

// turnLength returns the steps of the next turn. A seed cuts those of threads short at random, as they share memory.
func (g *Guest) turnLength() uint64 {
	const shortest, scales = 1 << 8, 13
	switch {
	case len(g.live) == 1:
	case g.seeded != nil:
		return uint64(shortest + g.seeded.IntN(shortest<<g.seeded.IntN(scales)))
	case g.checked != nil && g.checked.releases != g.releasesSeen: // it may be spinning, and no other runs meanwhile
		g.releasesSeen = g.checked.releases
		return turnSteps >> 9
	case g.checked != nil:
		return turnSteps >> 3
	}
	return turnSteps
}
