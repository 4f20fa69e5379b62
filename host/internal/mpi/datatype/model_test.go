package datatype

import (
	"slices"

	"pgregory.net/rapid"

	"wrun/abi"
)

// entry is one line of a type map: a basic type or a marker, and its displacement.
type entry struct {
	t    *Type
	disp int
}

// typeMap is the standard's definition of a datatype, written out in full.
type typeMap []entry

var lowerMarker, upperMarker = Predefined(abi.TypeLb), Predefined(abi.TypeUb)

func (m typeMap) bounds() (lb, ub int) {
	var lows, highs, lowMarks, highMarks []int
	align := 1
	for _, e := range m {
		lows, highs, align = append(lows, e.disp), append(highs, e.disp+e.t.size), max(align, e.t.align)
		switch e.t {
		case lowerMarker:
			lowMarks = append(lowMarks, e.disp)
		case upperMarker:
			highMarks = append(highMarks, e.disp)
		}
	}
	if len(m) == 0 {
		return 0, 0
	}
	lb = slices.Min(lows)
	if lowMarks != nil {
		lb = slices.Min(lowMarks)
	}
	if highMarks != nil {
		return lb, slices.Max(highMarks)
	}
	for ub = slices.Max(highs); (ub-lb)%align != 0; {
		ub++
	}
	return lb, ub
}

func (m typeMap) extent() int {
	lb, ub := m.bounds()
	return ub - lb
}

// times returns count instances from disp on.
func (m typeMap) times(count, disp int) (result typeMap) {
	extent := m.extent()
	for i := range count {
		for _, e := range m {
			result = append(result, entry{e.t, e.disp + disp + i*extent})
		}
	}
	return result
}

func (m typeMap) data() typeMap {
	return slices.DeleteFunc(slices.Clone(m), func(e entry) bool { return e.t.size == 0 })
}

func (m typeMap) resized(lb, extent int) typeMap {
	return append(m.data(), entry{lowerMarker, lb}, entry{upperMarker, lb + extent})
}

// addresses gives the displacement of each byte of the packed stream.
func (m typeMap) addresses() (result []int) {
	for _, e := range m {
		for i := range e.t.size {
			result = append(result, e.disp+i)
		}
	}
	return result
}

// cells returns the cells of an array that holds(dimension, index) selects, in memory order.
func (m typeMap) cells(sizes []int, order int, holds func(dim, index int) bool) (result typeMap) {
	total := 1
	for _, size := range sizes {
		total *= size
	}
	for cell := range total {
		held, rest := true, cell
		for dim := range sizes {
			if order == abi.OrderC {
				dim = len(sizes) - 1 - dim
			}
			held, rest = held && holds(dim, rest%sizes[dim]), rest/sizes[dim]
		}
		if held {
			result = append(result, m.times(1, cell*m.extent())...)
		}
	}
	return result.resized(0, total*m.extent())
}

// generator draws a type together with its model.
type generator struct{ *rapid.T }

func (g generator) between(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(g.T, "n") }

func (g generator) ints(n, lo, hi int) []int {
	return rapid.SliceOfN(rapid.IntRange(lo, hi), n, n).Draw(g.T, "list")
}

func (g generator) must(t *Type, err error) *Type {
	if err != nil {
		g.Fatal(err)
	}
	return t
}

func (g generator) leaf() (*Type, typeMap) {
	handles := []int32{abi.TypeInt, abi.TypeChar, abi.TypeShort, abi.TypeDouble, abi.TypeAint, abi.TypeCFloatComplex, abi.TypeLongDouble, abi.TypeShortInt}
	t := Predefined(rapid.SampledFrom(handles).Draw(g.T, "leaf"))
	if t.handle == abi.TypeShortInt {
		return t, typeMap{{Predefined(abi.TypeShort), 0}, {Predefined(abi.TypeInt), 4}}
	}
	return t, typeMap{{t, 0}}
}

func (g generator) draw(depth int) (*Type, typeMap) {
	if depth == 0 {
		return g.leaf()
	}
	old, m := g.draw(g.between(0, depth-1))
	if len(m) > 100 {
		return old, m
	}
	return rapid.SampledFrom([]func(*Type, typeMap) (*Type, typeMap){
		g.record, g.vector, g.indexed, g.resized, g.subarray, g.darray, g.contiguous,
	}).Draw(g.T, "constructor")(old, m)
}

func (g generator) contiguous(old *Type, m typeMap) (*Type, typeMap) {
	count := g.between(0, 12)
	return g.must(Contiguous(count, g.must(Dup(old)))), m.times(count, 0)
}

func (g generator) resized(old *Type, m typeMap) (*Type, typeMap) {
	lb, extent := g.between(-9, 9), m.extent()+g.between(-20, 20)
	return g.must(Resized(old, lb, extent)), m.resized(lb, extent)
}

func (g generator) vector(old *Type, m typeMap) (t *Type, result typeMap) {
	count, length, stride := g.between(0, 9), g.between(0, 3), g.between(-5, 5)
	t = g.must(Vector(count, length, stride, old))
	stride *= m.extent()
	if g.between(0, 1) == 1 {
		stride += g.between(0, 7)
		t = g.must(HVector(count, length, stride, old))
	}
	for i := range count {
		result = append(result, m.times(length, i*stride)...)
	}
	return t, result
}

func (g generator) indexed(old *Type, m typeMap) (t *Type, result typeMap) {
	n := g.between(0, 7)
	lengths, disps, unit := g.ints(n, 0, 3), g.ints(n, -20, 20), m.extent()
	kind := g.between(0, 3)
	if kind >= 2 {
		lengths = slices.Repeat([]int{2}, n)
	}
	switch kind {
	case 0:
		t = g.must(Indexed(lengths, disps, old))
	case 1:
		t, unit = g.must(HIndexed(lengths, disps, old)), 1
	case 2:
		t = g.must(IndexedBlock(2, disps, old))
	case 3:
		t, unit = g.must(HIndexedBlock(2, disps, old)), 1
	}
	for i := range n {
		result = append(result, m.times(lengths[i], disps[i]*unit)...)
	}
	return t, result
}

func (g generator) record(old *Type, m typeMap) (t *Type, result typeMap) {
	var lengths, disps []int
	var types []*Type
	disp := g.between(-9, 9)
	for range g.between(1, 5) {
		length := g.between(0, 3)
		lengths, disps, types = append(lengths, length), append(disps, disp), append(types, old)
		result = append(result, m.times(length, disp)...)
		disp += length*m.extent() + g.between(0, 5)
		old, m = g.draw(g.between(0, 1))
	}
	if g.between(0, 3) == 3 {
		lb := g.between(-9, 9)
		lengths, disps, types = append(lengths, 1, 1), append(disps, lb, disp), append(types, lowerMarker, upperMarker)
		result = append(result, entry{lowerMarker, lb}, entry{upperMarker, disp})
	}
	return g.must(Struct(lengths, disps, types)), result
}

func (g generator) shape() (sizes []int, order int) {
	return g.ints(g.between(1, 3), 1, 6), rapid.SampledFrom([]int{abi.OrderC, abi.OrderFortran}).Draw(g.T, "order")
}

func (g generator) subarray(old *Type, m typeMap) (*Type, typeMap) {
	sizes, order := g.shape()
	var subsizes, starts []int
	for dim, size := range sizes {
		subsizes = append(subsizes, size-g.between(0, size))
		starts = append(starts, g.between(0, size-subsizes[dim]))
	}
	return g.must(Subarray(sizes, subsizes, starts, order, old)),
		m.cells(sizes, order, func(dim, i int) bool { return i >= starts[dim] && i < starts[dim]+subsizes[dim] })
}

func (g generator) darray(old *Type, m typeMap) (*Type, typeMap) {
	sizes, order := g.shape()
	var dims []Distribution
	var blocks, coordinates []int
	size, rank := 1, 0
	for _, cells := range sizes {
		processes, length := g.between(1, 3), g.between(1, 7)
		d := Distribution{Cells: cells, Kind: abi.DistributeCyclic, Block: length, Processes: processes}
		switch g.between(0, 3) {
		case 1:
			d.Block, length = abi.DistributeDfltDarg, 1
		case 2:
			d.Kind, d.Block, length = abi.DistributeBlock, abi.DistributeDfltDarg, (cells+processes-1)/processes
		case 3:
			d.Kind, d.Processes = abi.DistributeNone, 1
		}
		coordinate := g.between(0, d.Processes-1)
		dims, blocks, coordinates = append(dims, d), append(blocks, length), append(coordinates, coordinate)
		size, rank = size*d.Processes, rank*d.Processes+coordinate
	}
	return g.must(Darray(size, rank, dims, order, old)),
		m.cells(sizes, order, func(dim, i int) bool { return i/blocks[dim]%dims[dim].Processes == coordinates[dim] })
}
