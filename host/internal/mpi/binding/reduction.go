package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/coll"
)

// contribute sets a reduction's operation and this rank's data, which in place is in the buffer for the result.
func (r *Rank) contribute(c *comm, call *coll.Call, mayBeInPlace bool, from, to memory.Ptr, count int, t, op handle) {
	if from == abi.InPlace && mayBeInPlace && c.remote == nil {
		from = to
		call.InPlace = true
	}
	r.setBuffer(&call.Send.Buffer, from, count, t)
	r.setOperation(call, op, t, count)
}

func (r *Rank) mpiReduce(from, to memory.Ptr, count int, t, op handle, root int, c *comm) plan {
	call, isRoot, served := r.rooted(c, coll.Reduce, root)
	if served {
		r.contribute(c, call, isRoot, from, to, count, t, op)
	} else if isRoot {
		r.setOperation(call, op, t, count)
	}
	if isRoot {
		r.setBuffer(&call.Recv.Buffer, to, count, t)
	}
	return plan{Call: call}
}

func (r *Rank) reduceToAll(c *comm, kind coll.Kind, from, to memory.Ptr, count int, t, op handle) plan {
	call := r.prepare(c, kind)
	r.contribute(c, call, true, from, to, count, t, op)
	if kind != coll.Exscan || c.rank > 0 {
		r.setBuffer(&call.Recv.Buffer, to, count, t)
	}
	return plan{Call: call}
}

func (r *Rank) mpiAllreduce(from, to memory.Ptr, count int, t, op handle, c *comm) plan {
	return r.reduceToAll(c, coll.Allreduce, from, to, count, t, op)
}

func (r *Rank) mpiScan(from, to memory.Ptr, count int, t, op handle, c *comm) plan {
	r.checkIntra(c)
	return r.reduceToAll(c, coll.Scan, from, to, count, t, op)
}

func (r *Rank) mpiExscan(from, to memory.Ptr, count int, t, op handle, c *comm) plan {
	r.checkIntra(c)
	return r.reduceToAll(c, coll.Exscan, from, to, count, t, op)
}

// reduceScatter reduces total elements, of which this rank gets count after the first before.
func (r *Rank) reduceScatter(c *comm, from, to memory.Ptr, total, before, count int, t, op handle) plan {
	call := r.prepare(c, coll.ReduceScatter)
	r.contribute(c, call, true, from, to, total, t, op)
	r.setBuffer(&call.Recv.Buffer, to, count, t)
	call.Offset = before * call.Recv.Type.Size()
	return plan{Call: call}
}

func (r *Rank) mpiReduceScatterBlock(from, to memory.Ptr, count int, t, op handle, c *comm) plan {
	r.checkedType(count, t)
	return r.reduceScatter(c, from, to, count*c.group.Size(), count*c.rank, count, t, op)
}

func (r *Rank) mpiReduceScatter(from, to memory.Ptr, counts array, t, op handle, c *comm) plan {
	each := r.ints(counts, c.group.Size())
	var total, before int
	for rank, count := range each {
		r.checkedType(count, t)
		if rank == c.rank {
			before = total
		}
		total += count
	}
	return r.reduceScatter(c, from, to, total, before, each[c.rank], t, op)
}

func (r *Rank) mpiReduceLocal(from, to memory.Ptr, count int, t, op handle) {
	in := r.touched(r.buffer(from, count, t), false)
	inout := r.touched(r.buffer(to, count, t), true)
	var call coll.Call
	r.setOperation(&call, op, t, count)
	if inout.Size() > 0 {
		result := inout.Snapshot()
		call.Combine(result, in.Snapshot())
		inout.Unpack(result, 0)
	}
}
