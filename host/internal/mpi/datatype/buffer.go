package datatype

import "wrun/host/internal/mpi/bulk"

// Buffer is Count instances of Type at Addr in Mem. Its packed stream is their
// data bytes in the order of the type map. The caller has checked Type.Span
// against Mem, and keeps offsets and lengths within Size.
//
// A Buffer is too large for registers, and copying one that has just been filled in stalls the processor.
// So the calls that every operation makes take it by address.
type Buffer struct {
	Mem         []byte
	Addr, Count int
	Type        *Type
}

// Run is Count blocks of Len bytes. The first is at Addr, the rest follow Stride apart.
type Run struct {
	Addr, Len, Count, Stride int
}

// Bounds returns the lowest address of the run, and the one after its highest.
func (r Run) Bounds() (lo, hi int) {
	last := r.Addr + (r.Count-1)*r.Stride
	return min(r.Addr, last), max(r.Addr, last) + r.Len
}

// Packed returns b's packed stream, without a copy if it lies together.
func (b *Buffer) Packed() []byte { return b.Part(0, b.Size()) }

// Part is Packed for n bytes from an offset.
func (b *Buffer) Part(offset, n int) []byte {
	if data, ok := b.Bytes(); ok {
		return data[offset : offset+n]
	}
	data := make([]byte, n)
	b.Pack(data, offset)
	return data
}

// Snapshot returns a copy of b's packed stream.
func (b *Buffer) Snapshot() []byte {
	data := make([]byte, b.Size())
	b.Pack(data, 0)
	return data
}

// Raw returns b as a buffer of MPI_BYTE.
func Raw(b []byte) Buffer { return Buffer{Mem: b, Count: len(b), Type: byteType} }

// Size returns the length of the packed stream.
func (b *Buffer) Size() int { return b.Count * b.Type.size }

// Contiguous reports whether count instances lie in memory just as they are
// packed, starting at TrueLB.
func (t *Type) Contiguous(count int) bool {
	return t.plan[0].isBlock() && (t.ub-t.lb == t.size || count == 1) || count == 0 || t.size == 0
}

// Bytes returns the packed stream in place, if the buffer is contiguous.
func (b *Buffer) Bytes() ([]byte, bool) {
	size := b.Size()
	if size == 0 {
		return nil, true
	}
	if !b.Type.Contiguous(b.Count) {
		return nil, false
	}
	start := b.Addr + b.Type.trueLB
	return b.Mem[start : start+size : start+size], true
}

// Pack fills dst from the packed stream, starting at offset.
func (b *Buffer) Pack(dst []byte, offset int) {
	if bytes, ok := b.Bytes(); ok {
		bulk.Copy(dst, bytes[offset:offset+len(dst)])
		return
	}
	b.move(mover{mem: b.Mem}, dst, offset)
}

// Unpack stores src in the packed stream, starting at offset.
func (b *Buffer) Unpack(src []byte, offset int) {
	if bytes, ok := b.Bytes(); ok {
		bulk.Copy(bytes[offset:offset+len(src)], src)
		return
	}
	b.move(mover{mem: b.Mem, unpack: true}, src, offset)
}

// Copy copies the first n bytes of src's packed stream to dst's. It allocates nothing.
func Copy(dst, src *Buffer, n int) { CopyPart(dst, src, 0, n) }

// CopyPart copies the bytes from lo up to hi of that stream.
func CopyPart(dst, src *Buffer, lo, hi int) {
	if bytes, ok := src.Bytes(); ok {
		dst.Unpack(bytes[lo:hi], lo)
	} else if bytes, ok := dst.Bytes(); ok {
		src.Pack(bytes[lo:hi], lo)
	} else {
		copyStaged(dst, src, lo, hi)
	}
}

// copyStaged goes through a buffer small enough to stay in the first-level cache.
// It is a function of its own to keep that buffer out of Copy's stack frame.
//
//go:noinline
func copyStaged(dst, src *Buffer, lo, hi int) {
	var stage [8 << 10]byte
	for offset := lo; offset < hi; offset += len(stage) {
		chunk := stage[:min(len(stage), hi-offset)]
		src.Pack(chunk, offset)
		dst.Unpack(chunk, offset)
	}
}

// Runs yields, in packed order, the blocks that hold n bytes of the packed
// stream from offset on. It does not use Mem.
func (b *Buffer) Runs(offset, n int, yield func(Run)) {
	b.pieces(offset, n, func(p piece) { runs(&p, 0, yield) })
}

func runs(p *piece, base int, yield func(Run)) {
	addr := base + p.disp
	if p.parts == nil {
		yield(Run{Addr: addr, Len: p.size, Count: p.count, Stride: p.stride})
		return
	}
	for range p.count {
		for i := range p.parts {
			runs(&p.parts[i], addr, yield)
		}
		addr += p.stride
	}
}

func (b *Buffer) move(m mover, packed []byte, offset int) {
	b.pieces(offset, len(packed), func(p piece) {
		m.move(&p, 0, packed)
		packed = packed[p.total():]
	})
}

func (b *Buffer) pieces(offset, n int, yield func(piece)) {
	if n > 0 {
		all := repeat(b.Type.plan[:], b.Count, b.Type.Extent())
		clip(&all, b.Addr, offset, n, yield)
	}
}
