package binding

import (
	"math"
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/rma"
)

// The layout of the list that guest-sdk/c/shortcut.c reads. It is the same in a 32-bit guest.
const (
	shortcutTargets = 256
	targetSize      = 32
	allowsOffset    = 20 // in a target
	usedOffset      = 24 // the one part that the guest writes
	typesOffset     = shortcutTargets * targetSize
	memoryOffset    = typesOffset + datatype.PredefinedHandles
	shortcutSize    = memoryOffset + 4

	allowsTransfers = 1
	allowsPassive   = 2
	allowsAtomics   = 4
	integerType     = 0x40
)

// shortcut tells a guest which mapped targets it may access by itself. A target is listed once an access to it
// has passed every check, and until the epoch ends. Between fences it stays, since programs fence in a loop.
type shortcut struct {
	asked bool
	bytes []byte // nil if the guest has no list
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
	if r.isHooked() || !r.holds(p, shortcutSize) {
		return false
	}
	s.bytes, s.slots = r.memory.Bytes()[p:][:shortcutSize], new([shortcutTargets]listing)
	for i, size := range r.predefinedTypes.PlainSizes {
		if size > 0 && rma.GuestAtomic(r.predefined(handle(abi.DatatypeNull+i))) {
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
	}
	s.remove(int(i))
	*slot = listing{w, allows, int32(target)}
	base, _ := w.address(target)
	shape, entry := w.Shape(target), s.entry(int(i))
	le.PutUint32(entry[0:], uint32(w.handle))
	le.PutUint32(entry[4:], uint32(target))
	le.PutUint32(entry[8:], uint32(base))
	le.PutUint32(entry[12:], uint32(shape.Size*toInt(w.segment != nil)))
	le.PutUint32(entry[16:], uint32(min(shape.Unit, math.MaxUint32))) // no window reaches a larger one
	le.PutUint32(entry[allowsOffset:], allows)
	le.PutUint32(s.bytes[memoryOffset:], uint32(len(r.memory.Bytes())))
}

// forget takes a window's targets off the list.
func (s *shortcut) forget(w *win) {
	for _, i := range w.listed {
		if s.slots[i].win == w {
			s.remove(i)
		}
	}
	w.listed, w.transfers = w.listed[:0], 0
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
	s.slots[i], *entry = listing{}, [targetSize]byte{}
}

// fenced carries a window's targets over a fence. They allow nothing unless an epoch may follow.
func (s *shortcut) fenced(w *win, open bool) {
	for _, i := range w.listed {
		if slot := &s.slots[i]; slot.win == w {
			entry := s.entry(i)
			le.PutUint32(entry[allowsOffset:], slot.allows*uint32(toInt(open)))
			entry[usedOffset] = 0
		}
	}
}
