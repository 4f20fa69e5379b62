package coll

import "wrun/host/internal/sched"

// execution is the work of one round, done by the last rank to arrive or by a task on its behalf.
type execution struct {
	*round
	task     *sched.Task
	last     *waiter
	receipts []int // nodes that owe one
	err      error // the first that concerns the whole node
}

func (x *execution) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *execution) run() error {
	t := x.comm
	switch kind := x.calls[x.last.slot].Kind; kind {
	case Barrier:
		x.barrier()
	case share:
		x.share()
	case Bcast, Gather, Scatter:
		x.rooted(kind)
	case Allgather, Alltoall:
		if kind == Alltoall && x.swapInPlace() {
			break
		}
		x.snapshotInPlace()
		for _, side := range t.sides() {
			x.move(side[0], side[1], kind == Alltoall)
		}
	case Scan, Exscan:
		x.scan(kind == Scan)
	default:
		x.reduce(kind)
	}
	x.awaitReceipts()
	return x.err
}

func (x *execution) rooted(kind Kind) {
	root := x.root()
	if root == NoRoot {
		return
	}
	one, all := span{root, root + 1}, x.comm.facing(root)
	switch {
	case kind == Gather:
		x.move(all, one, false)
	case kind == Bcast && !x.comm.inter():
		x.broadcast(root)
	default:
		x.move(one, all, kind == Scatter)
	}
}

// barrier doubles, at each step, the number of nodes that this one has heard from.
func (x *execution) barrier() {
	n, here := len(x.comm.nodes), x.comm.here
	for step := 1; step < n && x.err == nil; step *= 2 {
		x.send((here+step)%n, nil)
		x.receive((here - step + n) % n)
	}
}

func (x *execution) share() {
	mine := make([][]byte, len(x.calls))
	for slot, c := range x.calls {
		mine[slot] = c.share.value
	}
	values := make([][]byte, x.comm.group.Size())
	for place, parts := range x.everyNodes(mine) {
		if ranks := x.comm.nodes[place].ranks; x.expect(len(parts) == len(ranks)) {
			for i, rank := range ranks {
				values[rank] = parts[i]
			}
		}
	}
	if x.err != nil {
		return
	}
	result := x.calls[x.last.slot].share.build(values)
	for _, c := range x.calls {
		c.share.result = result
	}
}

// everyNodes sends this node's parts to all others, and returns the parts of each.
func (x *execution) everyNodes(mine [][]byte) [][][]byte {
	all := make([][][]byte, len(x.comm.nodes))
	all[x.comm.here] = mine
	if len(all) == 1 {
		return all
	}
	var joined []byte
	for _, part := range mine {
		joined = append(appendLength(joined, len(part)), part...)
	}
	for place := range x.others {
		x.send(place, joined)
	}
	for place := range x.others {
		all[place] = x.split(x.receive(place))
	}
	return all
}

// others yields the other nodes, starting with the next so that not all turn to the same one first.
func (x *execution) others(yield func(place int) bool) {
	n := len(x.comm.nodes)
	for i := 1; i < n && yield((x.comm.here+i)%n); i++ {
	}
}
