package p2p

import (
	"runtime"
	"sync/atomic"

	"wrun/host/internal/job"
)

const (
	cacheLine  = 64
	inboxCells = 512
	// inboxLimit is the largest message for which two copies cost less than the sender's matching it.
	inboxLimit = 4 << 10
)

// inbox is a ring of messages with many writers and, under the matcher's lock, one reader.
// The reader writes to no cell, so a small message costs one transfer of a cache line between cores.
//
// Positions count up for ever. A message takes one for each cache line of its data, and its first has the cell.
type inbox struct {
	cells [inboxCells]cell
	// lines has the data that does not fit a cell. A message that starts near the end runs on into the extra room.
	lines [inboxCells*cacheLine + inboxLimit]byte

	tail  atomic.Uint64 // the next position that a writer gets
	limit atomic.Uint64 // the positions below this are known to be free, which spares writers a look at head
	_     [48]byte
	head  atomic.Uint64 // the position of the first message
	_     [56]byte
}

// cell fills one cache line.
type cell struct {
	written atomic.Uint64 // its position plus one, once all else is there
	Envelope
	number uint64
	from   job.Rank
	size   int32
	small  [24]byte
}

func positionsFor(size int) uint64 { return uint64(max(size+cacheLine-1, cacheLine) / cacheLine) }

func (c *cell) header() header { return header{c.Envelope, c.from, int(c.size), c.number} }

// put adds a copy of a message, and reports whether there was room.
func (in *inbox) put(t *Transfer) bool {
	position, ok := in.reserve(positionsFor(t.Size))
	if !ok {
		return false
	}
	c := &in.cells[position%inboxCells]
	// The reader may be watching the cell, and would take it back between stores that are far apart. So data goes first.
	t.Buffer.Pack(in.room(position, t.Size), 0)
	c.Envelope = t.Envelope
	c.number = t.Number
	c.from = t.from
	c.size = int32(t.Size)
	c.written.Store(position + 1)
	return true
}

func (in *inbox) reserve(count uint64) (position uint64, ok bool) {
	for {
		position = in.tail.Load()
		if position+count > in.limit.Load() {
			limit := in.head.Load() + inboxCells
			if position+count > limit {
				return 0, false
			}
			in.limit.Store(limit)
		}
		if in.tail.CompareAndSwap(position, position+count) {
			return position, true
		}
	}
}

// room returns where the data of the message at a position lies.
func (in *inbox) room(position uint64, size int) []byte {
	i := position % inboxCells
	if small := &in.cells[i].small; size <= len(small) {
		return small[:size]
	}
	return in.lines[i*cacheLine:][:size]
}

// first returns the first message, or nil if there is none or its sender is still writing it.
func (in *inbox) first() *cell {
	head := in.head.Load()
	if c := &in.cells[head%inboxCells]; c.written.Load() == head+1 {
		return c
	}
	return nil
}

// awaitFirst is first for an inbox that is not empty. A sender never waits while it writes.
func (in *inbox) awaitFirst() *cell {
	for in.first() == nil {
		runtime.Gosched()
	}
	return in.first()
}

// data returns that of the first message.
func (in *inbox) data(first *cell) []byte { return in.room(in.head.Load(), int(first.size)) }

// drop gives the first message's room back to the writers.
func (in *inbox) drop(first *cell) { in.head.Store(in.head.Load() + positionsFor(int(first.size))) }
