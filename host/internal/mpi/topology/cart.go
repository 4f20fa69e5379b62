// Package topology holds the virtual topologies of communicators: Cartesian
// grids, graphs and distributed graphs. Its values are immutable.
package topology

import (
	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// Topology is a *Cart, a *Graph or a *DistGraph.
type Topology interface {
	// Kind returns MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH.
	Kind() int
	// Neighbors lists the ranks that a neighbourhood collective receives from and
	// sends to, in the order of its blocks. The caller must not change them.
	Neighbors(rank int) (sources, destinations []int)
	// Footprint estimates the bytes that it takes in the host.
	Footprint() int
}

// Cart is a Cartesian grid, numbered in row-major order.
type Cart struct {
	Dims     []int
	Periodic []bool
}

// NewCart returns a grid that needs no more than available ranks.
func NewCart(dims []int, periodic []bool, available int) (*Cart, error) {
	size := 1
	for i, n := range dims {
		if n < 1 {
			return nil, mpierr.New(abi.ErrDims, "dimension %d has the size %d", i, n)
		}
		size *= n
		if size > available {
			return nil, mpierr.New(abi.ErrArg, "the grid needs more than the communicator's %d ranks", available)
		}
	}
	return &Cart{dims, periodic}, nil
}

// Kind returns MPI_CART.
func (*Cart) Kind() int { return abi.Cart }

// Footprint counts the dimensions.
func (c *Cart) Footprint() int { return 16 * len(c.Dims) }

// Size returns the number of ranks in the grid.
func (c *Cart) Size() int { return product(c.Dims) }

func product(factors []int) int {
	n := 1
	for _, f := range factors {
		n *= f
	}
	return n
}

// Coords returns the coordinates of a rank in the grid.
func (c *Cart) Coords(rank int) []int {
	coords := make([]int, len(c.Dims))
	for i := len(coords) - 1; i >= 0; i-- {
		coords[i] = rank % c.Dims[i]
		rank = rank / c.Dims[i]
	}
	return coords
}

// Rank returns the rank at some coordinates, which wrap in periodic dimensions.
func (c *Cart) Rank(coords []int) (int, error) {
	rank := 0
	for i, n := range c.Dims {
		at, ok := c.wrap(i, coords[i])
		if !ok {
			return 0, mpierr.New(abi.ErrArg, "coordinate %d is outside dimension %d, which has the size %d and is not periodic",
				coords[i], i, n)
		}
		rank = rank*n + at
	}
	return rank, nil
}

func (c *Cart) wrap(dim, coord int) (wrapped int, ok bool) {
	n := c.Dims[dim]
	wrapped = (coord%n + n) % n
	return wrapped, wrapped == coord || c.Periodic[dim]
}

// Step returns the rank that lies a distance along a dimension, or MPI_PROC_NULL.
func (c *Cart) Step(rank, dim, distance int) int {
	return c.step(rank, dim, product(c.Dims[dim+1:]), distance)
}

func (c *Cart) step(rank, dim, stride, distance int) int {
	from := rank / stride % c.Dims[dim]
	if to, ok := c.wrap(dim, from+distance); ok {
		return rank + (to-from)*stride
	}
	return abi.ProcNull
}

// Neighbors returns, for each dimension, the rank below and then the rank above.
func (c *Cart) Neighbors(rank int) (sources, destinations []int) {
	stride := c.Size()
	for dim, n := range c.Dims {
		stride /= n
		sources = append(sources, c.step(rank, dim, stride, -1), c.step(rank, dim, stride, 1))
	}
	return sources, sources
}

// Sub returns the grid of the dimensions that remain, and a number for the copy
// of that grid that holds rank.
func (c *Cart) Sub(rank int, remain []bool) (sub *Cart, which int) {
	sub = &Cart{}
	for i, coord := range c.Coords(rank) {
		if remain[i] {
			sub.Dims = append(sub.Dims, c.Dims[i])
			sub.Periodic = append(sub.Periodic, c.Periodic[i])
		} else {
			which = which*c.Dims[i] + coord
		}
	}
	return sub, which
}
