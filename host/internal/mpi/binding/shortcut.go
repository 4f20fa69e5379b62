package binding

import (
	"math"
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/rma"
)

// The layout of the list that guest-sdk/c/shortcut.c reads. A 32-bit guest's ends before quietOffset.
const (
	shortcutTargets = 256
	targetSize      = 32
	allowsOffset    = 20 // in a target
	usedOffset      = 24 // the one part that the guest writes
	typesOffset     = shortcutTargets * targetSize
	memoryOffset    = typesOffset + datatype.PredefinedHandles
	quietOffset     = memoryOffset + 4
	commsOffset     = quietOffset + 4
	shortcutComms   = 16
	commSize        = 16
	shortcutSize    = commsOffset + shortcutComms*commSize

	allowsTransfers = 1
	allowsPassive   = 2
)

// atomicClasses gives each class of number its flag in a target, and its mark in a type's entry.
var atomicClasses = [...]struct {
	allows uint32
	mark   uint8
}{rma.Integers: {4, 0x40}, rma.Reals: {8, 0x80}}

// shortcut tells a guest which mapped targets it may access by itself. A target is listed once an access to it
// has passed every check, and until the epoch ends. Between fences it stays, since programs fence in a loop.
type shortcut struct {
	asked bool
	bytes []byte                    // nil if the guest has no list
	slots *[shortcutTargets]listing // nil until a target is listed

	queries int // that the host has answered, up to queriesBeforeListing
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
	if r.isHooked() {
		return false
	}
	size := shortcutSize
	if r.is32Bit() {
		size = quietOffset
	}
	p := r.guest.Shortcut()
	if !r.holds(p, size) || p%4 != 0 {
		return false
	}
	s.bytes = r.memory.Bytes()[p:][:size]
	s.noteMemorySize(r)
	for i, size := range r.predefinedTypes.PlainSizes {
		if size > 0 {
			size |= atomicClasses[rma.AtomicClassOf(r.predefined(handle(abi.DatatypeNull+i)))].mark
		}
		s.bytes[typesOffset+i] = size
	}
	return true
}

func (s *shortcut) noteMemorySize(r *Rank) {
	le.PutUint32(s.bytes[memoryOffset:], uint32(len(r.memory.Bytes())))
}

// list enters a target of this node. One that is not mapped has no bytes there, so only its flushes are the guest's.
// class is that of the number on which the rank has just done an atomic operation, if it has.
func (s *shortcut) list(r *Rank, w *win, target int, class rma.AtomicClass) {
	if !w.IsLocal(target) || len(r.mirrors) > 0 || !s.available(r) {
		return
	}
	if s.slots == nil {
		s.slots = new([shortcutTargets]listing)
		r.guest.RetireOutbox()
	}
	i := int((uint32(w.handle)*61 + uint32(target)) % shortcutTargets)
	slot := &s.slots[i]
	if slot.win != w || slot.target != int32(target) {
		s.remove(i)
		*slot = listing{win: w, allows: allowsTransfers, target: int32(target)}
		if !slices.Contains(w.listed, i) {
			w.listed = append(w.listed, i)
		}
	}
	if w.Passive() {
		slot.allows |= allowsPassive
	}
	slot.revoke(false)
	if flag := atomicClasses[class].allows; slot.allows&flag != flag && w.GrantAtomics(target, class) {
		slot.allows |= flag
	}
	base, _ := w.address(target)
	shape := w.Shape(target)
	if w.segment == nil {
		shape.Size = 0
	}
	entry := s.entry(i)
	le.PutUint32(entry[0:], uint32(w.handle))
	le.PutUint32(entry[4:], uint32(target))
	le.PutUint32(entry[8:], uint32(base))
	le.PutUint32(entry[12:], uint32(shape.Size))
	le.PutUint32(entry[16:], uint32(min(shape.Unit, math.MaxUint32))) // no window reaches a larger one
	le.PutUint32(entry[allowsOffset:], slot.allows)
	s.noteMemorySize(r)
}

// revoke gives up the listing's grants: all, or else those that hold up long accumulates.
func (l *listing) revoke(all bool) {
	for class := rma.Integers; class <= rma.Reals; class++ {
		flag := atomicClasses[class].allows
		if l.allows&flag != 0 && (all || l.win.HasBulk(int(l.target), class)) {
			l.win.RevokeAtomics(int(l.target), class)
			l.allows &^= flag
		}
	}
}

// forget takes a window's targets off the list.
func (s *shortcut) forget(w *win) {
	for _, i := range w.listed {
		if s.slots[i].win == w {
			s.remove(i)
		}
	}
	w.listed = w.listed[:0]
	w.transfers = 0
}

// CloseShortcut makes the rank's next call of any kind reach the host, which then lists its target again.
func (r *Rank) CloseShortcut() {
	if r.shortcut.slots == nil {
		return
	}
	for i := range r.shortcut.slots {
		if w := r.shortcut.slots[i].win; w != nil {
			r.shortcut.forget(w)
		}
	}
}

func (s *shortcut) entry(i int) *[targetSize]byte { return (*[targetSize]byte)(s.bytes[i*targetSize:]) }

// remove empties a slot. If the guest has used it since a fence, then that fence has opened an epoch.
func (s *shortcut) remove(i int) {
	entry := s.entry(i)
	if w := s.slots[i].win; w != nil && entry[usedOffset] != 0 {
		w.Accessed()
	}
	s.slots[i].revoke(true)
	s.slots[i] = listing{}
	*entry = [targetSize]byte{}
}

// fenced carries a window's targets over a fence. They allow nothing unless an epoch may follow.
func (s *shortcut) fenced(w *win, open bool) {
	for _, i := range w.listed {
		if slot := &s.slots[i]; slot.win == w {
			entry := s.entry(i)
			allows := slot.allows
			if !open {
				allows = 0
			}
			le.PutUint32(entry[allowsOffset:], allows)
			entry[usedOffset] = 0
		}
	}
}
