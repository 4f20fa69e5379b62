package datatype

import "slices"

// ExternalSize returns the size of one instance in the external32 representation.
func (t *Type) ExternalSize() int { return t.externalSize }

// ExternalBytes returns the external32 size of the first size bytes of a packed
// stream. ok is false if they end within an element.
func (t *Type) ExternalBytes(size int) (external int, ok bool) {
	return t.convert(size, (*Type).Size, (*Type).ExternalSize)
}

// NativeBytes is the inverse of ExternalBytes. If external ends within an
// element, it counts those before it and ok is false.
func (t *Type) NativeBytes(external int) (size int, ok bool) {
	return t.convert(external, (*Type).ExternalSize, (*Type).Size)
}

// externalChunk is how many packed bytes are converted at a time.
const externalChunk = 4 << 10

// PackExternal fills dst, which ends between two elements, with the start of the
// buffer in external32.
func (b Buffer) PackExternal(dst []byte) {
	b.externalChunks(dst, func(t *Type, external, native []byte, offset int) {
		b.Pack(native, offset)
		for size, externalSize := t.scalarSizes(); len(native) > 0; {
			resizeScalar(external[:externalSize], native[:size], t.class)
			slices.Reverse(external[:externalSize])
			external, native = external[externalSize:], native[size:]
		}
	})
}

// UnpackExternal stores the whole elements in src at the start of the buffer.
func (b Buffer) UnpackExternal(src []byte) {
	b.externalChunks(src, func(t *Type, external, native []byte, offset int) {
		var scalar [16]byte
		size, externalSize := t.scalarSizes()
		for at := 0; at < len(native); at += size {
			external = external[copy(scalar[:externalSize], external):]
			slices.Reverse(scalar[:externalSize])
			resizeScalar(native[at:at+size], scalar[:externalSize], t.class)
		}
		b.Unpack(native, offset)
	})
}

// externalChunks cuts external into stretches of one basic type, and pairs each
// with room for its native form and with its offset in the packed stream.
func (b Buffer) externalChunks(external []byte, convert func(t *Type, external, native []byte, offset int)) {
	native := make([]byte, min(externalChunk, b.Size()))
	offset := 0
	for t, count := range b.Type.Signature(b.Count) {
		for count > 0 {
			n := min(count, externalChunk/t.size, len(external)/t.externalSize)
			if n == 0 {
				return
			}
			convert(t, external[:n*t.externalSize], native[:n*t.size], offset)
			external = external[n*t.externalSize:]
			offset += n * t.size
			count -= n
		}
	}
}

// scalarSizes returns the sizes of the units whose bytes are reversed.
func (t *Type) scalarSizes() (native, external int) {
	if t.class == Complex {
		return t.size / 2, t.externalSize / 2
	}
	return t.size, t.externalSize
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
