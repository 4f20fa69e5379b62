package binding

import (
	"math"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
)

// specialPointers is the addresses that count as null, or as one of the standard's special pointers, in any guest.
const specialPointers = 16

// guestLayout is the widths of a rank's module, in the form in which every call reads them.
type guestLayout struct {
	pointerSize     int
	pointerMask     uint64     // wazero leaves any value in the upper half of an i32
	lowest          memory.Ptr // address that is not null
	predefinedTypes *datatype.Set
}

func newGuestLayout(l abi.Layout) guestLayout {
	return guestLayout{
		pointerSize:     l.PointerSize,
		pointerMask:     math.MaxUint64 >> (64 - 8*l.PointerSize),
		lowest:          memory.Ptr(max(l.NullGuard, specialPointers)),
		predefinedTypes: datatype.SetFor(l),
	}
}

// is32Bit reports whether the guest's address arithmetic wraps around at 4 GiB.
func (l *guestLayout) is32Bit() bool { return l.pointerSize == 4 }

// ptr, aint and handle decode an argument that is as wide as a pointer.

func (l *guestLayout) ptr(value uint64) memory.Ptr { return memory.Ptr(value & l.pointerMask) }

func (l *guestLayout) aint(value uint64) int {
	if l.is32Bit() {
		return int(int32(value))
	}
	return int(value)
}

func (l *guestLayout) handle(value uint64) handle {
	if value&l.pointerMask > math.MaxUint32 {
		return wildHandle
	}
	return handle(value)
}

// predefined returns the predefined datatype with a handle, or nil.
func (l *guestLayout) predefined(h handle) *datatype.Type { return l.predefinedTypes.Lookup(int32(h)) }

// holds reports whether size bytes at p are memory that the guest can use.
func (r *Rank) holds(p memory.Ptr, size int) bool { return p >= r.lowest && r.memory.Holds(p, size) }
