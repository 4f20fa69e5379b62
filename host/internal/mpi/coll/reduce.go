package coll

import (
	"bytes"
	"math/bits"
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
)

// keptScratch is the largest buffer that a communicator keeps from one reduction to the next.
const keptScratch = 1 << 20

// combine sets right to left∘right, with the operation of the call in a slot.
func (x *execution) combine(slot int, right, left []byte) {
	if len(left) != len(right) {
		x.fail(mpierr.New(abi.ErrCount, "the ranks disagree on the size of the data: some give %d bytes, others %d", len(left), len(right)))
	}
	if x.err != nil || len(left) == 0 {
		return
	}
	x.task.Worked(len(left))
	if !x.comm.inter() { // between two groups, the last rank may have given no operation
		slot = x.last.slot
	}
	c := x.calls[slot]
	owner := x.comm.tasks[slot]
	task := x.task
	if c.Combine == nil || c.Unit == 0 || len(left)%c.Unit != 0 {
		x.fail(mpierr.New(abi.ErrCount, "the ranks disagree on the size of the data: some give %d bytes, and rank %d does not", len(left), x.worldRank(slot)))
		return
	}
	if !c.Guest || owner == task {
		c.Combine(right, left)
		return
	}
	done := new(sched.Flag)
	owner.Interject(func() {
		c.Combine(right, left)
		done.Raise(task)
	})
	task.Wait(done)
}

// fold reduces the data of n consecutive local ranks, from slot first on, into total.
func (x *execution) fold(first, n int, total []byte) []byte {
	last := x.calls[first+n-1].Send.Buffer
	total = slices.Grow(total[:0], last.Size())[:last.Size()]
	last.Pack(total, 0)
	for slot := first + n - 2; slot >= first; slot-- {
		x.combine(first, total, x.calls[slot].Send.Packed())
	}
	return total
}

func (x *execution) reduce(kind Kind) {
	t := x.comm
	if t.inter() || x.calls[0].Ordered && !t.blocks {
		totals := x.runTotals(kind)
		for _, side := range t.sides() {
			x.deliver(kind, side[1], func(slot int) []byte { return x.foldRuns(slot, totals, side[0]) })
		}
		return
	}
	if t.isAlone() && x.reduceInPieces() {
		return
	}
	total := x.fold(0, len(x.calls), *x.scratch)
	if cap(total) <= keptScratch && cap(total) != cap(*x.scratch) {
		*x.scratch = total
	}
	switch {
	case len(t.nodes) == 1:
	case kind == Reduce:
		total = x.reduceNodes(total, t.nodeOf(x.root()))
	default:
		total = x.allreduceNodes(total)
	}
	x.deliver(kind, span{0, t.split}, func(int) []byte { return total })
}

// deliver stores a result at those local ranks of to that get one. It asks for the result only if there are any.
func (x *execution) deliver(kind Kind, to span, result func(slot int) []byte) {
	ranks, first := x.comm.local().within(to)
	var total []byte
	for i, rank := range ranks {
		c := x.calls[first+i]
		if kind == Reduce && rank != c.Root {
			continue
		}
		if total == nil {
			total = result(first + i)
		}
		x.storeResult(c, total)
	}
}

func (x *execution) storeResult(c *Call, total []byte) {
	if size := c.Recv.Size(); c.Offset+size > len(total) || c.Kind != ReduceScatter && size != len(total) {
		x.fail(mpierr.New(abi.ErrCount, "the ranks disagree on the size of the data: the result has %d bytes, and one expects %d", len(total), c.Offset+size))
	} else if x.err == nil {
		c.Recv.Unpack(total[c.Offset:][:size], 0)
		x.task.Worked(size)
	}
}

// merge combines this node's total with that of another, keeping the nodes' order.
func (x *execution) merge(total []byte, place int) []byte {
	theirs := x.receive(place)
	if place < x.comm.here {
		x.combine(0, total, theirs)
		return total
	}
	x.combine(0, theirs, total)
	return theirs
}

// reduceNodes passes totals up a binomial tree. The result is valid on the node root alone.
func (x *execution) reduceNodes(total []byte, root int) []byte {
	n, here := len(x.comm.nodes), x.comm.here
	for step := 1; step < n; step *= 2 {
		if here&step != 0 {
			x.send(here-step, total)
			break
		}
		if here+step < n {
			total = x.merge(total, here+step)
		}
	}
	if root != 0 && here == 0 {
		x.send(root, total)
	} else if root != 0 && here == root {
		total = x.receive(0)
	}
	return total
}

// allreduceNodes swaps totals with a partner at doubling distances. To have a power of two of partners,
// the first nodes go in pairs, of which the second speaks for both.
func (x *execution) allreduceNodes(total []byte) []byte {
	n, here := len(x.comm.nodes), x.comm.here
	partners := 1 << (bits.Len(uint(n)) - 1)
	pairs := n - partners
	me := here - pairs
	if here < 2*pairs {
		if here%2 == 0 {
			x.send(here+1, total)
			return x.receive(here + 1)
		}
		total, me = x.merge(total, here-1), here/2
	}
	total = x.swapTotals(total, me, partners, func(step int) int { return min(2*(me^step)+1, (me^step)+pairs) })
	if here < 2*pairs {
		x.send(here-1, total)
	}
	return total
}

// halvingFrom is the size from which sending less is worth twice as many steps.
const halvingFrom = 64 << 10

// swapTotals reduces among a power of two of partners, of which this node is number me.
//
// Two partners each take one half of large data, and later swap the finished halves. A node then sends less than twice
// the data, however many nodes there are. Either way the elements are combined in the same order.
func (x *execution) swapTotals(total []byte, me, partners int, partnerAt func(step int) int) []byte {
	var from func(step int, total []byte) []byte
	from = func(step int, total []byte) []byte {
		if step == partners {
			return total
		}
		partner, unit := partnerAt(step), x.calls[x.last.slot].Unit
		if len(total) < halvingFrom || len(total) < 2*unit {
			x.send(partner, total)
			return from(2*step, x.merge(total, partner))
		}
		middle := len(total) / unit / 2 * unit
		mine, theirs := total[:middle], total[middle:]
		if me&step != 0 {
			mine, theirs = theirs, mine
		}
		x.send(partner, theirs)
		finished := from(2*step, x.merge(mine, partner))
		x.send(partner, finished)
		received := x.receive(partner)
		if x.expect(len(finished) == len(mine) && len(received) == len(theirs)) {
			copy(mine, finished)
			copy(theirs, received)
		}
		return total
	}
	return from(1, total)
}

// runTotal is the reduction of consecutive ranks of one group on one node.
type runTotal struct {
	span
	data []byte
}

// runs cuts a node's ranks into runs.
func (t *communicator) runs(n *node) []span {
	var runs []span
	for _, rank := range n.ranks {
		if last := len(runs) - 1; last >= 0 && runs[last].hi == rank && rank != t.split {
			runs[last].hi++
		} else {
			runs = append(runs, span{rank, rank + 1})
		}
	}
	return runs
}

// runTotals gives every node the total of every run, in rank order. From these follows any
// reduction whose order or membership does not go node by node.
func (x *execution) runTotals(kind Kind) []runTotal {
	t := x.comm
	var mine [][]byte
	for _, run := range t.runs(t.local()) {
		var total []byte
		_, first := t.local().within(run)
		// In a rooted reduction between two groups, the root's group gives nothing.
		if root := x.calls[first].Root; kind != Reduce || !t.inter() || root != NoRoot && t.facing(root) != t.facing(run.lo) {
			total = x.fold(first, run.hi-run.lo, nil)
		}
		mine = append(mine, total)
	}
	var totals []runTotal
	for place, parts := range x.everyNodes(mine) {
		if runs := t.runs(t.nodes[place]); x.expect(len(parts) == len(runs)) {
			for i, run := range runs {
				totals = append(totals, runTotal{run, parts[i]})
			}
		}
	}
	slices.SortFunc(totals, func(a, b runTotal) int { return a.lo - b.lo })
	return totals
}

func (x *execution) foldRuns(slot int, totals []runTotal, of span) []byte {
	var sum prefix
	for _, run := range totals {
		if run.lo >= of.lo && run.hi <= of.hi {
			sum.extend(x, slot, bytes.Clone(run.data))
		}
	}
	return sum.data
}

// prefix is the reduction of the ranks so far.
type prefix struct {
	data    []byte
	started bool
}

// extend adds the next data, whose bytes it takes over.
func (p *prefix) extend(x *execution, slot int, next []byte) {
	if p.started {
		x.combine(slot, next, p.data)
	}
	p.data = next
	p.started = true
}

func (x *execution) scan(inclusive bool) {
	t := x.comm
	if t.isAlone() && x.reduceInPieces() {
		return
	}
	totals := []runTotal{{span: span{0, t.split}}}
	if len(t.nodes) > 1 {
		totals = x.runTotals(Scan)
	}
	var sum prefix
	for _, run := range totals {
		ranks, first := t.local().within(run.span)
		if len(ranks) == 0 {
			sum.extend(x, 0, run.data)
		}
		for _, c := range x.calls[first:][:len(ranks)] {
			before := sum
			sum.extend(x, 0, c.Send.Snapshot())
			if inclusive {
				x.storeResult(c, sum.data)
			} else if before.started {
				x.storeResult(c, before.data)
			}
		}
	}
}
