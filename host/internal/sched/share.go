package sched

import (
	"runtime"
	"sync/atomic"
)

const (
	// SharedFrom is the number of bytes from which two cores handle them sooner than one.
	SharedFrom = 128 << 10
	// pieceBytes is small enough for a piece, and what is made from it, to stay in a core's own cache.
	pieceBytes = 32 << 10
)

// sharedWork is work on a range of bytes, of which several tasks take pieces. Some start at the front, and some at the back.
type sharedWork struct {
	do          func(lo, hi int)
	size, piece int
	pieces      int32

	taken, done atomic.Int32
	front, back atomic.Int32
}

// Share calls do on pieces of the range from 0 to size, each a multiple of unit. Those of the tasks that wait on a core
// help, but the work never depends on them. t may be among them. do must neither wait nor enter a guest.
func (t *Task) Share(tasks []*Task, size, unit int, do func(lo, hi int)) {
	w := &sharedWork{do: do, size: size, piece: max(pieceBytes/unit, 1) * unit}
	w.pieces = int32((size + w.piece - 1) / w.piece)
	// A task keeps to its end from one call to the next, so the bytes there tend to stay in its core's cache.
	fromFront, helpers := true, 0
	for i, other := range tasks {
		front := i < len(tasks)/2
		switch {
		case other == t:
			fromFront = front
		case helpers < t.scheduler.cores-1 && other.HasCore() && other.errands.Load() == nil:
			other.Interject(func() { w.work(front) })
			helpers++
		}
	}
	w.work(fromFront)
	for w.done.Load() < w.pieces {
		runtime.Gosched()
	}
}

func (w *sharedWork) work(fromFront bool) {
	for w.taken.Add(1) <= w.pieces {
		var i int32
		if fromFront {
			i = w.front.Add(1) - 1
		} else {
			i = w.pieces - w.back.Add(1)
		}
		lo := int(i) * w.piece
		w.do(lo, min(lo+w.piece, w.size))
		w.done.Add(1)
	}
}
