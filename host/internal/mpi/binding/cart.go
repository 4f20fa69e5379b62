package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/topology"
)

// topologyOf returns c's topology, which must be of type T.
func topologyOf[T topology.Topology](r *Rank, c *comm, noun string) T {
	t, ok := c.topology.(T)
	if !ok {
		r.fail(abi.ErrTopology, "the communicator has no %s topology", noun)
	}
	return t
}

// addTopology splits c by color, keeping the order of its ranks, and gives the new communicator a topology.
func (r *Rank) addTopology(c *comm, color int, t topology.Topology, result out) {
	child := r.split(c, color, 0)
	if child != nil {
		child.topology = t
	}
	result.setHandle(r.addChild(c, child))
}

// amongFirst returns value on the first n ranks of c, and MPI_UNDEFINED on the rest. Ranks are never reordered.
func (c *comm) amongFirst(n, value int) int {
	if c.rank >= n {
		return abi.Undefined
	}
	return value
}

// setSome writes as many values as there is room for.
func (r *Rank) setSome(a array, room int, values []int) {
	r.setInts(a, values[:min(len(values), r.length(room, "the length of "+a.name))])
}

func (r *Rank) mpiTopoTest(c *comm, result out) {
	result.set(abi.Undefined)
	if c.topology != nil {
		result.set(c.topology.Kind())
	}
}

func (r *Rank) dimensions(n int) int {
	if n < 0 {
		r.fail(abi.ErrDims, "the number of dimensions is %d", n)
	}
	return n
}

func (r *Rank) bools(a array, n int) []bool {
	cells, values := r.cells(a, n), make([]bool, n)
	for i := range values {
		values[i] = cells.at(i).get() != 0
	}
	return values
}

func (r *Rank) mpiDimsCreate(nodes, n int, a array) {
	dims := r.ints(a, r.dimensions(n))
	r.must(topology.FillDims(nodes, dims))
	r.setInts(a, dims)
}

func (r *Rank) cart(c *comm) *topology.Cart { return topologyOf[*topology.Cart](r, c, "Cartesian") }

func (r *Rank) newCart(c *comm, n int, dims, periods array) *topology.Cart {
	r.checkIntra(c)
	grid, err := topology.NewCart(r.ints(dims, r.dimensions(n)), r.bools(periods, n), c.group.Size())
	r.must(err)
	return grid
}

func (r *Rank) mpiCartCreate(c *comm, n int, dims, periods array, _ bool, result out) {
	result.set(abi.CommNull)
	grid := r.newCart(c, n, dims, periods)
	r.addTopology(c, c.amongFirst(grid.Size(), 0), grid, result)
}

func (r *Rank) mpiCartMap(c *comm, n int, dims, periods array, rank out) {
	rank.set(c.amongFirst(r.newCart(c, n, dims, periods).Size(), c.rank))
}

func (r *Rank) mpiCartSub(c *comm, remain array, result out) {
	grid := r.cart(c)
	sub, which := grid.Sub(c.rank, r.bools(remain, len(grid.Dims)))
	r.addTopology(c, which, sub, result)
}

func (r *Rank) mpiCartdimGet(c *comm, n out) { n.set(len(r.cart(c).Dims)) }

func (r *Rank) mpiCartGet(c *comm, room int, dims, periods, coords array) {
	grid := r.cart(c)
	r.mpiCartCoords(c, c.rank, room, coords)
	r.setInts(dims, grid.Dims)
	flags := r.cells(periods, len(grid.Dims))
	for i, periodic := range grid.Periodic {
		flags.at(i).setBool(periodic)
	}
}

func (r *Rank) mpiCartCoords(c *comm, rank, room int, coords array) {
	grid := r.cart(c)
	r.checkRank(c.group, rank, "rank")
	if room < len(grid.Dims) {
		r.fail(abi.ErrArg, "maxdims is %d, and the grid has %d dimensions", room, len(grid.Dims))
	}
	r.setInts(coords, grid.Coords(rank))
}

func (r *Rank) mpiCartRank(c *comm, coords array, result out) {
	grid := r.cart(c)
	rank, err := grid.Rank(r.ints(coords, len(grid.Dims)))
	r.must(err)
	result.set(rank)
}

func (r *Rank) mpiCartShift(c *comm, dim, distance int, source, dest out) {
	grid := r.cart(c)
	if dim < 0 || dim >= len(grid.Dims) {
		r.fail(abi.ErrArg, "the direction is %d, and the grid has %d dimensions", dim, len(grid.Dims))
	}
	source.set(grid.Step(c.rank, dim, -distance))
	dest.set(grid.Step(c.rank, dim, distance))
}
