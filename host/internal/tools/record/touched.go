package record

import (
	"cmp"
	"math/bits"
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
)

// touched is the bytes that each source has accessed. Short and scattered accesses set bits in pages, where they
// merge whatever their order. Long runs are kept as they are, so that they cost the same at any length.
type touched struct {
	pages  map[pageKey]*page // but for the first few
	recent [1 << recentBits]*page
	used   []*page
	spare  []*page
	long   map[piece]struct{}

	pieces []piece // these two are kept for their storage
	runs   []datatype.Run
}

const (
	pageSize   = 64 * 64
	longBlock  = 2 * pageSize // bytes
	recentBits = 10
	fewPages   = 4
	longRun    = 32 // blocks

	// So many pages, or long runs, take about a megabyte.
	maxPages, maxLong = 1 << 11, 1 << 13
)

// pageKey is a source and the number of a page, and sorts in that order.
type pageKey uint64

const numberBits = 24

func (k pageKey) source() source { return source(k >> numberBits) }
func (k pageKey) start() int     { return int(k%(1<<numberBits)) * pageSize }

type page struct {
	pageKey
	filled uint64 // which words are not zero
	words  [64]uint64
}

// piece is a run of one source. Its stride is more than its length, or 0 if it is one block.
type piece struct {
	source
	datatype.Run
}

func solid(addr, size int) datatype.Run { return datatype.Run{Addr: addr, Len: size, Count: 1} }

func (t *touched) crowded() bool { return len(t.used) >= maxPages || len(t.long) >= maxLong }

// add takes a run whose stride is not negative.
func (t *touched) add(s source, run datatype.Run) {
	switch {
	case run.Addr < 0: // the loop ran off the start of the memory, and trapped
	case run.Count == 1 || run.Stride <= run.Len:
		t.addBlock(s, run.Addr, end(run)-run.Addr)
	case run.Count >= longRun:
		t.addLong(piece{s, run})
	default:
		for i := range run.Count {
			t.addBlock(s, run.Addr+i*run.Stride, run.Len)
		}
	}
}

func (t *touched) addLong(p piece) {
	if t.long == nil {
		t.long = map[piece]struct{}{}
	}
	t.long[p] = struct{}{}
}

func (t *touched) addBlock(s source, addr, size int) {
	if size >= longBlock {
		t.addLong(piece{s, solid(addr, size)})
		return
	}
	for block := (span{addr, addr + size}); addr < block.hi; {
		p := t.page(pageKey(s)<<numberBits | pageKey(addr)/pageSize)
		for limit := min(block.hi, addr&^(pageSize-1)+pageSize); addr < limit; addr = addr&^63 + 64 {
			i := addr >> 6
			p.words[i&63] |= block.mask(i)
			p.filled |= 1 << (i & 63)
		}
	}
}

func (t *touched) page(key pageKey) *page {
	const golden = 0x9e3779b97f4a7c15
	recent := &t.recent[key*golden>>(64-recentBits)]
	if p := *recent; p != nil && p.pageKey == key && p.filled != 0 {
		return p
	}
	p := t.pages[key]
	for i := 0; p == nil && i < min(len(t.used), fewPages); i++ {
		if t.used[i].pageKey == key {
			p = t.used[i]
		}
	}
	if p == nil {
		p = t.newPage(key)
	}
	*recent = p
	return p
}

func (t *touched) newPage(key pageKey) (p *page) {
	if n := len(t.spare); n > 0 {
		p = t.spare[n-1]
		t.spare = t.spare[:n-1]
	} else {
		p = new(page)
	}
	p.pageKey = key
	t.used = append(t.used, p)
	if len(t.used) > fewPages {
		if t.pages == nil {
			t.pages = map[pageKey]*page{}
		}
		t.pages[key] = p
	}
	return p
}

// empty appends a page's blocks, in rising order, and clears it.
func (p *page) empty(pieces []piece) []piece {
	for ; p.filled != 0; p.filled &= p.filled - 1 {
		i := bits.TrailingZeros64(p.filled)
		for word := p.words[i]; word != 0; word &= word + word&-word {
			first := bits.TrailingZeros64(word)
			addr := p.start() + i*64 + first
			size := bits.TrailingZeros64(^(word >> first))
			if n := len(pieces) - 1; n >= 0 && pieces[n].source == p.source() && end(pieces[n].Run) == addr {
				pieces[n].Len += size
			} else {
				pieces = append(pieces, piece{p.source(), solid(addr, size)})
			}
		}
		p.words[i] = 0
	}
	return pieces
}

func (t *touched) drain(yield func(site job.Site, write bool, runs []datatype.Run)) {
	if len(t.used)+len(t.long) == 0 {
		return
	}
	pieces := t.pieces[:0]
	slices.SortFunc(t.used, func(a, b *page) int { return cmp.Compare(a.pageKey, b.pageKey) })
	for _, p := range t.used {
		pieces = p.empty(pieces)
		if len(t.pages) > 0 {
			delete(t.pages, p.pageKey)
		}
	}
	t.spare = append(t.spare, t.used...)
	t.used = t.used[:0]
	if len(t.long) > 0 {
		for p := range t.long {
			pieces = append(pieces, p)
		}
		clear(t.long)
		// Columns join into solid blocks, which may then join others.
		for range 2 {
			slices.SortFunc(pieces, func(a, b piece) int {
				return cmp.Or(int(a.source-b.source), a.Stride-b.Stride, a.Count-b.Count, a.Addr-b.Addr, a.Len-b.Len)
			})
			pieces = joinNeighbours(pieces)
		}
	}
	runs := t.runs[:0]
	for i, p := range pieces {
		runs = appendStrided(runs, p.Run)
		if i+1 == len(pieces) || pieces[i+1].source != p.source {
			yield(p.site(), p.writes(), runs)
			runs = runs[:0]
		}
	}
	t.pieces = pieces
	t.runs = runs
}

// joinNeighbours makes one of each series of pieces that have one shape, and whose blocks meet.
func joinNeighbours(pieces []piece) []piece {
	joined := pieces[:0]
	for _, p := range pieces {
		if n := len(joined) - 1; n >= 0 {
			last := &joined[n]
			if last.source == p.source && last.Stride == p.Stride && last.Count == p.Count && last.Addr <= p.Addr && p.Addr <= last.Addr+last.Len {
				last.Len = max(last.Len, p.Addr+p.Len-last.Addr)
				if last.Count > 1 && last.Len >= last.Stride {
					last.Run = solid(last.Addr, end(last.Run)-last.Addr)
				}
				continue
			}
		}
		joined = append(joined, p)
	}
	return joined
}

// appendStrided adds a run, as one more block of the last if it is that.
func appendStrided(runs []datatype.Run, run datatype.Run) []datatype.Run {
	if n := len(runs) - 1; n >= 0 && run.Count == 1 && runs[n].Len == run.Len {
		last := &runs[n]
		if last.Count == 1 && run.Addr > end(*last) {
			last.Stride = run.Addr - last.Addr
		}
		if run.Addr == last.Addr+last.Count*last.Stride {
			last.Count++
			return runs
		}
	}
	return append(runs, run)
}
