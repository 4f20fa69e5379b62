package memcheck

import (
	"encoding/binary"

	"wrun/host/internal/module/rewrite"
)

// shadow has a byte for each of the rank's. Its methods go a word at a time, and never change what is watched.
type shadow []byte

const word = 8

var le = binary.LittleEndian

func inEveryByte(bits uint8) uint64 { return rewrite.EveryByte * uint64(bits) }

// update keeps some bits of each byte, and adds others. It does not store what is there already,
// which would make the system supply the page.
func (s shadow) update(bytes span, kept, added uint8) {
	rest := s[bytes.lo:bytes.hi]
	for ; len(rest) >= word; rest = rest[word:] {
		old := le.Uint64(rest)
		if now := old&inEveryByte(kept) | inEveryByte(added); now != old {
			le.PutUint64(rest, now)
		}
	}
	for i, old := range rest {
		rest[i] = old&kept | added
	}
}

// mark gives some bytes just those bits.
func (s shadow) mark(bytes span, bits uint8) { s.update(bytes, rewrite.Watched, bits) }

// set notes that some bytes have been stored in.
func (s shadow) set(bytes span) { s.update(bytes, rewrite.Watched|rewrite.Forbidden, 0) }

// first returns the first address that has any of some bits, or else the end.
func (s shadow) first(bytes span, bits uint8) int {
	at := bytes.lo
	for at+word <= bytes.hi && le.Uint64(s[at:])&inEveryByte(bits) == 0 {
		at += word
	}
	for at < bytes.hi && s[at]&bits == 0 {
		at++
	}
	return at
}

// firstWithout returns the first address that lacks a bit, or else the end.
func (s shadow) firstWithout(bytes span, bit uint8) int {
	at := bytes.lo
	for at+word <= bytes.hi && le.Uint64(s[at:])&inEveryByte(bit) == inEveryByte(bit) {
		at += word
	}
	for at < bytes.hi && s[at]&bit != 0 {
		at++
	}
	return at
}

func (s shadow) any(bytes span, bits uint8) bool { return s.first(bytes, bits) < bytes.hi }

func (s shadow) all(bytes span, bit uint8) bool {
	return bytes.size() > 0 && s.firstWithout(bytes, bit) == bytes.hi
}

// stretches yields each longest stretch of bytes that have a bit.
func (s shadow) stretches(bytes span, bit uint8, yield func(span) bool) {
	for {
		bytes.lo = s.first(bytes, bit)
		end := s.firstWithout(bytes, bit)
		if bytes.lo == bytes.hi || !yield(span{bytes.lo, end}) {
			return
		}
		bytes.lo = end
	}
}
