package engine

import (
	"fmt"

	"github.com/tetratelabs/wazero/experimental"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/sched"
)

// PeakMemory returns the most memory that the rank has been seen to use.
func (g *Guest) PeakMemory() uint64 { return g.peak }

// usable returns how much of a linear memory of some size lies above the null guard.
func (g *Guest) usable(size int) int { return max(size-g.module.layout.NullGuard, 0) }

// used is the rank's linear memory and what the host holds for it.
func (g *Guest) used() uint64 {
	held := g.usable(len(g.memory.Bytes())) + g.process.Held() + g.rank.Held()
	held += (len(g.live) - 1) * instanceBytes
	g.machineStacks -= g.machineStack
	g.machineStack = 0
	for _, e := range g.entries {
		g.machineStack += nativeStack(e.function)
	}
	g.machineStacks += g.machineStack
	held += g.machineStacks
	return uint64(held)
}

// Need ends the rank unless there is room for so many more bytes. It does not just refuse them: few programs
// check malloc, and the verdict says more than the crash that would follow.
func (g *Guest) Need(bytes int) {
	g.peak = max(g.peak, g.checkLimit(bytes))
	g.tellWatch(bytes)
}

// checkLimit returns what the rank would use with so many more bytes.
func (g *Guest) checkLimit(more int) uint64 {
	used := g.used() + uint64(more)
	if limit := g.limits.Memory; limit > 0 && used > limit && !g.flushing {
		panic(&exceeded{job.Memory,
			fmt.Sprintf("needed %s, more than its limit of %s of memory (--memory)", job.Size(used), job.Size(limit))})
	}
	return used
}

func (g *Guest) tellWatch(more int) {
	if !g.grew(more) {
		panic(sched.ErrStopped)
	}
}

// allocator gives wazero the guest's reserved memory, for one thread's instance.
type allocator struct {
	g  *Guest
	in *instance
}

func (a allocator) Allocate(_, _ uint64) experimental.LinearMemory { return a }

func (a allocator) Reallocate(size uint64) []byte {
	g, own := a.g, size
	if g.checked != nil {
		own -= min(size, rewrite.ShadowAt)
	}
	isByGuest := a.in.isInGuest
	if isByGuest {
		a.in.leaveGuest()
		defer a.in.resume()
	}
	if own > uint64(len(g.memory.Bytes())) && !g.grow(own) {
		return nil
	}
	a.in.memorySize = int(own)
	if isByGuest {
		g.awaitGrowth()
	}
	return g.memory.Whole()[:size:size]
}

// grow sets the size of the rank's own memory, and reports whether there was room.
func (g *Guest) grow(size uint64) bool {
	more := g.usable(int(size)) - g.usable(len(g.memory.Bytes()))
	used := g.checkLimit(more)
	if g.memory.Reallocate(size) != nil {
		g.peak = max(g.peak, used)
		g.tellWatch(more)
		return true
	}
	if g.wasm == nil {
		panic(&exceeded{job.Memory, fmt.Sprintf("needs %s of memory to start, more than there is room for", job.Size(size))})
	}
	return false
}

// Free does nothing: other ranks may copy from the memory until the whole node has stopped.
func (allocator) Free() {}
