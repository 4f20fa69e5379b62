package rma

import (
	"sync"

	"github.com/tidwall/btree"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
)

// regions is the memory that a rank has attached to a dynamic window. Displacements are its addresses.
type regions struct {
	mu     sync.RWMutex
	memory []byte
	ends   btree.Map[int, int] // of each region, by its start
	empty  map[int]int         // how many regions of no bytes each address has. They expose nothing, but may be detached.
}

// lastEnd returns the end of the last region that starts at or below addr, or 0.
func (r *regions) lastEnd(addr int) (end int) {
	r.ends.Descend(addr, func(_, hi int) bool {
		end = hi
		return false
	})
	return end
}

// covers reports whether every byte from lo up to hi is attached. The caller holds the lock.
func (r *regions) covers(lo, hi int) bool {
	for lo < hi {
		end := r.lastEnd(lo)
		if end <= lo {
			return false
		}
		lo = end
	}
	return true
}

func (r *regions) coversRun(run datatype.Run) bool {
	if lo, hi := run.Bounds(); r.covers(lo, hi) {
		return true
	}
	for i := range run.Count {
		if at := run.Addr + i*run.Stride; !r.covers(at, at+run.Len) {
			return false
		}
	}
	return true
}

func (h *Handle) regions() (*regions, error) {
	if r := h.targets[h.rank].local.dynamic; r != nil {
		return r, nil
	}
	return nil, mpierr.New(abi.ErrRmaFlavor, "the window was not made by MPI_Win_create_dynamic")
}

// Attach exposes size bytes at addr of the rank's memory, within which they lie.
func (h *Handle) Attach(memory []byte, addr, size int) error {
	r, err := h.regions()
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if size == 0 {
		if r.empty == nil {
			r.empty = map[int]int{}
		}
		r.empty[addr]++
		return nil
	}
	if r.lastEnd(addr+size-1) > addr {
		return mpierr.New(abi.ErrRmaAttach, "the %d bytes at %#x overlap memory that is already attached", size, addr)
	}
	r.memory = memory
	r.ends.Set(addr, addr+size)
	return nil
}

// Detach takes back a region that starts at addr, and reports whether it had any bytes. Empty ones go first.
func (h *Handle) Detach(addr int) (hadBytes bool, err error) {
	r, err := h.regions()
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.empty[addr] > 0 {
		r.empty[addr]--
		if r.empty[addr] == 0 {
			delete(r.empty, addr)
		}
		return false, nil
	}
	_, found := r.ends.Delete(addr)
	if !found {
		return false, mpierr.New(abi.ErrRmaRange, "no memory is attached at %#x", uint(addr))
	}
	return true, nil
}

func notAttached(target, lo, hi int) error {
	return mpierr.New(abi.ErrRmaRange, "target %d has not attached all of the bytes from %#x to %#x", target, uint(lo), uint(hi-1))
}
