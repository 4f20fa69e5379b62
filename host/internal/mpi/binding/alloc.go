package binding

import (
	"strconv"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/info"
)

// tooLarge stands for any size that no memory holds, so that sums of sizes cannot overflow.
const tooLarge = memory.MaxSize + 1

// tryAllocate takes memory from the guest's allocator, whose answer it does not trust.
func (r *Rank) tryAllocate(size, align int) (memory.Ptr, bool) {
	if size < 0 || size > memory.MaxSize {
		return 0, false
	}
	p, ok := r.guest.Alloc(max(size, 1), align)
	return p, ok && r.holds(p, size) && int(p)%align == 0
}

func (r *Rank) allocate(size, align int) memory.Ptr {
	p, ok := r.tryAllocate(size, align)
	if !ok {
		r.noMemory(size)
	}
	return p
}

// guardBytes is how much room a block needs after it, so that an access just past its end can be seen.
func (r *Rank) guardBytes() int {
	const guard = 64
	if !r.node.spec.Check {
		return 0
	}
	return guard
}

// allocateGuarded is tryAllocate for memory that the user gets, after which the checker wants some spare bytes.
func (r *Rank) allocateGuarded(size, align int) (memory.Ptr, bool) {
	return r.tryAllocate(min(size, tooLarge)+r.guardBytes(), align)
}

func (r *Rank) noMemory(size int) {
	r.fail(abi.ErrNoMem, "there is no room for %d more bytes in this rank's memory", size)
}

func (r *Rank) checkSize(size int) {
	switch {
	case size >= 0:
	case r.is32Bit():
		r.fail(abi.ErrSize, "the size is %d; an MPI_Aint holds less than 2 GiB", size)
	default:
		r.fail(abi.ErrSize, "the size is %d", size)
	}
}

// alignment is what hints ask of allocated memory, within what a shared segment can give.
func alignment(hints *info.Info) int {
	text, _ := hints.Get("mpi_minimum_memory_alignment")
	if n, err := strconv.Atoi(text); err == nil && n > 16 && n&(n-1) == 0 {
		return min(n, memory.PageSize)
	}
	return 16
}

// block is memory from MPI_Alloc_mem.
type block struct {
	size int
	site job.Site
}

func (r *Rank) mpiAllocMem(size int, infoHandle handle, result out) {
	r.checkSize(size)
	p, ok := r.allocateGuarded(size, alignment(r.hints(infoHandle)))
	if !ok {
		r.noMemory(size)
	}
	if r.blocks == nil {
		r.blocks = map[memory.Ptr]block{}
	}
	r.blocks[p] = block{size, r.hook.callSite()}
	r.hook.allocated(regionAt(p, size))
	result.set(int(p))
}

func (r *Rank) mpiFreeMem(p memory.Ptr) {
	if b, ok := r.blocks[p]; ok {
		delete(r.blocks, p)
		r.hook.freed(regionAt(p, b.size))
		r.guest.Free(p)
	} else if p != 0 {
		r.fail(abi.ErrBase, "%#x does not come from MPI_Alloc_mem, or has been freed", p)
	}
}

// mapping is a shared segment in a rank's memory.
type mapping struct {
	at       memory.Ptr
	windows  int
	optional bool // only the short cut needs it
}

// maxOptional bounds the address space that a rank gives to the short cut.
const maxOptional = 512 << 20

// mapSegment maps a segment for one more window, and reports whether it could.
func (r *Rank) mapSegment(s *memory.Segment, optional bool) bool {
	if m := r.mappings[s]; m != nil {
		m.windows++
		return true
	}
	size := len(s.Bytes())
	if optional && r.mapped+size > r.optionalRoom() {
		return false
	}
	p, ok := r.tryAllocate(size, memory.PageSize)
	if !ok {
		return false
	}
	if r.memory.Map(p, s) != nil {
		r.guest.Free(p)
		return false
	}
	if r.mappings == nil {
		r.mappings = map[*memory.Segment]*mapping{}
	}
	r.mappings[s] = &mapping{at: p, windows: 1, optional: optional}
	if optional {
		r.mapped += size
	}
	return true
}

func (r *Rank) unmapSegment(s *memory.Segment) {
	m, size := r.mappings[s], len(s.Bytes())
	m.windows--
	if m.windows > 0 {
		return
	}
	delete(r.mappings, s)
	if m.optional {
		r.mapped -= size
	}
	// Pages that are still shared must not go back to the allocator.
	if r.memory.Unmap(m.at, size) == nil {
		r.guest.Free(m.at)
	}
}
