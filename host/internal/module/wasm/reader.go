package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"
)

// Reader reads the binary format's values. Its first error sticks, and every later read gives zero.
type Reader struct {
	data []byte // the module, cut at the end of the part being read, so positions are file offsets
	pos  int
	err  *error // shared with the readers of enclosing parts
}

// NewReader returns a reader of all of data.
func NewReader(data []byte) *Reader { return &Reader{data: data, err: new(error)} }

// Err returns the first error.
func (r *Reader) Err() error { return *r.err }

// More reports whether there is more to read and no error so far.
func (r *Reader) More() bool { return r.pos < len(r.data) && *r.err == nil }

func (r *Reader) fail(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf(format, args...)
	}
}

func (r *Reader) broken(format string, args ...any) {
	r.fail("broken WebAssembly module: %s, at byte %d", fmt.Sprintf(format, args...), r.pos)
}

func (r *Reader) unsupported(what string) {
	r.fail("the module uses %s, which wrun does not support", what)
}

func (r *Reader) limit(n, most int, what string) {
	if n > most {
		r.fail("the module has %d %s; the limit is %d", n, what, most)
	}
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if !r.More() {
		r.broken("unexpected end")
		return 0
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *Reader) bytes(n int) []byte {
	if n > len(r.data)-r.pos {
		r.broken("unexpected end")
	}
	if *r.err != nil {
		return nil
	}
	r.pos += n
	return r.data[r.pos-n : r.pos : r.pos]
}

// fixed reads a little-endian number of n bytes.
func (r *Reader) fixed(n int) uint64 {
	var b [8]byte
	copy(b[:], r.bytes(n))
	return binary.LittleEndian.Uint64(b[:])
}

// U32 reads an unsigned LEB128 number.
func (r *Reader) U32() uint32 {
	var v uint64
	for shift := 0; shift < 32; shift += 7 {
		b := r.Byte()
		v |= uint64(b&0x7f) << shift
		if b < 0x80 && v <= math.MaxUint32 {
			return uint32(v)
		}
	}
	r.broken("a number is too large")
	return 0
}

// size reads a size or an offset, which has 64 bits if it is wide. One that does not fit in 32 is past
// every limit anyway, and reads as the largest that does.
func (r *Reader) size(wide bool) uint32 {
	if !wide {
		return r.U32()
	}
	v, n := binary.Uvarint(r.data[r.pos:])
	if n <= 0 {
		r.broken("a number is too large, or cut short")
		return 0
	}
	r.pos += n
	return uint32(min(v, math.MaxUint32))
}

// signed reads a signed LEB128 number of the given width.
func (r *Reader) signed(bits int) int64 {
	var v int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.Byte()
		if b >= 0x80 {
			v |= int64(b&0x7f) << shift
			continue
		}
		last := int64(int8(b<<1) >> 1)
		if spare := last >> (bits - shift - 1); spare == 0 || spare == -1 {
			return v | last<<shift
		}
		break
	}
	r.broken("a number is too large")
	return 0
}

// index reads an index into a space of n things.
func (r *Reader) index(n int, what string) uint32 {
	i := r.U32()
	if int(i) >= n {
		r.broken("%s %d does not exist", what, i)
		return 0
	}
	return i
}

// Name reads a string.
func (r *Reader) Name() string {
	b := r.bytes(int(r.U32()))
	if !utf8.Valid(b) {
		r.broken("a name is not UTF-8")
	}
	return string(b)
}

// Part reads a length and returns a reader of that many following bytes.
func (r *Reader) Part() *Reader {
	n := len(r.bytes(int(r.U32())))
	return &Reader{data: r.data[:r.pos], pos: r.pos - n, err: r.err}
}

func (r *Reader) rest() []byte { return r.bytes(len(r.data) - r.pos) }

// vector reads a count and that many items. It allocates only for items that are really there.
func vector[T any](r *Reader, most int, what string, item func() T) []T {
	n := int(r.U32())
	r.limit(n, most, what)
	var items []T
	for ; n > 0 && r.Err() == nil; n-- {
		items = append(items, item())
	}
	return items
}
