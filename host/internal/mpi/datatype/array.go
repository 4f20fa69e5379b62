package datatype

import (
	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// selection is the part of one dimension that an array type holds: from first
// on, count blocks of length cells, stride cells apart, then one block of rest cells.
type selection struct {
	cells                              int
	first, count, length, stride, rest int
}

// Subarray returns a box of subsizes cells at starts, within an array of sizes
// cells. order is MPI_ORDER_C or MPI_ORDER_FORTRAN.
func Subarray(sizes, subsizes, starts []int, order int, old *Type) (*Type, error) {
	dims := make([]selection, len(sizes))
	for i, cells := range sizes {
		if cells < 1 || subsizes[i] < 0 || starts[i] < 0 || subsizes[i] > cells-starts[i] {
			return nil, mpierr.New(abi.ErrArg, "in dimension %d, %d cells from %d on do not fit in an array of %d",
				i, subsizes[i], starts[i], cells)
		}
		dims[i] = selection{cells: cells, first: starts[i], count: 1, length: subsizes[i]}
	}
	return array("a subarray", dims, order, old)
}

// Distribution says how one dimension of an array is dealt out.
type Distribution struct {
	Cells     int
	Kind      int // MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE
	Block     int // cells in a block, or MPI_DISTRIBUTE_DFLT_DARG
	Processes int
}

// Darray returns the share of a distributed array that belongs to one rank of size.
func Darray(size, rank int, distributions []Distribution, order int, old *Type) (*Type, error) {
	if rank < 0 || rank >= size {
		return nil, mpierr.New(abi.ErrRank, "rank %d is not one of %d processes", rank, size)
	}
	dims := make([]selection, len(distributions))
	// The grid of processes is row-major whatever the order of the array.
	below := size
	for i, d := range distributions {
		if d.Processes < 1 || below%d.Processes != 0 || i == len(dims)-1 && below != d.Processes {
			return nil, mpierr.New(abi.ErrArg, "the grid does not have %d processes", size)
		}
		below /= d.Processes
		length, err := d.blockLength(i)
		if err != nil {
			return nil, err
		}
		dims[i] = d.share(rank/below%d.Processes, length)
	}
	return array("a distributed array", dims, order, old)
}

// blockLength reduces each kind of distribution to a cyclic one.
func (d Distribution) blockLength(dim int) (int, error) {
	even := (d.Cells-1)/d.Processes + 1
	switch {
	case d.Cells < 1:
		return 0, mpierr.New(abi.ErrArg, "dimension %d has %d cells", dim, d.Cells)
	case d.Kind == abi.DistributeNone && d.Processes != 1:
		return 0, mpierr.New(abi.ErrArg, "dimension %d is not distributed but has %d processes", dim, d.Processes)
	case d.Kind == abi.DistributeNone:
		return d.Cells, nil
	case d.Kind != abi.DistributeBlock && d.Kind != abi.DistributeCyclic:
		return 0, mpierr.New(abi.ErrArg, "%d is not a distribution", d.Kind)
	case d.Block == abi.DistributeDfltDarg && d.Kind == abi.DistributeBlock:
		return even, nil
	case d.Block == abi.DistributeDfltDarg:
		return 1, nil
	case d.Block < 1 || d.Kind == abi.DistributeBlock && d.Block < even:
		return 0, mpierr.New(abi.ErrArg, "blocks of %d cannot deal the %d cells of dimension %d to %d processes",
			d.Block, d.Cells, dim, d.Processes)
	}
	return d.Block, nil
}

// share returns the cells that fall to a coordinate when blocks of length are dealt in turn.
func (d Distribution) share(coordinate, length int) selection {
	s := selection{cells: d.Cells, length: length}
	whole := d.Cells / length
	if coordinate > whole {
		return s
	}
	s.first = coordinate * length
	s.count = whole / d.Processes
	if s.count > 0 {
		s.stride = d.Processes * length
	}
	switch turn := whole % d.Processes; {
	case coordinate < turn:
		s.count++
	case coordinate == turn:
		s.rest = d.Cells % length
	}
	return s
}

// array wraps old in one level a dimension, starting with the fastest.
func array(name string, dims []selection, order int, old *Type) (*Type, error) {
	if len(dims) == 0 {
		return nil, mpierr.New(abi.ErrDims, "an array needs at least one dimension")
	}
	if order != abi.OrderC && order != abi.OrderFortran {
		return nil, mpierr.New(abi.ErrArg, "the order %d is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order)
	}
	for i := range dims {
		s := dims[i]
		if order == abi.OrderC {
			s = dims[len(dims)-1-i]
		}
		b, cell := newBuilder(name), old.Extent()
		b.place(old, s.first*cell, s.count, s.stride*cell, s.length)
		b.place(old, (s.first+s.count*s.stride)*cell, 1, 0, s.rest)
		b.resize(0, b.mul(s.cells, cell))
		var err error
		if old, err = b.finish(); err != nil {
			return nil, err
		}
	}
	return old, nil
}
