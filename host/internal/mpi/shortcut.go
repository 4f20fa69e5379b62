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
	if mem := r.memory.Bytes(); p == 0 || r.seen != nil || r.delay != nil || int(p)+shortcutSize > len(mem) {
		return false
	}
	s.bytes, s.slots = r.memory.Bytes()[p:][:shortcutSize], new([shortcutTargets]listing)
	for i := range datatype.PredefinedHandles {
		if t := datatype.Predefined(int32(abi.DatatypeNull + i)); t != nil && t.Size() == t.Extent() {
			s.bytes[typesOffset+i] = byte(t.Size() | integerType*toInt(window.GuestAtomic(t)))
		}
	}
	return true
}

func (s *shortcut) list(r *Rank, w *win, target int, atomics bool) {
	base, mapped := w.address(target)
	if !mapped || w.Mirrored() || !s.available(r) {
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
	shape := w.Shape(target)
	for field, value := range [...]uint32{uint32(w.handle), uint32(target), uint32(base), uint32(shape.Size), uint32(shape.Unit), allows} {
		le.PutUint32(s.bytes[int(i)*targetSize+4*field:], value)
	}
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
	w.listed = w.listed[:0]
}
