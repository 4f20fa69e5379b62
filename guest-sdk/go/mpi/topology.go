package mpi

import "wrun/guest-sdk/go/mpi/raw"

// Dims factors a number of ranks into a grid that is as square as it can be.
func Dims(ranks, dimensions int) ([]int, error) {
	dims := make([]int32, max(dimensions, 0))
	err := check(raw.DimsCreate(narrow(ranks), narrow(dimensions), first(dims)))
	return widenAll(dims), err
}

// A Cart is a communicator whose ranks form a grid.
type Cart struct{ Comm }

// Cart arranges c's ranks in a grid. Ranks left over get [Null].
func (c Comm) Cart(dims []int, periodic []bool) (Cart, error) {
	if len(periodic) != len(dims) {
		return Cart{Null}, errorf(ErrDims, "the grid has %d dimensions, but periodic has %d", len(dims), len(periodic))
	}
	grid, err := newComm(func(out *int32) int32 {
		return raw.CartCreate(c.handle, narrow(len(dims)), narrowAll(dims), first(convert(periodic, flag)), 0, out)
	})
	return Cart{grid}, err
}

func (c Cart) dimensions() int { return mustInt(raw.CartdimGet, c.handle) }

func (c Cart) checkDimensions(given int) error {
	if given != c.dimensions() {
		return errorf(ErrDims, "the grid has %d dimensions, not %d", c.dimensions(), given)
	}
	return nil
}

// Coords returns a rank's place in the grid.
func (c Cart) Coords(rank int) ([]int, error) {
	coords := make([]int32, c.dimensions())
	err := check(raw.CartCoords(c.handle, narrow(rank), int32(len(coords)), first(coords)))
	return widenAll(coords), err
}

// RankAt returns the rank at a place in the grid.
func (c Cart) RankAt(coords ...int) (int, error) {
	if err := c.checkDimensions(len(coords)); err != nil {
		return Undefined, err
	}
	var rank int32
	err := check(raw.CartRank(c.handle, narrowAll(coords), &rank))
	return int(rank), err
}

// Shift returns the ranks some steps behind and ahead of the caller in one
// dimension, or [ProcNull] past an edge.
func (c Cart) Shift(dimension, steps int) (source, dest int, err error) {
	var from, to int32
	err = check(raw.CartShift(c.handle, narrow(dimension), narrow(steps), &from, &to))
	return int(from), int(to), err
}

// Sub splits the grid into smaller ones that keep the chosen dimensions.
func (c Cart) Sub(keep ...bool) (Cart, error) {
	if err := c.checkDimensions(len(keep)); err != nil {
		return Cart{Null}, err
	}
	grid, err := newComm(func(out *int32) int32 { return raw.CartSub(c.handle, first(convert(keep, flag)), out) })
	return Cart{grid}, err
}

// Graph returns a communicator in which the caller's neighbourhood collectives
// receive from sources and send to dests.
func (c Comm) Graph(sources, dests []int) (Comm, error) {
	// MPI_UNWEIGHTED is no pointer that Go would accept, so all weights are zero.
	weights := first(make([]int32, max(len(sources), len(dests))))
	return newComm(func(out *int32) int32 {
		return raw.DistGraphCreateAdjacent(c.handle, narrow(len(sources)), narrowAll(sources), weights,
			narrow(len(dests)), narrowAll(dests), weights, raw.InfoNull, 0, out)
	})
}

// Degrees returns how many neighbours the caller receives from and sends to.
// Both are zero if c has no topology.
func (c Comm) Degrees() (in, out int) {
	var sources, dests int32
	switch mustInt(raw.TopoTest, c.handle) {
	case raw.Cart:
		sources = int32(2 * Cart{c}.dimensions())
		dests = sources
	case raw.DistGraph:
		must(raw.DistGraphNeighborsCount(c.handle, &sources, &dests, new(int32)))
	}
	return int(sources), int(dests)
}
