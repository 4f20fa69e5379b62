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
	for _, e := range g.entries {
		held += nativeStack(e.function)
	}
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

// allocator gives wazero the guest's reserved memory.
type allocator struct{ *Guest }

func (a allocator) Allocate(_, _ uint64) experimental.LinearMemory { return a }

func (a allocator) Reallocate(size uint64) []byte {
	if a.checked == nil {
		return a.resize(size)
	}
	if size < rewrite.ShadowAt || a.resize(size-rewrite.ShadowAt) == nil {
		return nil
	}
	return a.memory.Whole()[:size:size]
}

// resize sets the size of the rank's own memory.
func (a allocator) resize(size uint64) []byte {
	more := a.usable(int(size)) - a.usable(len(a.memory.Bytes()))
	used := a.checkLimit(more)
	grown := a.memory.Reallocate(size)
	switch {
	case grown != nil:
		a.peak = max(a.peak, used)
		a.tellWatch(more)
	case a.instance == nil && size > 0:
		panic(&exceeded{job.Memory, fmt.Sprintf("needs %s of memory to start, more than there is room for", job.Size(size))})
	}
	return grown
}

// Free does nothing: other ranks may copy from the memory until the whole node has stopped.
func (allocator) Free() {}
