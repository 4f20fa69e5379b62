package binding

import (
	"cmp"
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
)

// neighborhood is a neighbourhood collective, as the messages that make it up. It is an operation.
type neighborhood struct{ receives, sends []transfer }

func (r *Rank) neighborPlan(c *comm, send, receive blocks) plan {
	if c.topology == nil {
		r.fail(abi.ErrTopology, "the communicator has no topology")
	}
	sources, destinations := c.topology.Neighbors(c.rank)
	in, out := receive(len(sources)), send(len(destinations))
	n := &r.neighbors
	n.receives = slices.Grow(n.receives[:0], len(sources))[:len(sources)]
	n.sends = slices.Grow(n.sends[:0], len(destinations))[:len(destinations)]
	// In a small periodic grid both neighbours are one rank, so the tag says which way a block goes:
	// what goes down must arrive as from above.
	isGrid := c.topology.Kind() == abi.Cart
	tagOf := func(direction int) int {
		if isGrid {
			return direction
		}
		return 0
	}
	for i, source := range sources {
		n.receives[i] = transfer{}
		n.receives[i].Buffer = in.At(i)
		r.incoming(&n.receives[i], c, source, tagOf(i^1))
	}
	for i, dest := range destinations {
		n.sends[i] = transfer{}
		n.sends[i].Buffer = out.At(i)
		r.outgoing(&n.sends[i], c, dest, tagOf(i))
	}
	return plan{neighbors: n}
}

func (n *neighborhood) clone() *neighborhood {
	return &neighborhood{slices.Clone(n.receives), slices.Clone(n.sends)}
}

// start starts the messages themselves, so n must stay as it is until they are complete.
func (n *neighborhood) start(r *Rank, c *comm, key coll.Key) {
	context := derive(c.context, forNeighbors, uint64(key))
	for i := range n.sends {
		n.sends[i].Context = context
		r.startSend(&n.sends[i], standard)
	}
	for i := range n.receives {
		n.receives[i].Context = context
		r.startReceive(&n.receives[i])
	}
}

// unready returns a message that is not complete, or nil.
func (n *neighborhood) unready() *transfer {
	for t := range n.transfers {
		if !t.Ready() {
			return t
		}
	}
	return nil
}

func (n *neighborhood) transfers(yield func(*transfer) bool) {
	for _, side := range [...][]transfer{n.receives, n.sends} {
		for i := range side {
			if !yield(&side[i]) {
				return
			}
		}
	}
}

func (n *neighborhood) Ready() bool { return n.unready() == nil }

func (n *neighborhood) Explain(w *job.Wait) {
	if t := n.unready(); t != nil {
		t.Explain(w)
	}
}

func (n *neighborhood) finish(r *Rank, s status) (err error) {
	s.set(abi.AnySource, abi.AnyTag, 0, false)
	for t := range n.transfers {
		err = cmp.Or(err, t.finish(r, nil))
	}
	return err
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
