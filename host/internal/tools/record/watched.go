package record

import (
	"encoding/binary"
	"math/bits"

	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
)

// watched is the set of bytes whose accesses matter, with a bit for each granule.
type watched struct {
	now, lasting bitmap
	shadow       []byte                                         // has rewrite.Watched wherever now has a bit
	ever         [addressSpace / granule / 64 / chunkWords]bool // which chunks of now have had a bit set
	lent         []span                                         // where now has more than lasting
}

// span is the bytes, or the bits, from lo up to hi.
type span struct{ lo, hi int }

// maxLent is the number of spans past which one stands for many.
const maxLent = 1024

// chunkWords is how many words of a bitmap a search skips at once: those of 256 KiB.
const chunkWords = 1 << 10

const (
	granule      = 4 // bytes
	addressSpace = rewrite.ShadowAt
	bitmapSize   = addressSpace / granule / 8
)

func granules(lo, hi int) span {
	return span{max(lo, 0) / granule, (min(hi, addressSpace) + granule - 1) / granule}
}

// Watch adds the bytes from lo up to hi: for good if lasting, else until Unwatch.
func (w *watched) Watch(lo, hi int, lasting bool) {
	s := granules(lo, hi)
	for chunk := s.lo / 64 / chunkWords; chunk*chunkWords*64 < s.hi; chunk++ {
		w.ever[chunk] = true
	}
	w.mirror(s, true) // even if the bits were there: a guard zone may have taken the shadow's
	switch changed := w.now.set(s); {
	case lasting:
		w.lasting.set(s)
	case changed && len(w.lent) < maxLent:
		w.lent = append(w.lent, s)
	case changed:
		last := &w.lent[maxLent-1]
		last.lo = min(last.lo, s.lo)
		last.hi = max(last.hi, s.hi)
	}
}

// Unwatch leaves only the lasting bytes watched.
func (w *watched) Unwatch() {
	for _, s := range w.lent {
		for i := s.lo / 64; i*64 < s.hi; i++ {
			if ended := w.now.word(i) &^ w.lasting.word(i); ended != 0 { // a store would make the system supply the page
				w.now.put(i, w.lasting.word(i))
				w.unmirror(i, ended)
			}
		}
	}
	w.lent = w.lent[:0]
}

// mirror sets or clears rewrite.Watched in the shadow of some granules.
func (w *watched) mirror(granules span, isWatched bool) {
	const everywhere = rewrite.EveryByte * rewrite.Watched
	le := binary.LittleEndian
	change := func(old uint64) uint64 {
		if isWatched {
			return old | everywhere
		}
		return old &^ everywhere
	}
	rest := w.shadow[min(granules.lo*granule, len(w.shadow)):min(granules.hi*granule, len(w.shadow))]
	for ; len(rest) >= 2*granule; rest = rest[2*granule:] {
		le.PutUint64(rest, change(le.Uint64(rest)))
	}
	if len(rest) >= granule {
		le.PutUint32(rest, uint32(change(uint64(le.Uint32(rest)))))
	}
}

// unmirror takes the granules that have a bit in the i'th word out of the shadow.
func (w *watched) unmirror(i int, word uint64) {
	for ; word != 0; word &= word + word&-word {
		first := bits.TrailingZeros64(word)
		count := bits.TrailingZeros64(^(word >> first))
		w.mirror(span{64*i + first, 64*i + first + count}, false)
	}
}

// any reports whether a byte from lo up to hi is watched.
func (w *watched) any(lo, hi int) bool {
	s := granules(lo, hi)
	for i := s.lo / 64; lo < hi && i*64 < s.hi; i++ {
		if !w.ever[i/chunkWords] {
			i |= chunkWords - 1
		} else if word := w.now.word(i); word != 0 && word&s.mask(i) != 0 {
			return true
		}
	}
	return false
}

// anyOf is any for a run whose stride is not negative. It may count the gaps in.
func (w *watched) anyOf(run datatype.Run) bool {
	if run.Stride <= run.Len+64*granule {
		return w.any(run.Addr, end(run))
	}
	for at := run.Addr; at < end(run); at += run.Stride {
		if w.any(at, at+run.Len) {
			return true
		}
	}
	return false
}

func end(run datatype.Run) int { return run.Addr + (run.Count-1)*run.Stride + run.Len }

// mask returns the bits of a span that lie in the i'th word, of which there must be some.
func (s span) mask(i int) uint64 {
	const all = ^uint64(0)
	return all << (max(s.lo-i*64, 0) & 63) & (all >> (max(i*64+64-s.hi, 0) & 63))
}

type bitmap []byte

func (b bitmap) word(i int) uint64      { return binary.LittleEndian.Uint64(b[8*i:]) }
func (b bitmap) put(i int, word uint64) { binary.LittleEndian.PutUint64(b[8*i:], word) }

func (b bitmap) set(s span) (changed bool) {
	for i := s.lo / 64; s.lo < s.hi && i*64 < s.hi; i++ {
		if old := b.word(i); old|s.mask(i) != old {
			b.put(i, old|s.mask(i))
			changed = true
		}
	}
	return changed
}
