package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/topology"
)

func (r *Rank) graph(c *comm) *topology.Graph { return topologyOf[*topology.Graph](r, c, "graph") }

func (r *Rank) newGraph(c *comm, n int, indexArray, edges array) *topology.Graph {
	r.checkIntra(c)
	if n < 0 || n > c.group.Size() {
		r.fail(abi.ErrArg, "the graph has %d nodes, and the communicator %d ranks", n, c.group.Size())
	}
	index := r.ints(indexArray, n)
	count, err := topology.EdgeCount(index)
	r.must(err)
	g, err := topology.NewGraph(index, r.ints(edges, count))
	r.must(err)
	return g
}

func (r *Rank) mpiGraphCreate(c *comm, n int, index, edges array, _ bool, result out) {
	r.addTopology(c, c.amongFirst(n, 0), r.newGraph(c, n, index, edges), result)
}

func (r *Rank) mpiGraphMap(c *comm, n int, index, edges array, rank out) {
	r.newGraph(c, n, index, edges)
	rank.set(c.amongFirst(n, c.rank))
}

func (r *Rank) mpiGraphdimsGet(c *comm, nodes, edges out) {
	g := r.graph(c)
	nodes.set(len(g.Index))
	edges.set(len(g.Edges))
}

func (r *Rank) mpiGraphGet(c *comm, maxIndex, maxEdges int, index, edges array) {
	g := r.graph(c)
	r.setSome(index, maxIndex, g.Index)
	r.setSome(edges, maxEdges, g.Edges)
}

func (r *Rank) graphNeighbors(c *comm, rank int) []int {
	g := r.graph(c)
	r.checkRank(c.group, rank, "rank")
	neighbors, _ := g.Neighbors(rank)
	return neighbors
}

func (r *Rank) mpiGraphNeighborsCount(c *comm, rank int, count out) {
	count.set(len(r.graphNeighbors(c, rank)))
}

func (r *Rank) mpiGraphNeighbors(c *comm, rank, room int, neighbors array) {
	r.setSome(neighbors, room, r.graphNeighbors(c, rank))
}

func (r *Rank) distGraph(c *comm) *topology.DistGraph {
	return topologyOf[*topology.DistGraph](r, c, "distributed graph")
}

// adjacent reads the far ends and the weights of n edges. Unweighted ones weigh 1.
func (r *Rank) adjacent(c *comm, n int, ranks, weights array) topology.Adjacent {
	a := topology.Adjacent{Ranks: r.ints(ranks, r.length(n, "the degree")), Weights: slices.Repeat([]int{1}, n)}
	if weights.ptr != abi.Unweighted {
		a.Weights = r.ints(weights, n)
	}
	for i, rank := range a.Ranks {
		if rank != abi.ProcNull {
			r.checkRank(c.group, rank, "neighbour")
		}
		r.length(a.Weights[i], "a weight")
	}
	return a
}

func (r *Rank) mpiDistGraphCreateAdjacent(c *comm, in int, sources, sourceWeights array, degree int, destinations, weights array,
	info handle, _ bool, result out) {
	r.checkIntra(c)
	r.hints(info)
	r.addTopology(c, 0, &topology.DistGraph{
		In: r.adjacent(c, in, sources, sourceWeights), Out: r.adjacent(c, degree, destinations, weights),
		Weighted: sourceWeights.ptr != abi.Unweighted || weights.ptr != abi.Unweighted,
	}, result)
}

func (r *Rank) mpiDistGraphCreate(c *comm, n int, sourceArray, degreeArray, destinations, weights array, info handle, _ bool, result out) {
	r.checkIntra(c)
	r.hints(info)
	sources := r.ints(sourceArray, r.length(n, "n"))
	degrees := r.ints(degreeArray, n)
	total := 0
	for i, degree := range degrees {
		r.checkRank(c.group, sources[i], "source")
		total += r.length(degree, "a degree")
	}
	ends := r.adjacent(c, total, destinations, weights)
	edges := make([]int, 0, 3*total) // source, destination, weight
	for i, degree := range degrees {
		for range degree {
			edges = append(edges, sources[i], ends.Ranks[len(edges)/3], ends.Weights[len(edges)/3])
		}
	}
	mine := share(r, c, edges, dealEdges)[c.rank]
	mine.Weighted = weights.ptr != abi.Unweighted
	r.addTopology(c, 0, &mine, result)
}

// dealEdges gives each rank the edges that touch it, whoever listed them.
func dealEdges(all []numbers) []topology.DistGraph {
	graphs := make([]topology.DistGraph, len(all))
	known := func(rank int) bool { return rank >= 0 && rank < len(all) }
	for _, edges := range all {
		for i := 0; i < edges.len(); i += 3 {
			from := edges.at(i)
			to := edges.at(i + 1)
			weight := edges.at(i + 2)
			if known(from) {
				graphs[from].Out.Add(to, weight)
			}
			if known(to) {
				graphs[to].In.Add(from, weight)
			}
		}
	}
	return graphs
}

func (r *Rank) mpiDistGraphNeighborsCount(c *comm, in, degree, weighted out) {
	g := r.distGraph(c)
	in.set(len(g.In.Ranks))
	degree.set(len(g.Out.Ranks))
	weighted.setBool(g.Weighted)
}

func (r *Rank) mpiDistGraphNeighbors(c *comm, maxIn int, sources, sourceWeights array, maxOut int, destinations, destWeights array) {
	g := r.distGraph(c)
	report := func(a topology.Adjacent, room int, ranks, weights array) {
		r.setSome(ranks, room, a.Ranks)
		if g.Weighted && weights.ptr != abi.Unweighted {
			r.setSome(weights, room, a.Weights)
		}
	}
	report(g.In, maxIn, sources, sourceWeights)
	report(g.Out, maxOut, destinations, destWeights)
}
