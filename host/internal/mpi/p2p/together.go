package p2p

import (
	"runtime"
	"sync/atomic"

	"wrun/host/internal/mpi/bulk"
	"wrun/host/internal/sched"
)

const (
	// togetherFrom is the size from which two cores copy a message sooner than one.
	togetherFrom = 256 << 10
	pieceSize    = 32 << 10
)

// jointCopy is one copy that two ranks work at from its two ends.
type jointCopy struct {
	dst, src     []byte
	pieces       int32
	taken, moved atomic.Int32
}

// copyTogether copies a large message. If the rank on its other side is waiting, that helps;
// the copy never depends on it. The lower rank takes the front, so each half tends to stay in one core's cache.
func copyTogether(dst, src []byte, other *sched.Task, front bool) {
	c := &jointCopy{dst: dst, src: src, pieces: int32((len(src) + pieceSize - 1) / pieceSize)}
	other.Suggest(func() { c.work(!front) })
	for c.work(front); c.moved.Load() < c.pieces; {
		runtime.Gosched()
	}
}

func (c *jointCopy) work(front bool) {
	for i := int32(0); c.taken.Add(1) <= c.pieces; i++ {
		at := int(i) * pieceSize
		if !front {
			at = int(c.pieces-1-i) * pieceSize
		}
		bulk.Copy(c.dst[at:], c.src[at:min(at+pieceSize, len(c.src))])
		c.moved.Add(1)
	}
}
