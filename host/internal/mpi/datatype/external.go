package datatype

import (
	"io"
	"iter"
	"slices"
)

// ExternalSize returns the size of one instance in the external32 representation.
func (t *Type) ExternalSize() int { return t.externalSize }

// externalChunk is how many elements are converted at a time.
const externalChunk = 256

// PackExternal writes the buffer in external32.
func (b Buffer) PackExternal(w io.Writer) error {
	offset := 0
	for c := range b.chunks() {
		b.Pack(c.native, offset)
		offset += len(c.native)
		for native, external := range c.scalars() {
			resizeScalar(external, native, c.t.class)
			slices.Reverse(external)
		}
		if _, err := w.Write(c.external); err != nil {
			return err
		}
	}
	return nil
}

// UnpackExternal fills the buffer from external32, and returns how many bytes of
// its packed stream it stored. If r ends early, that is the whole elements before the end.
func (b Buffer) UnpackExternal(r io.Reader) (stored int, err error) {
	for c := range b.chunks() {
		n, err := io.ReadFull(r, c.external)
		c.native = c.native[:n/c.t.externalSize*c.t.size]
		for native, external := range c.scalars() {
			slices.Reverse(external)
			resizeScalar(native, external, c.t.class)
		}
		b.Unpack(c.native, stored)
		stored += len(c.native)
		if err != nil {
			return stored, err
		}
	}
	return stored, nil
}

// chunk is room for some elements of one basic type, in both representations.
type chunk struct {
	t                *Type
	native, external []byte
}

// chunks covers the buffer's signature. Each chunk reuses the room of the last.
func (b Buffer) chunks() iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		var native, external []byte
		for t, count := range b.Type.Signature(b.Count) {
			for ; count > 0; count -= externalChunk {
				n := min(count, externalChunk)
				native = slices.Grow(native, n*t.size)
				external = slices.Grow(external, n*t.externalSize)
				if !yield(chunk{t, native[:n*t.size], external[:n*t.externalSize]}) {
					return
				}
			}
		}
	}
}

// scalars yields both forms of each unit whose bytes are reversed: an element, or half a complex one.
func (c chunk) scalars() iter.Seq2[[]byte, []byte] {
	size, externalSize := c.t.size, c.t.externalSize
	if c.t.class == Complex {
		size = size / 2
		externalSize = externalSize / 2
	}
	return func(yield func(native, external []byte) bool) {
		for i := range len(c.native) / size {
			if !yield(c.native[i*size:][:size], c.external[i*externalSize:][:externalSize]) {
				return
			}
		}
	}
}

// resizeScalar copies a little-endian value, cut or extended to the length of dst.
func resizeScalar(dst, src []byte, class Class) {
	var fill byte
	if class == Signed && int8(src[len(src)-1]) < 0 {
		fill = 0xff
	}
	for i := copy(dst, src); i < len(dst); i++ {
		dst[i] = fill
	}
}
