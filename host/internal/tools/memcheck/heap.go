package memcheck

import (
	"fmt"

	"github.com/tidwall/btree"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
)

const (
	// heapGuard is the size of the zone after a block, as in the SDK's checked_heap.c.
	heapGuard = 64
	// beyondHeap is how much is forbidden past the highest block so far.
	beyondHeap = 4 << 10
	// maxMarked is how much of a block is marked as unset, or as freed. Shadow that is marked takes memory,
	// and programs ask for huge blocks of which they use little.
	maxMarked = 256 << 20
)

// block is a block of the heap, or one that MPI has allocated.
type block struct {
	span
	chunk       int // where its guard zone starts
	made, freed job.Site
	isFreed     bool
	isBlamed    bool // for an access; one fault of a block is enough to tell
}

// heap holds the live blocks, and each freed one until its bytes are used again.
type heap struct {
	blocks, fromMPI btree.Map[int, *block] // by chunk. One of MPI's lies within one of the others, if the guest tells of those.
	top             int                    // of all chunks so far

	quarantine []*block // the oldest first
	waiting    int      // their bytes
}

// around returns the block whose bytes or guard zones hold an address, or nil.
func (h *heap) around(addr int) *block {
	if b := around(&h.fromMPI, addr); b != nil {
		return b
	}
	return around(&h.blocks, addr)
}

func around(blocks *btree.Map[int, *block], addr int) (found *block) {
	blocks.Descend(addr, func(_ int, b *block) bool {
		if addr < b.hi+heapGuard {
			found = b
		}
		return false
	})
	return found
}

// nearest returns the last block that starts below an address in the heap, or nil.
func (h *heap) nearest(addr int) (found *block) {
	h.blocks.Descend(addr, func(_ int, b *block) bool {
		found = b
		return false
	})
	return found
}

func (h *heap) sizeOf(addr int) int {
	if b := around(&h.blocks, addr); b != nil && b.lo == addr && !b.isFreed {
		return b.size()
	}
	return 0
}

// forget drops the blocks whose chunks have bytes in a range.
func (h *heap) forget(bytes span) {
	for {
		b := h.nearest(bytes.hi - 1)
		if b == nil || b.hi+heapGuard <= bytes.lo {
			return
		}
		h.blocks.Delete(b.chunk)
	}
}

func marked(bytes span) span { return span{bytes.lo, min(bytes.hi, bytes.lo+maxMarked)} }

func (c *Checker) allocated(bytes span, chunk int, isZeros bool) {
	h := &c.heap
	if chunk < 0 || chunk > bytes.lo {
		return
	}
	whole := span{chunk, min(bytes.hi+heapGuard, len(c.shadow))}
	h.forget(whole)
	h.blocks.Set(chunk, &block{span: bytes, chunk: chunk, made: c.Guest.Caller()})

	// Past the old top the shadow has never been marked.
	stale := span{bytes.lo, max(bytes.lo, min(bytes.hi, h.top+beyondHeap))}
	if isZeros {
		c.shadow.mark(stale, 0)
	} else {
		unset := marked(bytes)
		c.shadow.mark(unset, rewrite.Unset)
		c.shadow.mark(span{unset.hi, max(unset.hi, stale.hi)}, 0)
	}
	if whole.hi > h.top {
		h.top = whole.hi
		whole.hi = min(whole.hi+beyondHeap, len(c.shadow))
	}
	c.shadow.mark(span{whole.lo, bytes.lo}, rewrite.Forbidden)
	c.shadow.mark(span{bytes.hi, whole.hi}, rewrite.Forbidden)
}

// freed takes a block into quarantine, unless addr is 0. It returns a chunk that has left the quarantine, or 0.
func (c *Checker) freed(addr int) (chunk int) {
	h := &c.heap
	switch b := around(&h.blocks, addr); {
	case addr == 0:
	case b == nil || b.lo != addr || b.isFreed:
		c.badFree(addr, b)
	default:
		c.checkNotLent(b.span, "is freed", func() job.Row {
			return c.row(c.Guest.Caller(), c.calleeOr(c.Guest.Caller(), "a call")+" releases it")
		})
		b.isFreed = true
		b.isBlamed = false
		b.freed = c.Guest.Caller()
		c.shadow.mark(marked(b.span), rewrite.Forbidden)
		h.quarantine = append(h.quarantine, b)
		h.waiting += b.hi + heapGuard - b.chunk
	}
	if h.waiting <= c.Quarantine {
		return 0
	}
	oldest := h.quarantine[0]
	h.quarantine[0] = nil
	h.quarantine = h.quarantine[1:]
	h.waiting -= oldest.hi + heapGuard - oldest.chunk
	return oldest.chunk
}

func (c *Checker) badFree(addr int, b *block) {
	site := c.Guest.Caller()
	if c.findings.repeats(job.BadFreeKind, site) {
		return
	}
	frees := c.calleeOr(site, "a call") + " releases "
	const fix = "free each block once, by the address that its allocation returned"
	switch o := c.objectAt(addr, site); {
	case b != nil && b.lo == addr:
		c.report(job.BadFreeKind, "a block is freed twice", fix, site, append([]job.Row{c.row(site, frees+"it again")}, c.history(b)...)...)
	case o != nil:
		text := fmt.Sprintf("%sthe address of byte %d of %s", frees, addr-o.lo, o.name)
		c.report(job.BadFreeKind, "what is freed is not the start of a block", fix, site, append([]job.Row{c.row(site, text)}, o.history...)...)
	default:
		c.report(job.BadFreeKind, "what is freed is no block", fix, site, c.row(site, fmt.Sprintf("%sthe address %#x", frees, uint64(addr))))
	}
}

// history says where a block was allocated, and where it was freed if it has been.
func (c *Checker) history(b *block) []job.Row {
	rows := []job.Row{c.row(b.made, fmt.Sprintf("%s gave the block %s", c.calleeOr(b.made, "a call"), byteCount(b.size())))}
	if b.isFreed {
		rows = append(rows, c.row(b.freed, c.calleeOr(b.freed, "a call")+" released it"))
	}
	return rows
}

// Allocated takes a block that MPI gives the user at a site, with guard bytes to spare after it.
func (c *Checker) Allocated(addr, size, guard int, site job.Site) {
	bytes := span{addr, addr + size}
	c.heap.fromMPI.Set(addr, &block{span: bytes, chunk: addr, made: site})
	c.shadow.mark(span{bytes.hi, bytes.hi + guard}, rewrite.Forbidden)
	if c.heap.top > 0 { // only a guest that tells of its heap follows unset values
		c.shadow.mark(marked(bytes), rewrite.Unset)
	}
}

// Freeing undoes Allocated, before the guest's allocator gets the block back.
func (c *Checker) Freeing(addr, guard int) {
	if b, ok := c.heap.fromMPI.Delete(addr); ok {
		c.shadow.mark(span{b.hi, b.hi + guard}, 0)
	}
}

// IsUsedAgain reports whether a new block lies where an earlier one may have.
func (c *Checker) IsUsedAgain(addr int) bool { return addr < c.heap.top }

// newStack takes a part of the heap that is no block, and that a new thread gets for its stack and its own variables.
func (c *Checker) newStack(bytes span) {
	h := &c.heap
	h.forget(bytes)
	c.shadow.mark(span{bytes.lo, max(bytes.lo, min(bytes.hi, h.top+beyondHeap))}, 0)
	h.top = max(h.top, bytes.hi)
}
