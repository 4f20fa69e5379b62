package coll

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
)

// move sends data from each rank of from to each rank of to: its own block if personal, else the same to all.
func (x *execution) move(from, to span, personal bool) {
	t := x.comm
	sources, first := t.local().within(from)
	for place := range x.others {
		if dests, _ := t.nodes[place].within(to); len(sources) > 0 && len(dests) > 0 {
			if !personal {
				dests = dests[:1]
			}
			x.send(place, x.pack(x.calls[first:][:len(sources)], dests, to.lo))
		}
	}
	dests, firstDest := t.local().within(to)
	if len(dests) == 0 {
		return
	}
	if len(t.nodes) == 1 && !personal && x.gatherOnce(from, to) {
		return
	}
	local := localMove{x.calls, from, to, sources, dests, first, firstDest}
	local.run(x)
	for place := range x.others {
		if remote, _ := t.nodes[place].within(from); len(remote) > 0 {
			x.unpack(x.split(x.receive(place)), remote, from.lo, firstDest, len(dests), personal)
		}
	}
}

func (x *execution) pack(calls []*Call, dests []int, lo int) []byte {
	var out []byte
	for _, c := range calls {
		for _, dest := range dests {
			block := c.Send.At(dest - lo)
			out = appendLength(out, block.Size())
			out = slices.Grow(out, block.Size())[:len(out)+block.Size()]
			block.Pack(out[len(out)-block.Size():], 0)
			x.task.Worked(block.Size())
		}
	}
	return out
}

// unpack stores what pack made on another node at the n local ranks from slot first on.
func (x *execution) unpack(parts [][]byte, sources []int, lo, first, n int, personal bool) {
	each, step := 1, 0
	if personal {
		each = n
		step = 1
	}
	if !x.expect(len(parts) == len(sources)*each) {
		return
	}
	for i, source := range sources {
		for j := range n {
			x.store(first+j, source, lo, datatype.Raw(parts[i*each+j*step]))
		}
	}
}

// store copies a source's data to its block at the rank in a slot. lo is the first rank of the source's group.
func (x *execution) store(slot, source, lo int, data datatype.Buffer) {
	block := x.calls[slot].Recv.At(source - lo)
	if x.checkRoom(slot, source, &block, &data) {
		datatype.Copy(&block, &data, data.Size())
		x.task.Worked(data.Size())
	}
}

// checkRoom fails the call in a slot unless its block can hold a source's data.
func (x *execution) checkRoom(slot, source int, block, data *datatype.Buffer) bool {
	if data.Size() > block.Size() {
		x.calls[slot].err = truncated(x.comm.group.At(source), data.Size(), block.Size())
		return false
	}
	return true
}

func truncated(sender job.Rank, size, room int) error {
	return mpierr.New(abi.ErrTruncate, "rank %d sends %d bytes, and the buffer for them holds %d", sender, size, room)
}

// gatherOnce serves an allgather of equal blocks on one node with two copies a rank, not one a pair.
// It reports false, having done nothing, for any other.
func (x *execution) gatherOnce(from, to span) bool {
	const fewRanks, largeBlock = 8, 1024
	sources := x.calls[from.lo:from.hi]
	dests := x.calls[to.lo:to.hi]
	size := sources[0].Send.Size()
	if min(len(sources), len(dests)) < fewRanks || size > largeBlock ||
		slices.ContainsFunc(sources, func(c *Call) bool { return c.Send.Size() != size }) ||
		slices.ContainsFunc(dests, func(c *Call) bool { return c.Recv.List != nil || c.Recv.Size() != size }) {
		return false
	}
	all := make([]byte, size*len(sources))
	for i, c := range sources {
		c.Send.Pack(all[i*size:][:size], 0)
	}
	for _, c := range dests {
		whole := c.Recv.Buffer
		whole.Count *= len(sources)
		whole.Unpack(all, 0)
		x.task.Worked(len(all))
	}
	return true
}

// broadcast passes the root's data down a binomial tree of nodes.
func (x *execution) broadcast(root int) {
	t := x.comm
	n, top := len(t.nodes), t.nodeOf(root)
	me := (t.here - top + n) % n
	step := 1
	for step <= me {
		step *= 2
	}
	var data datatype.Buffer
	if me == 0 {
		_, slot := t.local().within(span{root, root + 1})
		data = x.calls[slot].Send.Buffer
	} else {
		data = datatype.Raw(x.receive((me - step/2 + top) % n))
	}
	if me+step < n {
		data = datatype.Raw(data.Packed())
	}
	for ; me+step < n; step *= 2 {
		x.send((me+step+top)%n, data.Mem)
	}
	if x.err != nil || x.copyToAll(data) {
		return
	}
	for slot, rank := range t.local().ranks {
		if rank != root {
			x.store(slot, root, root, data)
		}
	}
}
