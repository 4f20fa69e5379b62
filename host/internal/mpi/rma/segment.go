package rma

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/transport/wire"
)

const (
	// cacheLine keeps the parts of an allocated window from sharing one.
	cacheLine = 64
	// largestStep bounds the room that a chunk holds ready for later windows.
	largestStep = 16 << 20
)

// arena is the chunks of one communicator on one node. Small windows share a chunk, since a mapping for
// each window and rank would soon reach the kernel's limit. All ranks that see a chunk are in all its windows.
type arena struct {
	comm    wire.Context
	current *chunk
	bytes   int // in its live chunks
}

type chunk struct {
	arena   *arena
	segment *memory.Segment
	used    int
	windows int
}

// Placement is where a window lies in a shared segment.
type Placement struct {
	Segment *memory.Segment
	Offset  int
}

// layOut gives each target that the node holds a copy of its offset, and returns their total size.
func (w *Window) layOut(everyone bool) (size int) {
	for i := range w.targets {
		t := &w.targets[i]
		if t.local == nil && !everyone {
			continue
		}
		if w.flavor == abi.WinFlavorAllocate {
			size = roundUp(size, max(cacheLine, t.Align))
		}
		t.offset = size
		size += t.Size
	}
	return size
}

// Share puts the node's parts of a new window in a shared segment, if they take at most limit bytes.
// A shared window that spans nodes gets a whole copy on each. comm names the communicator that it is made from.
// spare bytes follow the window.
func (w *Window) Share(comm wire.Context, limit, spare int) bool {
	mirrored := w.flavor == abi.WinFlavorShared && len(w.nodes) > 1
	size, align := w.layOut(mirrored), cacheLine
	for _, t := range w.targets {
		align = max(align, t.Align)
	}
	if size > limit {
		return false
	}
	table := w.table
	table.mu.Lock()
	defer table.mu.Unlock()
	var start int
	w.chunk, start = table.reserve(comm, size+spare, align)
	if w.chunk == nil {
		return false
	}
	for i := range w.targets {
		w.targets[i].offset += start
	}
	if mirrored {
		w.mirror = newMirror(w, newReplica(w.chunk.segment.Bytes()[start:], size))
	}
	return true
}

func (t *Table) reserve(comm wire.Context, size, align int) (_ *chunk, offset int) {
	a := t.arenas[comm]
	if a == nil {
		a = &arena{comm: comm}
	}
	c := a.current
	if c == nil || roundUp(c.used, align)+size >= len(c.segment.Bytes()) {
		segment, err := memory.NewSegment(roundUp(max(size, 1, min(a.bytes, largestStep)), memory.PageSize))
		if err != nil {
			return nil, 0
		}
		c = &chunk{arena: a, segment: segment}
		a.current = c
		t.arenas[comm] = a
		a.bytes += len(segment.Bytes())
	}
	offset = roundUp(c.used, align)
	c.used = offset + size
	c.windows++
	return c, offset
}

func (t *Table) release(c *chunk) {
	c.windows--
	if c.windows > 0 {
		return
	}
	a := c.arena
	a.bytes -= len(c.segment.Bytes())
	if a.bytes == 0 {
		delete(t.arenas, a.comm)
	}
	if a.current == c {
		a.current = nil
	}
	c.segment.Close()
}

// Placement returns where a rank's part lies, if this node has it in a shared segment.
func (w *Window) Placement(rank int) (Placement, bool) {
	t := &w.targets[rank]
	if w.chunk == nil || t.local == nil && w.mirror == nil {
		return Placement{}, false
	}
	return Placement{w.chunk.segment, t.offset}, true
}

// Mirrored reports whether the window is shared across hosts.
func (w *Window) Mirrored() bool { return w.mirror != nil }

func (w *Window) mapped(rank int) []byte {
	t := &w.targets[rank]
	return w.chunk.segment.Bytes()[t.offset:][:t.Size]
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Seal says that every local rank has mapped the window's segment, which then needs no descriptor.
func (w *Window) Seal() {
	if w.chunk != nil {
		w.table.mu.Lock()
		defer w.table.mu.Unlock()
		w.chunk.segment.Seal()
	}
}
