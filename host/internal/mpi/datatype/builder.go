package datatype

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// builder gathers the blocks of a new type. Every constructor reduces to it.
type builder struct {
	checked
	t      Type
	pieces []piece
	err    error
	// lastStart is where the data of the latest placement began.
	lastStart int
}

func newBuilder(name string) *builder { return &builder{t: Type{name: name, align: 1, depth: 1}} }

// place adds count blocks, stride bytes apart from disp on, of length instances of old.
func (b *builder) place(old *Type, disp, count, stride, length int) {
	switch {
	case count < 0:
		b.err = mpierr.New(abi.ErrCount, "the count %d is negative", count)
	case length < 0:
		b.err = mpierr.New(abi.ErrArg, "the block length %d is negative", length)
	}
	b.t.depth = max(b.t.depth, old.depth+1)
	if count <= 0 || length <= 0 {
		return
	}
	blockDown, blockUp := b.reach(count, stride)
	down, up := b.reach(length, old.Extent())
	down = b.add(disp, b.add(down, blockDown))
	up = b.add(disp, b.add(up, blockUp))
	b.inheritMarkers(old, down, up)
	if old.size == 0 {
		return
	}
	b.follow(old.trueLB+down, b.t.size > 0, b.lastStart, b.t.trueUB)
	b.follow(old.Extent(), length > 1, 0, old.TrueExtent())
	b.follow(stride, count > 1, 0, old.TrueExtent()+(length-1)*old.Extent())
	b.t.order = max(b.t.order, old.order)
	b.t.inBytes = b.t.inBytes || old.inBytes
	b.lastStart = old.trueLB + down
	b.addData(old, b.mul(count, length), down, up)

	p := repeat(old.plan[:], length, old.Extent())
	if count > 1 {
		p = repeat([]piece{p}, count, stride)
	}
	p.disp += disp
	b.pieces = appendPiece(b.pieces, p)
}

// follow lowers the type's order if data at next comes after other data from start to end.
func (b *builder) follow(next int, comesAfter bool, start, end int) {
	switch {
	case comesAfter && next < start:
		b.t.order = Unordered
	case comesAfter && next < end:
		b.t.order = max(b.t.order, Overlapping)
	}
}

// inheritMarkers takes the markers of instances of old placed from down to up.
func (b *builder) inheritMarkers(old *Type, down, up int) {
	t := &b.t
	if lb := b.add(old.lb, down); old.markedLB && (!t.markedLB || lb < t.lb) {
		t.lb = lb
		t.markedLB = true
	}
	if ub := b.add(old.ub, up); old.markedUB && (!t.markedUB || ub > t.ub) {
		t.ub = ub
		t.markedUB = true
	}
}

// addData accounts for n instances of old placed from down to up.
func (b *builder) addData(old *Type, n, down, up int) {
	t := &b.t
	lo, hi := b.add(old.trueLB, down), b.add(old.trueUB, up)
	if t.size == 0 {
		t.trueLB = lo
		t.trueUB = hi
		t.element = old.element
	}
	t.trueLB = min(t.trueLB, lo)
	t.trueUB = max(t.trueUB, hi)
	if t.element != old.element {
		t.element = nil
	}
	t.align = max(t.align, old.align)
	t.size = b.add(t.size, b.mul(n, old.size))
	t.externalSize = b.add(t.externalSize, b.mul(n, old.externalSize))
	t.elements += n * old.elements
	t.members = appendMember(t.members, old, n)
}

// resize replaces the markers.
func (b *builder) resize(lb, extent int) {
	b.t.ub = b.add(lb, extent)
	b.t.lb = lb
	b.t.markedLB = true
	b.t.markedUB = true
}

// settleBounds derives the bounds that no marker has set.
func (b *builder) settleBounds() {
	t := &b.t
	lo, hi := t.trueLB, t.trueUB
	// A lone marker is an entry of no size, so it also counts towards the other bound.
	switch {
	case t.markedLB && (t.size == 0 || t.lb > hi):
		hi = t.lb
	case t.markedUB && (t.size == 0 || t.ub < lo):
		lo = t.ub
	}
	if !t.markedLB {
		t.lb = lo
	}
	if !t.markedUB {
		t.ub = b.add(hi, (t.lb-hi)&(t.align-1))
	}
	b.sub(t.ub, t.lb)
	b.sub(t.trueUB, t.trueLB)
}

func (b *builder) finish() (*Type, error) {
	b.settleBounds()
	t := b.t
	switch {
	case b.err != nil:
		return nil, b.err
	case b.overflow:
		return nil, mpierr.New(abi.ErrValueTooLarge, "the datatype's size or extent does not fit in 64 bits")
	case t.depth > MaxDepth:
		return nil, mpierr.New(abi.ErrType, "the datatype nests more than %d constructors", MaxDepth)
	case len(b.pieces) == 1:
		t.plan[0] = b.pieces[0]
	case len(b.pieces) > 1:
		t.plan[0] = piece{count: 1, size: t.size, parts: slices.Clone(b.pieces)}
	}
	return &t, nil
}
