package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/trace"
)

// GuestConfig describes one rank to the engine.
type GuestConfig struct {
	Scheduler *sched.Scheduler
	Memory    *memory.Linear // from Module.Reserve; the caller releases it
	Sandbox   wasi.Config
	Limits    job.Limits
	// Grew is told of each growth of the memory, and of each turn with 0. If it says no, the rank is stopped.
	Grew func(by int) bool
}

// Guest is one rank's instance of a module. It implements binding.Guest, and belongs to the rank's task.
type Guest struct {
	// Every MPI call reads these.
	context   caller
	rank      *binding.Rank
	scheduler *sched.Scheduler
	seeded    *sched.Seeded // nil in an ordinary run
	flushing  bool
	process   *wasi.Process
	memory    *memory.Linear

	module   *Module
	limits   job.Limits
	grew     func(by int) bool
	task     *sched.Task
	instance api.Module
	checked  *checked // nil unless the module is

	budget, site, stack api.MutableGlobal // stack may be nil
	thrown              api.MutableGlobal
	frame               api.Global // nil unless some function keeps a link
	stackTop            uint32
	granted             uint64 // steps, so far
	timed               uint64 // steps that a seeded clock has counted

	entries []*entry
	depth   int    // of calls into the guest
	peak    uint64 // bytes
}

var _ binding.Guest = (*Guest)(nil)

// NewGuest returns a guest that has no instance until it runs.
func (m *Module) NewGuest(cfg GuestConfig) *Guest {
	g := &Guest{module: m, scheduler: cfg.Scheduler, memory: cfg.Memory, limits: cfg.Limits, grew: cfg.Grew}
	g.context = caller{context.Background(), g}
	g.seeded = cfg.Scheduler.Seeded()
	if m.isChecked {
		g.checked = g.newChecked(cfg.Sandbox.Rank)
		cfg.Sandbox.Touched = g.checked.memory.Set
	}
	g.process = wasi.NewProcess(cfg.Sandbox, thread{g})
	return g
}

// Run runs the program on its task, and says how it ended. Call Close afterwards.
func (g *Guest) Run(t *sched.Task, r *binding.Rank) Ending {
	g.task = t
	g.rank = r
	err := g.instantiate()
	if err == nil && g.module.exports(rewrite.StartExport) {
		_, err = g.enter(rewrite.StartExport)
	}
	if err == nil {
		_, err = g.enter(mainExport)
	}
	if exception, ok := errors.AsType[uncaught](err); ok {
		err = g.terminate(exception)
	}
	if g.checked != nil && g.checked.Recorder != nil {
		g.reportLast()
	}
	g.peak = max(g.peak, g.used())
	return g.ending(err)
}

func (g *Guest) instantiate() (err error) {
	if g.scheduler.Stopped() {
		return sched.ErrStopped
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error: // the initial memory is too large
			err = cause
		default:
			panic(cause)
		}
	}()
	ctx := experimental.WithMemoryAllocator(context.Background(), allocator{g})
	if g.instance, err = g.module.runtime.InstantiateModule(ctx, g.module.compiled, instanceConfig); err != nil {
		g.instance = nil
		return fmt.Errorf("cannot start: %w", err)
	}
	g.budget = g.instance.ExportedGlobal(rewrite.BudgetExport).(api.MutableGlobal)
	g.site = g.instance.ExportedGlobal(rewrite.SiteExport).(api.MutableGlobal)
	g.thrown = g.instance.ExportedGlobal(rewrite.ThrownExport).(api.MutableGlobal)
	g.stack, _ = g.instance.ExportedGlobal(rewrite.StackExport).(api.MutableGlobal)
	if g.stack != nil {
		g.stackTop = uint32(g.stack.Get())
	}
	g.frame = g.instance.ExportedGlobal(rewrite.FrameExport)
	if g.checked != nil {
		return g.startRecorder()
	}
	return nil
}

// Close passes on what the rank printed but had not yet written, and closes its files. Its memory stays.
// It adds to a failure's ending what the guest can tell about it.
func (g *Guest) Close(e *Ending) {
	if g.instance != nil && e.Verdict != job.OK {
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
func (g *Guest) Discard() {
	// Closing can fail only for files, and wazero holds none of ours.
	if g.instance != nil {
		_ = g.instance.Close(context.Background())
	}
}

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

// link returns the value of rewrite.FrameExport.
func (g *Guest) link() int {
	if g.frame == nil {
		return 0
	}
	return int(uint32(g.frame.Get()))
}

// OpenFile opens a file in a grant.
func (g *Guest) OpenFile(name string, flag int) (*os.File, error) {
	return g.process.OpenFile(name, flag)
}

// RemoveFile removes a file in a grant.
func (g *Guest) RemoveFile(name string) error { return g.process.RemoveFile(name) }

// CountWrite counts bytes that MPI is about to write to a file.
func (g *Guest) CountWrite(bytes int64) { g.process.CountWrite(bytes) }

// thread is the guest as its sandbox sees it.
type thread struct{ *Guest }

func (t thread) Memory() []byte { return t.memory.Bytes() }
func (t thread) Place() string  { return t.Guest.Place(t.Site()) }
func (t thread) LeftLineOpen()  { t.rank.CloseShortcut() }
func (t thread) Yield()         { t.rank.Pause(trace.ForCore, t.waiter().Yield) }
func (t thread) Sleep(d time.Duration) {
	task := t.waiter()
	t.rank.Pause(trace.ForWorld, func() { task.Sleep(d) })
}

func (t thread) Block(wait func()) {
	task := t.waiter()
	t.rank.Pause(trace.ForWorld, func() { task.Block(wait) })
}

// RunningTime is how long the rank has held a core. In a seeded run it is the rank's steps, at a nanosecond each.
func (t thread) RunningTime() time.Duration {
	if t.seeded != nil {
		return time.Duration(t.Steps())
	}
	return t.task.RunningTime()
}

// waiter returns the task, unless the rank has ended and is only being flushed.
func (t thread) waiter() *sched.Task {
	if t.flushing {
		panic(sched.ErrStopped)
	}
	t.passTime(callTime)
	return t.task
}
