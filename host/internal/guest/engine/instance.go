package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/record"
)

// instance is one thread's instance of the module. It is the context of that thread's calls into the guest, so a
// host function finds all that it needs by one type assertion.
type instance struct {
	context.Context
	guest  *Guest
	number job.Thread
	own    *sched.Task
	wasm   api.Module // nil until it has been made

	budget, site, stack api.MutableGlobal // stack may be nil
	thrown              api.MutableGlobal
	frame               api.Global // nil unless some function keeps a link
	stackTop, stackEnd  uint32     // the end is 0 for the main thread

	granted uint64            // steps, so far
	timed   uint64            // steps that a seeded clock has counted
	turn    uint64            // the steps of the present turn
	turnEnd uint64            // how many it will have taken by the end of that
	clock   *simulate.Clock   // nil unless the run is seeded
	atomics api.MutableGlobal // nil unless they are watched
	sampling
	ran time.Duration

	entries      []*entry
	machineStack int // the size of theirs, when last seen
	depth        int // of calls into the guest

	isInGuest  bool // its code may be running, without the rank's lock
	memorySize int  // as wazero has it for this instance
	sleeper    sleeper
	isIdle     bool // it is one of a pool, and waits for work

	// Of a checked module.
	caller, ticks api.Global
	result        api.MutableGlobal
	loop          record.Loop
	releasesSeen  uint64
	acquired      acquisition
}

// instantiate makes the current thread's instance.
func (g *Guest) instantiate() (err error) {
	if g.task.IsStopped() {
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
	ctx := experimental.WithMemoryAllocator(context.Background(), allocator{g, g.instance})
	made, err := g.module.runtime.InstantiateModule(ctx, g.module.compiled, instanceConfig)
	if err != nil {
		return fmt.Errorf("cannot start: %w", err)
	}
	g.wasm = made
	g.budget = g.global(rewrite.BudgetExport)
	g.site = g.global(rewrite.SiteExport)
	g.thrown = g.global(rewrite.ThrownExport)
	g.stack = g.global(rewrite.StackExport)
	g.frame = made.ExportedGlobal(rewrite.FrameExport)
	if g.stack != nil {
		g.stackTop = uint32(g.stack.Get())
	}
	if g.checked != nil {
		g.caller = g.global(rewrite.CallerExport)
		g.ticks = g.global(rewrite.TicksExport)
		g.result = g.global(rewrite.ResultExport)
	}
	return nil
}

// global returns nil unless the instance exports a mutable global of that name.
func (in *instance) global(name string) api.MutableGlobal {
	found, _ := in.wasm.ExportedGlobal(name).(api.MutableGlobal)
	return found
}

// steps returns how many the thread has taken.
func (in *instance) steps() uint64 {
	if in.budget == nil {
		return 0
	}
	return in.granted - in.budget.Get()
}

// link returns the value of rewrite.FrameExport.
func (in *instance) link() int {
	if in.frame == nil {
		return 0
	}
	return int(uint32(in.frame.Get()))
}

// discard frees the instance.
func (in *instance) discard() {
	// Closing can fail only for files, and wazero holds none of ours.
	if in.wasm != nil {
		_ = in.wasm.Close(context.Background())
	}
}

// becomeCurrent is called whenever the thread has taken the rank's lock.
func (in *instance) becomeCurrent() {
	g := in.guest
	if g.instance == in {
		return
	}
	if g.checked != nil && g.checked.Recorder != nil {
		g.rank.ReportAccesses() // they are the last thread's
		g.checked.Switch(&in.loop)
	}
	g.instance = in
	g.rank.Switch(in.number)
}

// leaveGuest comes between a thread's own code and the host's. A checked rank's threads keep the lock in their own code
// too, and so run one at a time: they share the log and the shadow.
func (in *instance) leaveGuest() {
	if in.guest.checked == nil {
		in.own.Lock()
	}
	in.isInGuest = false
}

// enterGuest is the opposite. It first tells the instance of any growth of the memory by another thread.
func (in *instance) enterGuest() {
	g := in.guest
	if behind := len(g.memory.Bytes()) - in.memorySize; behind > 0 {
		in.wasm.Memory().Grow(uint32(behind / memory.PageSize))
	}
	in.resume()
}

func (in *instance) resume() {
	in.isInGuest = true
	if in.guest.checked == nil {
		in.own.Unlock()
	}
}

// withLock makes a host function safe for a module that starts threads. Other modules do not pay for that.
func withLock(f api.GoFunction) api.GoFunction {
	return api.GoFunc(func(ctx context.Context, stack []uint64) {
		in := ctx.(*instance)
		in.leaveGuest()
		defer in.enterGuest()
		f.Call(ctx, stack)
	})
}
