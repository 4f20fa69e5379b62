package coll

import (
	"slices"
	"sync"

	"wrun/host/internal/mpi/bulk"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/sched"
)

// Large data is handled piece by piece, so that a piece stays in the cache for all ranks. Ranks that wait on a core help.

// inPieces calls do on pieces of the range from 0 to size.
func (x *execution) inPieces(size, unit int, do func(lo, hi int)) {
	// Nothing can stop the job within a slab.
	const slabWork = 64 << 20
	slab := max(max(slabWork/len(x.calls), sched.SharedFrom)/unit, 1) * unit
	for start := 0; start < size; start += slab {
		length := min(slab, size-start)
		x.task.Share(x.comm.tasks, length, unit, func(lo, hi int) { do(start+lo, start+hi) })
		x.task.Worked(length * len(x.calls))
	}
}

// denseBuffers returns the bytes of the calls' buffers that are in use, if each has exactly size and no gaps.
func (x *execution) denseBuffers(size int, of func(*Call) *datatype.Buffer) (all [][]byte, ok bool) {
	for _, c := range x.calls {
		b := of(c)
		if b.Type == nil {
			continue
		}
		bytes, dense := b.Bytes()
		if !dense || len(bytes) != size {
			return nil, false
		}
		all = append(all, bytes)
	}
	return all, true
}

func sendBuffer(c *Call) *datatype.Buffer { return &c.Send.Buffer }

func receiveBuffer(c *Call) *datatype.Buffer { return &c.Recv.Buffer }

// copyToAll stores large data in the receive buffer of each call that has one. It reports false, having done nothing, if they do not suit.
func (x *execution) copyToAll(data datatype.Buffer) bool {
	from, dense := data.Bytes()
	if !dense || len(from) < sched.SharedFrom {
		return false
	}
	outputs, ok := x.denseBuffers(len(from), receiveBuffer)
	if !ok {
		return false
	}
	x.inPieces(len(from), 1, func(lo, hi int) {
		for _, to := range outputs {
			bulk.Copy(to[lo:hi], from[lo:hi])
		}
	})
	return true
}

var pieceTotals = sync.Pool{New: func() any { return new([]byte) }}

// reduceInPieces does a large reduction or scan within the node, in the order of fold and of scan.
// It reports false, having done nothing, if the calls do not suit.
func (x *execution) reduceInPieces() bool {
	own := x.calls[x.last.slot]
	size, combine := own.Send.Size(), own.Combine
	if size < sched.SharedFrom || own.Guest {
		return false
	}
	inputs, ok := x.denseBuffers(size, sendBuffer)
	outputs, alsoOK := x.outputs(size)
	if !ok || !alsoOK {
		return false
	}
	if own.Kind == Scan || own.Kind == Exscan {
		x.inPieces(size, own.Unit, func(lo, hi int) { scanPiece(combine, inputs, outputs, lo, hi) })
	} else {
		x.inPieces(size, own.Unit, func(lo, hi int) { reducePiece(combine, inputs, outputs, lo, hi) })
	}
	return true
}

// output is where a rank gets its part of a result.
type output struct {
	bytes  []byte
	offset int // in the result
}

// outputs returns those of the ranks that get any part of a result of size bytes, if each can be written piece by piece.
func (x *execution) outputs(size int) (all []output, ok bool) {
	for slot, c := range x.calls {
		if c.Recv.Type == nil || c.Kind == Exscan && slot == 0 {
			continue
		}
		bytes, dense := c.Recv.Bytes()
		fits := len(bytes) == size
		if c.Kind == ReduceScatter { // in place, a part would overwrite the data of other pieces
			fits = c.Offset+len(bytes) <= size && !c.InPlace
		}
		if !dense || !fits {
			return nil, false
		}
		all = append(all, output{bytes, c.Offset})
	}
	return all, true
}

func reducePiece(combine reduce.Func, inputs [][]byte, outputs []output, lo, hi int) {
	total := pieceTotals.Get().(*[]byte)
	*total = append((*total)[:0], inputs[len(inputs)-1][lo:hi]...)
	for i := len(inputs) - 2; i >= 0; i-- {
		combine(*total, inputs[i][lo:hi])
	}
	for _, to := range outputs {
		start, end := max(lo, to.offset), min(hi, to.offset+len(to.bytes))
		if start < end {
			bulk.Copy(to.bytes[start-to.offset:], (*total)[start-lo:end-lo])
		}
	}
	pieceTotals.Put(total)
}

// scanPiece gives output i the reduction of the inputs up to i. In an exclusive scan that output is the next rank's,
// and may be that rank's input, so the last is copied first.
func scanPiece(combine reduce.Func, inputs [][]byte, outputs []output, lo, hi int) {
	for i, to := range slices.Backward(outputs) {
		copy(to.bytes[lo:hi], inputs[i][lo:hi])
	}
	for i := 1; i < len(outputs); i++ {
		combine(outputs[i].bytes[lo:hi], outputs[i-1].bytes[lo:hi])
	}
}
