package binding

import (
	"math"

	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
)

// specialPointers is the addresses that count as null, or as one of the standard's special pointers, in any guest.
const specialPointers = 16

// guestView is what calls need of a rank's module: its memory, and its widths in the form in which they read them.
type guestView struct {
	guest           Guest
	memory          *memory.Linear // nil until the first call
	pointerSize     int
	pointerMask     uint64     // wazero leaves any value in the upper half of an i32
	lowest          memory.Ptr // address that is not null
	predefinedTypes *datatype.Set
}

func newGuestView(g Guest) guestView {
	l := g.Layout()
	return guestView{
		guest:           g,
		pointerSize:     l.PointerSize,
		pointerMask:     math.MaxUint64 >> (64 - 8*l.PointerSize),
		lowest:          memory.Ptr(max(l.NullGuard, specialPointers)),
		predefinedTypes: datatype.SetFor(l),
	}
}

// place returns the file and line of the current call.
func (v *guestView) place() string { return v.guest.Place(v.guest.Site()) }

// is32Bit reports whether the guest's address arithmetic wraps around at 4 GiB.
func (v *guestView) is32Bit() bool { return v.pointerSize == 4 }

// ptr, aint and handle decode an argument that is as wide as a pointer.

func (v *guestView) ptr(value uint64) memory.Ptr { return memory.Ptr(value & v.pointerMask) }

func (v *guestView) aint(value uint64) int {
	if v.is32Bit() {
		return int(int32(value))
	}
	return int(value)
}

func (v *guestView) handle(value uint64) handle {
	if value&v.pointerMask > math.MaxUint32 {
		return wildHandle
	}
	return handle(value)
}

// predefined returns the predefined datatype with a handle, or nil.
func (v *guestView) predefined(h handle) *datatype.Type { return v.predefinedTypes.Lookup(int32(h)) }

// holds reports whether size bytes at p are memory that the guest can use.
func (v *guestView) holds(p memory.Ptr, size int) bool {
	return p >= v.lowest && v.memory.Holds(p, size)
}

// owns reports whether a buffer is in use, and lies in the guest's memory.
func (v *guestView) owns(b *datatype.Buffer) bool {
	return b.Type != nil && len(b.Mem) > 0 && &b.Mem[0] == &v.memory.Bytes()[0]
}
