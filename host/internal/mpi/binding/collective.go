package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/datatype"
)

// plan is a collective whose arguments have been checked. The generated code runs it in one of three forms.
type plan struct {
	*coll.Call
	neighbors *neighborhood // instead of a Call
}

// clone returns a plan that outlasts the rank's next call.
func (p plan) clone() plan {
	if p.neighbors != nil {
		return plan{neighbors: p.neighbors.clone()}
	}
	p.Call = new(*p.Call)
	p.keepLists()
	return p
}

// keepLists gives a plan lists of blocks that the thread's next call will not reuse.
func (p plan) keepLists() {
	if p.Call != nil {
		p.Send.List = slices.Clone(p.Send.List)
		p.Recv.List = slices.Clone(p.Recv.List)
	}
}

// newList returns room for one side's blocks. A call has two sides, so the thread's two lists take turns.
func (r *Rank) newList(n int) []datatype.Buffer {
	if r.depth > 1 { // the call that has run this callback may be using them
		return make([]datatype.Buffer, n)
	}
	list := slices.Grow(r.lists[0][:0], max(n, 1))[:n]
	r.lists = [2][]datatype.Buffer{r.lists[1], list}
	return list
}

func (r *Rank) prepare(c *comm, kind coll.Kind) *coll.Call {
	call := c.member.Prepare(kind, r.call.Label)
	call.Site = r.guest.Site()
	return call
}

// checkApart fails a collective that is to take a rank's own data from the very place where it stores that.
func (r *Rank) checkApart(c *comm, call *coll.Call) {
	if call.InPlace || c.remote != nil || call.Kind == coll.Barrier || call.Kind == coll.Bcast {
		return
	}
	out, in := sidesOf(c, call)
	if !out.inUse() || !in.inUse() {
		return
	}
	from, to := out.block(c.rank), in.block(c.rank)
	if from.Addr == to.Addr && from.Type.TrueLB() == to.Type.TrueLB() && from.Size() > 0 && to.Size() > 0 {
		r.fail(abi.ErrBuffer, "the send buffer is the receive buffer: pass MPI_IN_PLACE, or use two")
	}
}

func (r *Rank) runCollective(c *comm, p plan) {
	if p.neighbors != nil {
		p.neighbors.start(r, c, c.member.NextKey())
		r.await(p.neighbors, nil)
		return
	}
	r.checkApart(c, p.Call)
	r.publish()
	c.rounds++
	done := r.hook.arriving(c, blocking, p.Call)
	err := c.member.Run()
	done.ended()
	if more := c.member.Held() - c.charged; more > 0 {
		c.charged += more
		r.hold(more)
	}
	// A program that has freed a receive's request may learn in this way that its message has been sent.
	r.task.DrainInbox()
	r.must(err)
}

func (r *Rank) startCollective(c *comm, p plan, request out) {
	p.keepLists()
	r.addRequest(request, &c.object, r.start(c, p, c.member.NextKey()))
}

func (r *Rank) initCollective(c *comm, p plan, info handle, request out) {
	r.hints(info)
	key := c.member.NextKey()
	p = p.clone()
	r.addPersistent(request, &c.object, func() operation {
		key = key.Again()
		return r.start(c, p, key)
	})
}

// start starts a plan, whose key gives its place among c's collectives.
func (r *Rank) start(c *comm, p plan, key coll.Key) operation {
	if p.neighbors != nil {
		started := p.neighbors.clone()
		started.start(r, c, key)
		return started
	}
	r.checkApart(c, p.Call)
	r.publish()
	started := r.spare.collectives.get()
	started.ending = r.hook.arriving(c, key, p.Call)
	c.member.Start(&started.Pending, key, p.Call)
	bytes := c.member.Footprint(p.Call)
	started.accounted = bytes > 0
	if started.accounted {
		r.holdUntil(started, bytes)
	}
	return started
}

type startedCollective struct {
	coll.Pending
	ending
	accounted bool // the rank's account refers to it
}

func (c *startedCollective) Ready() bool { return c.Pending.Ready() && c.isDue() }

func (c *startedCollective) finish(_ *Rank, s status) error {
	c.ended()
	s.set(abi.AnySource, abi.AnyTag, 0, false)
	return c.Err()
}

// rooted prepares a collective that has a root, and says which of its arguments count on this rank:
// those of the root, and those of the ranks that the root serves.
func (r *Rank) rooted(c *comm, kind coll.Kind, root int) (call *coll.Call, isRoot, served bool) {
	call = r.prepare(c, kind)
	switch {
	case c.remote != nil && root == abi.ProcNull:
		return call, false, false
	case c.remote != nil && root == abi.Root:
		call.Root = c.rank + c.firstJointRank(c.group)
		return call, true, false
	case root < 0 || root >= c.peers.Size():
		r.fail(abi.ErrRoot, "the root is %d, and the ranks go from 0 to %d", root, c.peers.Size()-1)
	}
	call.Root = root + c.firstJointRank(c.peers)
	return call, c.remote == nil && root == c.rank, true
}

// blocks describes one side of a collective: a buffer with a block for each of n peers.
type blocks func(n int) coll.Blocks

func (r *Rank) equalBlocks(p memory.Ptr, count int, t handle) blocks {
	return func(n int) coll.Blocks {
		r.checkedType(count, t)
		b := r.buffer(p, count*n, t)
		b.Count = min(b.Count, count)
		return coll.Blocks{Buffer: b, Stride: b.Count * b.Type.Extent()}
	}
}

// listedBlocks has a count and a displacement for each peer. block gives the layout and the displacement's unit.
func (r *Rank) listedBlocks(p memory.Ptr, counts, displs array, block func(peer, count int) (datatype.Buffer, int)) blocks {
	return func(n int) coll.Blocks {
		count, displ := r.cells(counts, n), r.cells(displs, n)
		list := r.newList(n)
		for i := range list {
			b, unit := block(i, count.at(i).get())
			list[i] = r.bufferAt(p, displ.at(i).get(), unit, b)
		}
		return coll.Blocks{List: list}
	}
}

func (r *Rank) vBlocks(p memory.Ptr, counts, displs array, t handle) blocks {
	return r.listedBlocks(p, counts, displs, func(_, count int) (datatype.Buffer, int) {
		b := r.layout(count, t)
		return b, b.Type.Extent()
	})
}

func (r *Rank) wBlocks(p memory.Ptr, counts, displs, types array) blocks {
	return r.listedBlocks(p, counts, displs, func(peer, count int) (datatype.Buffer, int) {
		if count == 0 {
			return r.layout(0, abi.TypeByte), 1
		}
		return r.layout(count, r.cells(types, peer+1).at(peer).handle()), 1
	})
}

// ownBlock is the single block that a rank gives or gets. In place, that is its block among all.
func (r *Rank) ownBlock(c *comm, call *coll.Call, all *coll.Blocks, mayBeInPlace bool, p memory.Ptr, count int, t handle) coll.Blocks {
	call.InPlace = p == abi.InPlace && mayBeInPlace && c.remote == nil
	if call.InPlace {
		return coll.Blocks{Buffer: all.At(c.rank)}
	}
	return coll.Blocks{Buffer: r.buffer(p, count, t)}
}

func (r *Rank) mpiBarrier(c *comm) plan { return plan{Call: r.prepare(c, coll.Barrier)} }

func (r *Rank) mpiBcast(p memory.Ptr, count int, t handle, root int, c *comm) plan {
	call, isRoot, served := r.rooted(c, coll.Bcast, root)
	if isRoot {
		r.setBuffer(&call.Send.Buffer, p, count, t)
		call.InPlace = true
	} else if served {
		r.setBuffer(&call.Recv.Buffer, p, count, t)
	}
	return plan{Call: call}
}

func (r *Rank) gather(c *comm, root int, p memory.Ptr, count int, t handle, all blocks) plan {
	call, isRoot, served := r.rooted(c, coll.Gather, root)
	if isRoot {
		call.Recv = all(c.peers.Size())
	}
	if served {
		call.Send = r.ownBlock(c, call, &call.Recv, isRoot, p, count, t)
	}
	return plan{Call: call}
}

func (r *Rank) mpiGather(from memory.Ptr, count int, t handle, to memory.Ptr, each int, toType handle, root int, c *comm) plan {
	return r.gather(c, root, from, count, t, r.equalBlocks(to, each, toType))
}

func (r *Rank) mpiGatherv(from memory.Ptr, count int, t handle, to memory.Ptr, counts, displs array, toType handle, root int, c *comm) plan {
	return r.gather(c, root, from, count, t, r.vBlocks(to, counts, displs, toType))
}

func (r *Rank) scatter(c *comm, root int, all blocks, p memory.Ptr, count int, t handle) plan {
	call, isRoot, served := r.rooted(c, coll.Scatter, root)
	if isRoot {
		call.Send = all(c.peers.Size())
	}
	if served {
		call.Recv = r.ownBlock(c, call, &call.Send, isRoot, p, count, t)
	}
	return plan{Call: call}
}

func (r *Rank) mpiScatter(from memory.Ptr, each int, fromType handle, to memory.Ptr, count int, t handle, root int, c *comm) plan {
	return r.scatter(c, root, r.equalBlocks(from, each, fromType), to, count, t)
}

func (r *Rank) mpiScatterv(from memory.Ptr, counts, displs array, fromType handle, to memory.Ptr, count int, t handle, root int, c *comm) plan {
	return r.scatter(c, root, r.vBlocks(from, counts, displs, fromType), to, count, t)
}

func (r *Rank) allgather(c *comm, p memory.Ptr, count int, t handle, all blocks) plan {
	call := r.prepare(c, coll.Allgather)
	call.Recv = all(c.peers.Size())
	call.Send = r.ownBlock(c, call, &call.Recv, true, p, count, t)
	return plan{Call: call}
}

func (r *Rank) mpiAllgather(from memory.Ptr, count int, t handle, to memory.Ptr, each int, toType handle, c *comm) plan {
	return r.allgather(c, from, count, t, r.equalBlocks(to, each, toType))
}

func (r *Rank) mpiAllgatherv(from memory.Ptr, count int, t handle, to memory.Ptr, counts, displs array, toType handle, c *comm) plan {
	return r.allgather(c, from, count, t, r.vBlocks(to, counts, displs, toType))
}

func (r *Rank) alltoall(c *comm, from memory.Ptr, send, receive blocks) plan {
	call := r.prepare(c, coll.Alltoall)
	call.InPlace = from == abi.InPlace && c.remote == nil
	if !call.InPlace {
		call.Send = send(c.peers.Size())
	}
	call.Recv = receive(c.peers.Size())
	return plan{Call: call}
}

func (r *Rank) mpiAlltoall(from memory.Ptr, count int, t handle, to memory.Ptr, toCount int, toType handle, c *comm) plan {
	return r.alltoall(c, from, r.equalBlocks(from, count, t), r.equalBlocks(to, toCount, toType))
}

func (r *Rank) mpiAlltoallv(from memory.Ptr, counts, displs array, t handle, to memory.Ptr, toCounts, toDispls array, toType handle, c *comm) plan {
	return r.alltoall(c, from, r.vBlocks(from, counts, displs, t), r.vBlocks(to, toCounts, toDispls, toType))
}

func (r *Rank) mpiAlltoallw(from memory.Ptr, counts, displs, types array, to memory.Ptr, toCounts, toDispls, toTypes array, c *comm) plan {
	return r.alltoall(c, from, r.wBlocks(from, counts, displs, types), r.wBlocks(to, toCounts, toDispls, toTypes))
}
