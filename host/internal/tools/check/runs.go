package check

import "wrun/host/internal/mpi/datatype"

// extent is a run with its blocks in rising order, and its bounds.
type extent struct {
	lo, hi        int
	width, stride int // of its blocks
}

func extentOf(run datatype.Run) extent {
	lo, hi := run.Bounds()
	e := extent{lo, hi, run.Len, max(run.Stride, -run.Stride)}
	if run.Count == 1 || e.stride <= e.width {
		return solid(e.lo, e.hi)
	}
	return e
}

func solid(lo, hi int) extent { return extent{lo, hi, hi - lo, max(hi-lo, 1)} }

func (e extent) shifted(by int) extent {
	e.lo = e.lo + by
	e.hi = e.hi + by
	return e
}

// blockAfter returns the start of the first block that ends after addr. It may lie past the extent's end.
func (e extent) blockAfter(addr int) int {
	if addr < e.lo+e.width {
		return e.lo
	}
	return e.lo + ((addr-e.lo-e.width)/e.stride+1)*e.stride
}

// overlap returns the first bytes that two extents have in common.
func overlap(a, b extent) (lo, hi int, ok bool) {
	// With equal strides the blocks keep their distance, so the first few decide.
	const decisive = 4
	for at, steps := max(a.lo, b.lo), 0; a.stride != b.stride || steps < decisive; steps++ {
		x, y := a.blockAfter(at), b.blockAfter(at)
		if x >= a.hi || y >= b.hi {
			break
		}
		at = max(x, y)
		hi = min(x+a.width, y+b.width)
		if at < hi {
			return at, hi, true
		}
	}
	return 0, 0, false
}
