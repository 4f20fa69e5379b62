package memcheck

import (
	"cmp"
	"fmt"
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
)

// Use is an MPI call's use of a buffer in the rank's own memory.
type Use struct {
	Call    string
	Site    job.Site
	Writes  bool
	Which   int  // tells the buffers of one call apart
	Exposes bool // it makes a window of the buffer, whose type is MPI_BYTE
}

func (u Use) access(bytes span) access { return access{bytes, u.Site, u.Writes, u.Call} }

// does says "MPI_Recv writes 16 of MPI_SHORT".
func (u Use) does(b *datatype.Buffer) string {
	if u.Exposes {
		return u.Call + " exposes " + byteCount(b.Count)
	}
	return fmt.Sprintf("%s %d of %s", u.access(span{}).verb(), b.Count, b.Type)
}

// eachBlock visits the blocks that hold part of a buffer's packed stream, with their offsets in that.
func eachBlock(b *datatype.Buffer, offset, size int, visit func(bytes span, offset int)) {
	if b.Type.Contiguous(b.Count) {
		start := b.Addr + b.Type.TrueLB() + offset
		visit(span{start, start + size}, offset)
		return
	}
	b.Runs(offset, size, func(run datatype.Run) {
		for i := range run.Count {
			start := run.Addr + i*run.Stride
			visit(span{start, start + run.Len}, offset)
			offset += run.Len
		}
	})
}

// FirstByte returns the address of the first byte of a buffer's packed stream.
func FirstByte(b *datatype.Buffer) (addr int) {
	eachBlock(b, 0, 1, func(bytes span, _ int) { addr = bytes.lo })
	return addr
}

// fit remembers that a call's datatype has been compared with an object, which spares a loop the search for it.
type fit struct {
	site   job.Site
	kind   *datatype.Type
	many   bool // the count was more than 1
	writes bool
	object span
	made   job.Site // of a block
}

const fittedSites = 251

// CheckBuffer checks that a buffer lies within its object, and has that object's type.
func (c *Checker) CheckBuffer(b *datatype.Buffer, u Use) {
	if b.Type == nil || b.Size() == 0 {
		return
	}
	lo, hi, _ := b.Type.Bounds(b.Addr, b.Count)
	bad := hi
	eachBlock(b, 0, b.Size(), func(bytes span, _ int) {
		if !c.shadow.any(bytes, rewrite.Forbidden|rewrite.Dead) {
			return
		}
		if first := c.firstBad(bytes, false); first < bytes.hi {
			bad = min(bad, first)
		}
	})
	now := fit{site: u.Site, kind: b.Type, many: b.Count > 1, writes: u.Writes}
	known := &c.fitted[(int(u.Site)*4+u.Which)%fittedSites]
	isKnown := known.site == now.site && known.kind == now.kind && known.many == now.many && known.writes == now.writes
	if isKnown && bad == hi && lo >= known.object.lo && hi <= known.object.hi {
		return
	}
	start := FirstByte(b)
	if block := c.heap.around(start); isKnown && bad == hi && block != nil && block.made == known.made && lo >= block.lo && hi <= block.hi {
		known.object = block.span
		return
	}
	o := c.objectAt(start, u.Site)
	switch {
	case bad < hi && (o == nil || o.block != nil && o.block.isFreed):
		if !c.findings.repeats(job.OverrunKind, u.Site) {
			c.reportAccess(u.access(span{lo, hi}), bad)
		}
		return
	case u.Writes && overlapsItself(b):
		c.Report(job.OverlapKind, "a datatype that is written to overlaps itself",
			"give each element bytes of its own: the displacements of MPI_Type_create_hvector and its kin count bytes", u.Site, u.does(b))
		now.object = span{lo, hi}
	case o == nil:
		now.object = span{lo, hi}
	case bad < hi || b.Type.IsRegular() && (lo < o.lo || hi > o.hi):
		c.reportCount(b, u, o, span{lo, hi})
		return
	default:
		c.checkType(b, u, o)
		now.object = span{min(o.lo, lo), max(o.hi, hi)}
		if o.block != nil {
			now.made = o.block.made
		}
	}
	*known = now
}

func (c *Checker) reportCount(b *datatype.Buffer, u Use, o *object, bytes span) {
	if o.block != nil && o.block.isBlamed || c.findings.repeats(job.OverrunKind, u.Site) {
		return
	}
	text := fmt.Sprintf("%s: %s of %s", u.does(b), byteRange(bytes.lo-o.lo, bytes.hi-o.lo), o.name)
	fix := "give a count and a datatype that fit it, or a larger buffer"
	if extent := b.Type.Extent(); extent > 0 && bytes.lo >= o.lo {
		fix += fmt.Sprintf(": there is room for a count of %d", max(o.hi-bytes.lo-b.Type.TrueExtent()+extent, 0)/extent)
	}
	title := "the count of " + u.Call + " passes the end of its buffer"
	if u.Exposes {
		title = "the size of " + u.Call + " passes the end of its memory"
		fix = "give the size in bytes of what is there"
	}
	c.report(job.OverrunKind, title, fix, u.Site, append([]job.Row{c.row(u.Site, text)}, o.history...)...)
	// What the call stores past the end would only make more findings.
	if o.block != nil {
		o.block.isBlamed = true
	}
}

// overlapsItself looks at the start of a buffer, which shows the pattern of all of it.
func overlapsItself(b *datatype.Buffer) bool {
	const mostBytes = 1 << 18
	t := b.Type
	if t.Order() == datatype.Ascending && (b.Count == 1 || max(t.Extent(), -t.Extent()) >= t.TrueExtent()) {
		return false
	}
	var blocks []span
	eachBlock(b, 0, min(b.Size(), mostBytes), func(bytes span, _ int) { blocks = append(blocks, bytes) })
	slices.SortFunc(blocks, func(x, y span) int { return cmp.Compare(x.lo, y.lo) })
	for i := 1; i < len(blocks); i++ {
		if blocks[i].lo < blocks[i-1].hi {
			return true
		}
	}
	return false
}

// CheckArgument checks an argument that is passed by address, and is no buffer. From then on it counts as set.
func (c *Checker) CheckArgument(addr, size int, name string, u Use) {
	if a := u.access(c.inMemory(uint64(addr), uint64(size))); c.shadow.any(a.span, rewrite.Watched-1) {
		a.by = fmt.Sprintf("%s's %s", u.Call, name)
		c.accessed(a)
	}
}

// Received notes that MPI has stored the first size bytes of a buffer.
func (c *Checker) Received(b *datatype.Buffer, size int) {
	if b.Type != nil && size > 0 {
		eachBlock(b, 0, size, func(bytes span, _ int) { c.shadow.set(bytes) })
	}
}
