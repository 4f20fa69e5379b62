package engine

import (
	"time"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
)

// StartClock gives the first thread of a seeded rank its clock. Call it before any task runs.
func (g *Guest) StartClock(t *sched.Task) {
	g.clock = g.world.NewClock(t, g.process.Rank, 0, simulate.Moment{})
	g.clock.IsGo = g.module.isGo
}

// Clock returns that of the current thread.
func (g *Guest) Clock() *simulate.Clock { return g.clock }

// End returns the moment at which a seeded rank has ended.
func (g *Guest) End() simulate.Moment { return g.ended }

// passTime moves a seeded thread's clock on by the steps that it has taken since it last did.
func (g *Guest) passTime() {
	if g.world == nil || g.flushing {
		return
	}
	steps := max(g.steps(), g.timed)
	g.clock.Compute(steps - g.timed)
	g.timed = steps
}

// passCall is passTime for a call that looks at the clock, or lets it run.
func (g *Guest) passCall() {
	if g.world != nil && !g.flushing {
		g.passTime()
		g.clock.Charge(simulate.CallSteps)
		g.clock.Progress()
	}
}

// Now reads the clock of a seeded run for the program.
func (g *Guest) Now() time.Duration {
	g.passCall()
	return g.clock.Read()
}

// callSeeded makes an MPI call in a seeded run. The call takes steps, with one for each byte of its buffers:
// steps then measure a rank's work even where the host does it, and their limit soon ends a loop of calls.
func (g *Guest) callSeeded(f *mpiFunction, stack []uint64) {
	g.passTime()
	// On a machine the order matters only where ranks can tell it.
	isAnyPoint := !g.world.IsModelled() || g.world.SharesMemory()
	if isAnyPoint || !f.Local {
		g.offerTurn()
	}
	if g.process.HasOutput() {
		g.passOutput(f)
	}
	f.Import.Call(g.rank, stack)
	steps := simulate.CallSteps + g.rank.TakeBytes()
	g.timed += uint64(steps) // the call has moved the clock itself
	sandboxed{g}.Spend(steps)
	if isAnyPoint {
		g.offerTurn()
	}
}

// offerTurn is a point at which a seeded thread may lose its turn.
func (g *Guest) offerTurn() {
	if g.world != nil {
		g.passTime()
		g.clock.Offer()
	}
}

// orderAtomic comes before each atomic instruction of a seeded rank that has threads. Locks, barriers and joins are
// made of those, so the threads meet there in the order of their clocks.
func (g *Guest) orderAtomic() {
	g.atomics.Set(rewrite.AtomicsWatched)
	if g.flushing {
		return
	}
	g.offerTurn()
	g.clock.Reach(g.lastAtomic)
	g.lastAtomic = g.clock.Now()
}

// watchAtomics has the current thread call orderAtomic from now on.
func (g *Guest) watchAtomics() {
	if g.world != nil {
		g.atomics = g.global(rewrite.AtomicsExport)
		g.atomics.Set(rewrite.AtomicsWatched)
	}
}

// turnLength returns the steps of the next turn. Those of a seeded run are short where others can see plain stores.
func (g *Guest) turnLength() uint64 {
	const shortest, scales = 1 << 8, 13
	hasThreads := len(g.live) > 1
	switch {
	case g.world != nil && g.world.IsModelled() && (hasThreads || g.world.SharesMemory()):
		return turnSteps >> 6
	case !hasThreads:
	case g.world != nil:
		return uint64(shortest + g.world.IntN(shortest<<g.world.IntN(scales)))
	case g.checked != nil && g.checked.releases != g.releasesSeen: // it may be spinning, and no other runs meanwhile
		g.releasesSeen = g.checked.releases
		return turnSteps >> 9
	case g.checked != nil:
		return turnSteps >> 3
	}
	return turnSteps
}
