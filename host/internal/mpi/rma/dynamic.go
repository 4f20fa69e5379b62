package rma

import (
	"slices"
	"sort"
	"sync"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
)

// regions is the memory that a rank has attached to a dynamic window. Displacements are its addresses.
type regions struct {
	mu     sync.RWMutex
	memory []byte
	list   []region    // ascending
	empty  map[int]int // how many regions of no bytes each address has. They expose nothing, but may be detached.
}

type region struct{ lo, hi int }

// after returns the position of the first region that starts above addr.
func (r *regions) after(addr int) int {
	return sort.Search(len(r.list), func(i int) bool { return r.list[i].lo > addr })
}

// covers reports whether every byte from lo up to hi is attached. The caller holds the lock.
func (r *regions) covers(lo, hi int) bool {
	for i := r.after(lo) - 1; i >= 0 && i < len(r.list) && r.list[i].lo <= lo; i++ {
		if lo = max(lo, r.list[i].hi); lo >= hi {
			return true
		}
	}
	return false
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
	i := r.after(addr)
	if i > 0 && r.list[i-1].hi > addr || i < len(r.list) && r.list[i].lo < addr+size {
		return mpierr.New(abi.ErrRmaAttach, "the %d bytes at %#x overlap memory that is already attached", size, addr)
	}
	r.memory, r.list = memory, slices.Insert(r.list, i, region{addr, addr + size})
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
	i := r.after(addr) - 1
	if i < 0 || r.list[i].lo != addr {
		return false, mpierr.New(abi.ErrRmaRange, "no memory is attached at %#x", uint(addr))
	}
	r.list = slices.Delete(r.list, i, i+1)
	return true, nil
}

func notAttached(target, lo, hi int) error {
	return mpierr.New(abi.ErrRmaRange, "target %d has not attached all of the bytes from %#x to %#x", target, uint(lo), uint(hi-1))
}
