package rma

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/sched"
)

// Owner makes accumulates into one rank's memory atomic, across all its windows, which may overlap.
//
// The host holds a lock and may then use vector code. A guest cannot be trusted with that lock, so it uses
// atomic instructions, on single numbers; while any guest may for a class of numbers, the host does so too for that class.
type Owner struct {
	mu      sched.Mutex
	grants  [atomicClasses]int // how many guests may use atomic instructions
	hasBulk atomic.Bool        // a long accumulate of reals has been seen
	element [8]byte
	packed  []byte
	old     []byte
}

// change is an atomic operation on packed elements.
type change struct {
	element *datatype.Type
	kernel  reduce.Func // nil in a swap
	data    []byte      // nil if the target stays as it is
	compare []byte
	result  []byte // optional
}

// AtomicClass is a kind of number that guests may change with atomic instructions.
type AtomicClass int

// The classes. Each has the sizes 4 and 8.
const (
	NotAtomic AtomicClass = iota
	Integers
	Reals
	atomicClasses
)

// bulkBytes is the size from which an accumulate loses much by going one element at a time.
const bulkBytes = 256

// AtomicClassOf returns the class of a type.
func AtomicClassOf(t *datatype.Type) AtomicClass {
	switch class := t.Class(); {
	case t.Size() != 4 && t.Size() != 8:
		return NotAtomic
	case class == datatype.Signed || class == datatype.Unsigned:
		return Integers
	case class == datatype.Real:
		return Reals
	}
	return NotAtomic
}

// GrantAtomics lets a guest use atomic instructions on a mapped target until RevokeAtomics, and reports whether it did.
// It refuses where that would slow down long accumulates of reals.
func (w *Window) GrantAtomics(target int, class AtomicClass) bool {
	if w.HasBulk(target, class) {
		return false
	}
	o := w.targets[target].local.owner
	o.mu.Lock()
	defer o.mu.Unlock()
	o.grants[class]++
	return true
}

// RevokeAtomics ends a grant.
func (w *Window) RevokeAtomics(target int, class AtomicClass) {
	o := w.targets[target].local.owner
	o.mu.Lock()
	defer o.mu.Unlock()
	o.grants[class]--
}

// HasBulk reports whether GrantAtomics would now refuse.
func (w *Window) HasBulk(target int, class AtomicClass) bool {
	return class == Reals && w.targets[target].local.owner.hasBulk.Load()
}

func (o *Owner) applyBlock(target []byte, c *change) {
	o.mu.Lock()
	o.apply(target, c, 0)
	o.mu.Unlock()
}

func (o *Owner) applyRuns(memory []byte, runs []datatype.Run, c *change) {
	o.mu.Lock()
	defer o.mu.Unlock()
	whole := true
	for _, run := range runs {
		whole = whole && run.Len%c.element.Size() == 0
	}
	if whole {
		eachBlock(memory, runs, func(block []byte, at int) { o.apply(block, c, at) })
		return
	}
	// The elements have gaps, as MPI_SHORT_INT has.
	o.packed = grown(o.packed, runBytes(runs))
	gather(o.packed, memory, runs)
	o.apply(o.packed, c, 0)
	if c.data != nil {
		scatter(memory, runs, o.packed)
	}
}

// apply changes target with the part of c that starts at byte at. The caller holds the lock.
func (o *Owner) apply(target []byte, c *change, at int) {
	size := c.element.Size()
	class := AtomicClassOf(c.element)
	if class == Reals && len(target) >= bulkBytes && !o.hasBulk.Load() {
		o.hasBulk.Store(true)
	}
	if o.grants[class] > 0 && uintptr(unsafe.Pointer(&target[0]))%uintptr(size) == 0 {
		for i := 0; i < len(target); i += size {
			o.applyAtomically(unsafe.Pointer(&target[i]), c, at+i)
		}
		return
	}
	switch {
	case c.data == nil:
		copy(c.result[at:], target)
	case c.result == nil:
		c.modify(target, at)
	default: // programs do fetch into the very variable that they add or compare
		o.old = append(o.old[:0], target...)
		c.modify(target, at)
		copy(c.result[at:], o.old)
	}
}

func (c *change) modify(target []byte, at int) {
	data := c.data[at:][:len(target)]
	if c.kernel != nil {
		c.kernel(target, data)
	} else if bytes.Equal(target, c.compare) {
		copy(target, data)
	}
}

func (o *Owner) applyAtomically(p unsafe.Pointer, c *change, at int) {
	size := c.element.Size()
	for {
		var old uint64
		if size == 8 {
			old = atomic.LoadUint64((*uint64)(p))
		} else {
			old = uint64(atomic.LoadUint32((*uint32)(p)))
		}
		binary.LittleEndian.PutUint64(o.element[:], old)
		if c.data != nil {
			c.modify(o.element[:size], at)
		}
		next := binary.LittleEndian.Uint64(o.element[:])
		if next == old || size == 8 && atomic.CompareAndSwapUint64((*uint64)(p), old, next) ||
			size == 4 && atomic.CompareAndSwapUint32((*uint32)(p), uint32(old), uint32(next)) {
			binary.LittleEndian.PutUint64(o.element[:], old)
			if c.result != nil {
				copy(c.result[at:], o.element[:size])
			}
			return
		}
	}
}
