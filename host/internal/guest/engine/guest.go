package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/profile"
	"wrun/host/internal/tools/trace"
)

// GuestConfig describes one rank to the engine.
type GuestConfig struct {
	World   *simulate.World   // nil in an ordinary run
	Profile *profile.Recorder // nil unless the module was compiled for one
	Memory  *memory.Linear    // from Module.Reserve; the caller releases it
	Sandbox wasi.Config
	Limits  job.Limits
	// Grew is told of each growth of the memory, and of each turn with 0. If it says no, the rank is stopped.
	Grew func(by int) bool
	// Processors is how many the rank is told that it has.
	Processors int
}

// Guest is one rank's program. It implements binding.Guest, and belongs to the thread that holds the rank's lock.
type Guest struct {
	// Every MPI call reads these.
	*instance // of that thread
	rank      *binding.Rank
	task      *sched.Task     // the first
	world     *simulate.World // nil in an ordinary run
	flushing  bool
	process   *wasi.Process
	memory    *memory.Linear

	module  *Module
	limits  job.Limits
	grew    func(by int) bool
	checked *checked          // nil unless the module is
	peak    uint64            // bytes
	profile *profile.Recorder // may be nil
	ended   simulate.Moment
	threads
}

var _ binding.Guest = (*Guest)(nil)

// NewGuest returns a guest that has no instance until it runs.
func (m *Module) NewGuest(cfg GuestConfig) *Guest {
	g := &Guest{module: m, memory: cfg.Memory, limits: cfg.Limits, grew: cfg.Grew}
	g.instance = &instance{Context: context.Background(), guest: g}
	g.live = []*instance{g.instance}
	g.processors = max(cfg.Processors, 1)
	g.world = cfg.World
	g.profile = cfg.Profile
	if m.isChecked {
		g.checked = g.newChecked(cfg.Sandbox.Rank)
		cfg.Sandbox.Touched = g.checked.memory.Set
	}
	g.process = wasi.NewProcess(cfg.Sandbox, sandboxed{g})
	return g
}

// Run runs the program on its task, and says how it ended. Call Close afterwards, and then the task's Unlock.
func (g *Guest) Run(t *sched.Task, r *binding.Rank) Ending {
	g.task = t
	g.own = t
	g.rank = r
	t.OnLock(g.becomeCurrent)
	ended := r.Running()
	err := g.runMain()
	g.endThread()
	if g.world != nil {
		g.clock.Reach(g.lastAtomic) // another thread may have ended the rank
		g.ended = g.clock.Now()
	}
	ended()
	g.peak = max(g.peak, g.used())
	g.endRank(err)
	t.AwaitThreads()
	if g.checked != nil && g.checked.Recorder != nil {
		g.ignoringStop(r.ReportLastAccesses)
	}
	return g.conclude()
}

func (g *Guest) runMain() error {
	err := g.instantiate()
	if err == nil && g.module.hasThreads {
		err = g.fillMemory()
	}
	if err == nil && g.checked != nil {
		err = g.startRecorder()
	}
	if err == nil && g.module.exports(rewrite.StartExport) {
		err = g.runExport(rewrite.StartExport)
	}
	if err != nil {
		return err
	}
	return g.runExport(mainExport)
}

// runExport calls a function in which a thread's life begins.
func (g *Guest) runExport(name string, args ...uint64) error {
	_, err := g.enter(name, args...)
	if exception, ok := errors.AsType[uncaught](err); ok {
		return g.terminate(exception)
	}
	return err
}

// Close passes on what the rank printed but had not yet written, and closes its files. Its memory stays.
// It adds to a failure's ending what the guest can tell about it.
func (g *Guest) Close(e *Ending) {
	if g.wasm != nil && e.Verdict != job.OK {
		g.flushing = true
		g.depth = 0
		if g.stackOverflowed() {
			// The deepest frames are the least likely to hold a stream's buffer.
			g.stack.Set(min(uint64(g.stackTop), uint64(g.module.layout.NullGuard+memory.PageSize)))
		}
		g.budget.Set(flushSteps)
		e.Note = g.refusedAllocation()
		if e.Verdict != job.Exit && g.module.exports(flushExport) {
			_, _ = g.enter(flushExport) // a rank that broke its own streams has lost their contents
		}
	}
	g.process.Close()
	g.entries = nil
	if g.checked != nil && g.checked.spare != nil {
		g.checked.spare.Release()
	}
}

// Discard frees the guest's instance, for a module that outlives it. The whole node must have stopped.
func (g *Guest) Discard() { g.discard() }

// Layout returns the version of the ABI that the rank's module has.
func (g *Guest) Layout() abi.Layout { return g.module.layout }

// Memory returns the rank's linear memory.
func (g *Guest) Memory() *memory.Linear { return g.memory }

// Site returns where the rank last called the SDK.
func (g *Guest) Site() job.Site {
	if g.site == nil {
		return 0
	}
	return job.Site(g.site.Get())
}

// Place names a site in the source. Any goroutine may call it.
func (g *Guest) Place(site job.Site) string { return g.module.debug.Place(site) }

// OpenFile opens a file in a grant.
func (g *Guest) OpenFile(name string, flag int) (*os.File, error) {
	return g.process.OpenFile(name, flag)
}

// RemoveFile removes a file in a grant.
func (g *Guest) RemoveFile(name string) error { return g.process.RemoveFile(name) }

// CountWrite counts bytes that MPI is about to write to a file.
func (g *Guest) CountWrite(bytes int64) { g.process.CountWrite(bytes) }

// sandboxed is the guest as its sandbox sees it.
type sandboxed struct{ *Guest }

func (t sandboxed) Memory() []byte { return t.memory.Bytes() }
func (t sandboxed) Place() string  { return t.Guest.Place(t.Site()) }
func (t sandboxed) LeftLineOpen()  { t.rank.CloseShortcut() }
func (t sandboxed) Yield()         { t.rank.Pause(trace.ForCore, t.waiter().Yield) }
func (t sandboxed) Sleep(d time.Duration) {
	task := t.waiter()
	t.rank.Pause(trace.ForWorld, func() { task.Sleep(d) })
}

func (t sandboxed) Block(wait func()) {
	task := t.waiter()
	t.rank.Pause(trace.ForWorld, func() { task.Block(wait) })
}

// RunningTime is how long the rank's threads have held a core. In a seeded run it follows from their steps.
func (t sandboxed) RunningTime() time.Duration {
	if t.world != nil {
		return t.world.StepTime(t.Steps())
	}
	t.ran = t.own.RunningTime()
	total := t.endedTime
	for _, in := range t.live {
		total += in.ran
	}
	return total
}

// waiter returns the task, unless the rank has ended and is only being flushed.
func (t sandboxed) waiter() *sched.Task {
	if t.flushing {
		panic(sched.ErrStopped)
	}
	t.passCall()
	return t.task
}
