package topology

import (
	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// Graph is a graph that every rank knows in full. The neighbours of rank i are
// Edges[Index[i-1]:Index[i]].
type Graph struct {
	Index, Edges []int
}

// EdgeCount checks the index of a graph and returns how many edges go with it.
func EdgeCount(index []int) (int, error) {
	count := 0
	for i, end := range index {
		if end < count {
			return 0, mpierr.New(abi.ErrArg, "index[%d] is %d, which is less than the %d edges before it", i, end, count)
		}
		count = end
	}
	return count, nil
}

// NewGraph returns the graph of an index and as many edges as EdgeCount gave.
func NewGraph(index, edges []int) (*Graph, error) {
	for i, to := range edges {
		if to < 0 || to >= len(index) {
			return nil, mpierr.New(abi.ErrArg, "edges[%d] is %d, in a graph of %d nodes", i, to, len(index))
		}
	}
	return &Graph{index, edges}, nil
}

// Kind returns MPI_GRAPH.
func (*Graph) Kind() int { return abi.Graph }

// Footprint counts the nodes and edges.
func (g *Graph) Footprint() int { return 8 * (len(g.Index) + len(g.Edges)) }

// Neighbors returns the same list twice.
func (g *Graph) Neighbors(rank int) (sources, destinations []int) {
	start := 0
	if rank > 0 {
		start = g.Index[rank-1]
	}
	return g.Edges[start:g.Index[rank]], g.Edges[start:g.Index[rank]]
}

// Adjacent is the edges in one direction at one rank.
type Adjacent struct {
	Ranks, Weights []int
}

// Add appends an edge.
func (a *Adjacent) Add(rank, weight int) {
	a.Ranks = append(a.Ranks, rank)
	a.Weights = append(a.Weights, weight)
}

// DistGraph is what one rank knows of a distributed graph: its own edges.
type DistGraph struct {
	In, Out  Adjacent
	Weighted bool
}

// Kind returns MPI_DIST_GRAPH.
func (*DistGraph) Kind() int { return abi.DistGraph }

// Footprint counts the edges.
func (g *DistGraph) Footprint() int { return 16 * (len(g.In.Ranks) + len(g.Out.Ranks)) }

// Neighbors returns the edges of the rank that owns g.
func (g *DistGraph) Neighbors(int) (sources, destinations []int) { return g.In.Ranks, g.Out.Ranks }
