package mpi

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/window"
)

// The layout of the list that guest-sdk/c/shortcut.c reads. The host never reads it back.
const (
	shortcutTargets = 256
	targetSize      = 32
	typesOffset     = shortcutTargets * targetSize
	memoryOffset    = typesOffset + datatype.PredefinedHandles
	shortcutSize    = memoryOffset + 4

	allowsTransfers = 1
	allowsPassive   = 2
	allowsAtomics   = 4
	integerType     = 0x40
)

// shortcut tells a guest which mapped targets it may access by itself. A target is listed once an access to it
// has passed every check, and until the epoch ends.
type shortcut struct {
	asked bool
	bytes []byte // nil if the guest has no list
	inUse int
	slots *[shortcutTargets]listing
}

type listing struct {
	win    *win
	allows uint32
	target int32
}

func (s *shortcut) available(r *Rank) bool {
	if s.asked {
		return s.bytes != nil
	}
	s.asked = true
	p := r.guest.Shortcut()
	if mem := r.memory.Bytes(); p == 0 || r.seen != nil || r.delay != nil || r.made != nil || int(p)+shortcutSize > len(mem) {
		return false
	}
	s.bytes, s.slots = r.memory.Bytes()[p:][:shortcutSize], new([shortcutTargets]listing)
	for i, size := range plainSizes {
		if size > 0 && window.GuestAtomic(datatype.Predefined(int32(abi.DatatypeNull+i))) {
			size |= integerType
		}
		s.bytes[typesOffset+i] = size
	}
	return true
}

// list enters a target of this node. One that is not mapped has no bytes there, so only its flushes are the guest's.
func (s *shortcut) list(r *Rank, w *win, target int, atomics bool) {
	if !w.IsLocal(target) || len(r.mirrors) > 0 || !s.available(r) {
		return
	}
	i := (uint32(w.handle)*61 + uint32(target)) % shortcutTargets
	slot := &s.slots[i]
	allows := uint32(allowsTransfers | allowsPassive*toInt(w.Passive()))
	if slot.win == w && slot.target == int32(target) {
		allows |= slot.allows
	}
	if atomics {
		w.GrantAtomics(target)
		allows |= allowsAtomics
	}
	if !slices.Contains(w.listed, int(i)) {
		w.listed = append(w.listed, int(i))
		s.inUse++
	}
	*slot = listing{w, allows, int32(target)}
	base, _ := w.address(target)
	shape, entry := w.Shape(target), (*[targetSize]byte)(s.bytes[i*targetSize:])
	le.PutUint32(entry[0:], uint32(w.handle))
	le.PutUint32(entry[4:], uint32(target))
	le.PutUint32(entry[8:], uint32(base))
	le.PutUint32(entry[12:], uint32(shape.Size*toInt(w.segment != nil)))
	le.PutUint32(entry[16:], uint32(shape.Unit))
	le.PutUint32(entry[20:], allows)
	le.PutUint32(s.bytes[memoryOffset:], uint32(len(r.memory.Bytes())))
}

// forget takes a window's targets off the list.
func (s *shortcut) forget(w *win) {
	for _, i := range w.listed {
		if s.slots[i].win == w {
			s.slots[i] = listing{}
			clear(s.bytes[i*targetSize:][:targetSize])
		}
	}
	s.inUse -= len(w.listed)
	w.listed, w.transfers = w.listed[:0], 0
}
