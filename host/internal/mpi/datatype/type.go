// Package datatype describes where a message's bytes lie in memory.
//
// A Type is immutable and safe to share between ranks. Its constructor compiles
// it once into a copy plan whose size follows the description, not the number of
// elements, and a Buffer moves any part of the packed stream through that plan.
// Handles, names, attributes and the committed state belong to the caller.
//
// Sizes are those of a guest. Bounds follow the standard's definition
// over the type map: markers are inherited, and without an upper marker the
// extent is rounded up to the strictest alignment among the elements.
package datatype

import "unsafe"

// MaxDepth is how deeply constructors may nest. It bounds the host's recursion.
const MaxDepth = 4096

// Type is a predefined or derived MPI datatype.
type Type struct {
	size   int
	lb, ub int
	// trueLB and trueUB enclose the data. Both are 0 in an empty type.
	trueLB, trueUB int
	// plan is an array so that it can be the parts of a piece without allocation.
	plan    [1]piece
	element *Type

	// markedLB and markedUB say that the bound is explicit, and so is inherited.
	markedLB, markedUB bool
	align              int
	depth              int
	order              Order
	inBytes            bool // it, or a type that it is made of, has displacements in bytes

	// members is the type signature. It is nil in a basic type.
	members      []member
	elements     int
	externalSize int

	class      Class
	handle, id int32
	name       string
}

// Handle returns the standard ABI's handle of a predefined type, and 0 for a derived one.
func (t *Type) Handle() int32 { return t.handle }

// ID tells predefined types apart, on every node. It is the handle, except in the 32-bit forms of MPI_LONG and its kin.
func (t *Type) ID() int32 { return t.id }

// String names the type in a message: "MPI_INT", or "a vector of MPI_INT".
func (t *Type) String() string {
	switch {
	case t.handle != 0:
		return t.name
	case t.element != nil:
		return t.name + " of " + t.element.name
	case t.size == 0:
		return t.name + " of nothing"
	}
	return t.name + " of mixed types"
}

// Size returns the number of data bytes in one instance.
func (t *Type) Size() int { return t.size }

// LB returns the lower bound.
func (t *Type) LB() int { return t.lb }

// Extent returns the distance from one instance to the next. It may be negative.
func (t *Type) Extent() int { return t.ub - t.lb }

// TrueLB returns the displacement of the lowest data byte.
func (t *Type) TrueLB() int { return t.trueLB }

// TrueExtent returns the distance from the lowest data byte to just past the highest.
func (t *Type) TrueExtent() int { return t.trueUB - t.trueLB }

// Element returns the one predefined type that t is made of, a pair such as
// MPI_DOUBLE_INT counting as one. It is nil if t is mixed or empty.
func (t *Type) Element() *Type { return t.element }

// Class says what the values of a predefined type are.
func (t *Type) Class() Class { return t.class }

// Order says how the blocks of a type follow each other in memory.
type Order uint8

// The orders, best first.
const (
	Ascending   Order = iota // each block starts at or after the end of the one before
	Overlapping              // no block starts before the one before
	Unordered
)

// Order returns the order of the blocks within one instance.
func (t *Type) Order() Order { return t.order }

// IsRegular reports whether the type is meant for one array. With displacements in bytes it could span several variables.
func (t *Type) IsRegular() bool { return !t.inBytes }

// Span returns the range of bytes that count instances touch, relative to the
// buffer's address. ok is false if count is negative, or if the range or the
// packed size does not fit in 64 bits.
func (t *Type) Span(count int) (lo, hi int, ok bool) {
	if count <= 0 || t.size == 0 {
		return 0, 0, count >= 0
	}
	if count == 1 {
		return t.trueLB, t.trueUB, true
	}
	var c checked
	c.mul(count, t.size)
	down, up := c.reach(count, t.Extent())
	lo, hi = c.add(t.trueLB, down), c.add(t.trueUB, up)
	c.sub(hi, lo)
	return lo, hi, !c.overflow
}

// Bounds is Span for instances at an address, which may be any number.
func (t *Type) Bounds(addr, count int) (lo, hi int, ok bool) {
	var c checked
	lo, hi, ok = t.Span(count)
	lo, hi = c.add(addr, lo), c.add(addr, hi)
	return lo, hi, ok && !c.overflow
}

// Footprint returns about how many bytes the type's own description takes, without the types it is made of.
func (t *Type) Footprint() int {
	return cap(t.plan[0].parts)*int(unsafe.Sizeof(piece{})) + cap(t.members)*int(unsafe.Sizeof(member{}))
}
