package mpi

import (
	"math"

	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/memory"
)

// specialPointers is the addresses that count as null, or as one of the standard's special pointers, in any guest.
const specialPointers = 16

// guestLayout is the widths of a rank's module, in the form in which every call reads them.
type guestLayout struct {
	pointerSize     int
	unusedBits      uint       // at the top of a pointer-sized argument, where wazero leaves any value
	lowest          memory.Ptr // address that is not null
	predefinedTypes *datatype.Set
}

func newGuestLayout(l abi.Layout) guestLayout {
	return guestLayout{
		pointerSize:     l.PointerSize,
		unusedBits:      uint(64 - 8*l.PointerSize),
		lowest:          memory.Ptr(max(l.NullGuard, specialPointers)),
		predefinedTypes: datatype.SetFor(l),
	}
}

// is32Bit reports whether the guest's address arithmetic wraps around at 4 GiB.
func (l *guestLayout) is32Bit() bool { return l.pointerSize == 4 }

// ptr, aint and handle decode an argument. Masking a shift's count spares Go a test for one of 64 or more.

func (l *guestLayout) ptr(value uint64) memory.Ptr {
	return memory.Ptr(value & (math.MaxUint64 >> (l.unusedBits & 63)))
}

func (l *guestLayout) aint(value uint64) int {
	return int(value<<(l.unusedBits&63)) >> (l.unusedBits & 63)
}

func (l *guestLayout) handle(value uint64) handle { return toHandle(l.aint(value)) }

// predefined returns the predefined datatype with a handle, or nil.
func (l *guestLayout) predefined(h handle) *datatype.Type { return l.predefinedTypes.Lookup(int32(h)) }

// holds reports whether size bytes at p are memory that the guest can use.
func (r *Rank) holds(p memory.Ptr, size int) bool { return p >= r.lowest && r.memory.Holds(p, size) }
