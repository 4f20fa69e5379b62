package engine

import (
	"fmt"
	"reflect"

	"github.com/tetratelabs/wazero/experimental"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// usage is what a guest knows of its memory.
type usage struct {
	peak       uint64
	allocating bool // inside Alloc
	refused    bool // the latest Alloc ran into the limit
}

// PeakMemory returns the most memory that the rank has been seen to use.
func (g *Guest) PeakMemory() uint64 { return g.peak }

// used is the rank's linear memory and what the host holds for it.
func (g *Guest) used() uint64 {
	held := len(g.memory.Bytes()) + g.process.Held()
	for _, e := range g.entries {
		held += nativeStack(e)
	}
	return uint64(held)
}

// nativeStack returns the size of the machine stack that wazero has grown for an entry. wazero neither tells it
// nor lets it be limited below 50 MB.
func nativeStack(e *entry) int {
	if e.function == nil {
		return 0
	}
	if stack := reflect.Indirect(reflect.ValueOf(e.function)).FieldByName("stack"); stack.Kind() == reflect.Slice {
		return stack.Len()
	}
	return 0
}

func (g *Guest) measure() uint64 {
	used := g.used()
	g.peak = max(g.peak, used)
	return used
}

func (g *Guest) checkMemory() {
	if used := g.measure(); g.overLimit(used) {
		panic(g.memoryExceeded())
	}
	if !g.grew(0) {
		panic(sched.ErrStopped)
	}
}

func (g *Guest) overLimit(size uint64) bool { return g.limits.Memory > 0 && size > g.limits.Memory }

func (g *Guest) memoryExceeded() *exceeded {
	return &exceeded{job.Memory, fmt.Sprintf("needed more than its limit of %s of memory (--memory)", job.Size(g.limits.Memory))}
}

// allocator gives wazero the guest's reserved memory.
type allocator struct{ *Guest }

func (a allocator) Allocate(_, _ uint64) experimental.LinearMemory { return a }

// Reallocate ends a rank that grows past its limit: few programs check malloc, and the verdict says more than
// the crash that would follow. Only MPI's own allocations may fail, since it can sometimes do without them.
func (a allocator) Reallocate(size uint64) []byte {
	before := uint64(len(a.memory.Bytes()))
	used := a.used() + size - before
	if a.overLimit(used) {
		if a.allocating {
			a.refused = true
			return nil
		}
		panic(a.memoryExceeded())
	}
	grown := a.memory.Reallocate(size)
	switch {
	case grown != nil:
		a.peak = max(a.peak, used)
		if !a.grew(int(size - before)) {
			panic(sched.ErrStopped)
		}
	case a.instance == nil:
		panic(&exceeded{job.Memory, fmt.Sprintf("needs %s of memory to start, more than there is room for", job.Size(size))})
	}
	return grown
}

// Free does nothing: other ranks may copy from the memory until the whole node has stopped.
func (allocator) Free() {}
