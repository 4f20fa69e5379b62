package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/transport/wire"
)

// neighborhood is a neighbourhood collective, as the messages that make it up.
type neighborhood struct{ receives, sends []transfer }

func (r *Rank) neighborPlan(c *comm, send, receive blocks) plan {
	if c.topology == nil {
		r.fail(abi.ErrTopology, "the communicator has no topology")
	}
	sources, destinations := c.topology.Neighbors(c.rank)
	n := &neighborhood{make([]transfer, len(sources)), make([]transfer, len(destinations))}
	in, out := receive(len(sources)), send(len(destinations))
	// In a small periodic grid both neighbours are one rank: what goes down must arrive as from above.
	grid := toInt(c.topology.Kind() == abi.Cart)
	for i, source := range sources {
		n.receives[i].Buffer = in.At(i)
		r.incoming(&n.receives[i], c, source, (i^1)*grid)
	}
	for i, dest := range destinations {
		n.sends[i].Buffer = out.At(i)
		r.outgoing(&n.sends[i], c, dest, i*grid)
	}
	return plan{neighbors: n}
}

func (n *neighborhood) start(r *Rank, context wire.Context) batch {
	started := make(batch, 0, len(n.receives)+len(n.sends))
	for i := range n.receives {
		t := r.copyOf(&n.receives[i])
		t.Context = context
		started = append(started, r.startReceive(t))
	}
	for i := range n.sends {
		t := r.copyOf(&n.sends[i])
		t.Context = context
		r.startSend(t, standard)
		started = append(started, t)
	}
	return started
}

// sameBlock is one block that goes to every neighbour.
func (r *Rank) sameBlock(p memory.Ptr, count int, t handle) blocks {
	return func(n int) coll.Blocks { return coll.Blocks{Buffer: r.buffer(p, count*min(n, 1), t)} }
}

func (r *Rank) mpiNeighborAllgather(from memory.Ptr, count int, t handle, to memory.Ptr, each int, toType handle, c *comm) plan {
	return r.neighborPlan(c, r.sameBlock(from, count, t), r.equalBlocks(to, each, toType))
}

func (r *Rank) mpiNeighborAllgatherv(from memory.Ptr, count int, t handle, to memory.Ptr, counts, displs array, toType handle, c *comm) plan {
	return r.neighborPlan(c, r.sameBlock(from, count, t), r.vBlocks(to, counts, displs, toType))
}

func (r *Rank) mpiNeighborAlltoall(from memory.Ptr, count int, t handle, to memory.Ptr, toCount int, toType handle, c *comm) plan {
	return r.neighborPlan(c, r.equalBlocks(from, count, t), r.equalBlocks(to, toCount, toType))
}

func (r *Rank) mpiNeighborAlltoallv(from memory.Ptr, counts, displs array, t handle, to memory.Ptr, toCounts, toDispls array, toType handle, c *comm) plan {
	return r.neighborPlan(c, r.vBlocks(from, counts, displs, t), r.vBlocks(to, toCounts, toDispls, toType))
}

func (r *Rank) mpiNeighborAlltoallw(from memory.Ptr, counts, displs, types array, to memory.Ptr, toCounts, toDispls, toTypes array, c *comm) plan {
	return r.neighborPlan(c, r.wBlocks(from, counts, displs, types), r.wBlocks(to, toCounts, toDispls, toTypes))
}
