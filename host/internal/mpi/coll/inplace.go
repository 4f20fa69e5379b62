package coll

import (
	"slices"

	"wrun/host/internal/mpi/datatype"
)

// An all-to-all in place overwrites data that is still to be sent.

// swapInPlace has each pair of one node's ranks swap their blocks, which needs no copy of the whole.
// It reports false, having done nothing, unless all are in place and agree on the sizes.
func (x *execution) swapInPlace() bool {
	if !x.comm.isAlone() || slices.ContainsFunc(x.calls, func(c *Call) bool { return !c.InPlace }) {
		return false
	}
	calls, n, bytes := x.calls, len(x.calls), 0
	for i := range n {
		for j := range i {
			a, b := calls[i].Recv.At(j), calls[j].Recv.At(i)
			if a.Size() != b.Size() {
				return false
			}
			bytes += a.Size()
		}
		x.task.Worked(i)
	}
	// Each of the two ranks of a pair stands for half of their block.
	mean := bytes/(n*n) + 1
	x.inPieces(mean*n*n, 1, func(lo, hi int) {
		for pair := lo / mean; pair*mean < hi; pair++ {
			i, j := pair/n, pair%n
			if i == j {
				continue
			}
			a, b := calls[i].Recv.At(j), calls[j].Recv.At(i)
			start, size := 0, a.Size()/2
			if i > j { // the second half
				start, size = size, a.Size()-size
			}
			swap(&a, &b, start+stretch(lo-pair*mean, mean, size), start+stretch(hi-pair*mean, mean, size))
		}
	})
	return true
}

// swap exchanges the packed bytes from lo up to hi.
func swap(a, b *datatype.Buffer, lo, hi int) {
	var room [4 << 10]byte
	for ; lo < hi; lo += len(room) {
		aside := room[:min(len(room), hi-lo)]
		a.Pack(aside, lo)
		datatype.CopyPart(a, b, lo, lo+len(aside))
		b.Unpack(aside, lo)
	}
}

// snapshotInPlace copies the data aside instead.
func (x *execution) snapshotInPlace() {
	for _, c := range x.calls {
		if c.Kind != Alltoall || !c.InPlace {
			continue
		}
		c.Send = Blocks{List: make([]datatype.Buffer, x.comm.split)}
		for peer := range c.Send.List {
			block := c.Recv.At(peer)
			c.Send.List[peer] = datatype.Raw(block.Snapshot())
			x.task.Worked(c.Send.List[peer].Size())
		}
	}
}
