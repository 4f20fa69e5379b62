package mpi

import (
	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/memory"
)

// maxData bounds the bytes in one buffer. Only a type that lists the same bytes many times can pass it.
const maxData = 1 << 32

// committed returns a datatype that may be used to communicate.
func (r *Rank) committed(h handle) *datatype.Type {
	if t := datatype.Predefined(int32(h)); t != nil {
		return t
	}
	t := r.types.get(r, h)
	if !t.committed {
		r.fail(abi.ErrType, "the datatype, %s, has not been given to MPI_Type_commit", t.Type)
	}
	return t.Type
}

// layout returns count elements of a datatype as a buffer that is nowhere yet.
func (r *Rank) layout(count int, h handle) datatype.Buffer {
	r.checkCount(count)
	if count == 0 && h == abi.DatatypeNull {
		h = abi.TypeByte
	}
	t := r.committed(h)
	if (count > 1<<20 || t.Size() > 1<<12) && t.Size() > 0 && count > maxData/t.Size() {
		r.fail(abi.ErrCount, "%d of %s are more than the 4 GiB that one buffer may hold", count, t)
	}
	return datatype.Buffer{Count: count, Type: t}
}

// buffer returns count elements of a datatype at p, checked to lie in memory.
func (r *Rank) buffer(p memory.Ptr, count int, h handle) datatype.Buffer {
	if data := r.plain(p, count, h); data != nil {
		r.named += len(data)
		return datatype.Buffer{Mem: r.memory.Bytes(), Addr: int(p), Count: count, Type: datatype.Predefined(int32(h))}
	}
	return r.bufferAt(p, 0, r.layout(count, h))
}

// bufferAt puts b at offset bytes from p.
func (r *Rank) bufferAt(p memory.Ptr, offset int, b datatype.Buffer) datatype.Buffer {
	if b.Size() == 0 {
		return datatype.Buffer{Type: b.Type}
	}
	b.Mem, b.Addr = r.memory.Bytes(), int(p)+offset
	lo, hi, ok := b.Type.Span(b.Count)
	if p == abi.Bottom && b.Addr+hi <= 0 {
		b.Addr += 1 << 32 // an address of 2 GiB or more is negative as an MPI_Aint
	}
	if !ok || p == abi.InPlace || b.Addr+lo < nullPage || b.Addr+hi > len(b.Mem) {
		b = r.wrapped(p, b, ok)
	}
	if r.named += b.Size(); b.Size() > len(b.Mem) {
		r.guest.Need(b.Size()) // the type repeats bytes, and the host may have to pack them all
	}
	return b
}

// wrapped fails for a buffer that seems to leave the memory, unless it only has blocks on both sides of 2 GiB.
func (r *Rank) wrapped(p memory.Ptr, b datatype.Buffer, hasSpan bool) datatype.Buffer {
	if hasSpan && p != abi.InPlace && b.Count == 1 && len(b.Mem) > 1<<31 {
		if w, ok := b.Wrapped(); ok && w.Type.TrueLB() >= nullPage && w.Type.TrueLB()+w.Type.TrueExtent() <= len(b.Mem) {
			return w
		}
	}
	r.badBuffer(p, b)
	return b
}

func (r *Rank) badBuffer(p memory.Ptr, b datatype.Buffer) {
	switch {
	case p == abi.InPlace:
		r.fail(abi.ErrBuffer, "this buffer cannot be MPI_IN_PLACE")
	case p < nullPage:
		r.fail(abi.ErrBuffer, "the buffer for %d of %s is a null pointer", b.Count, b.Type)
	}
	r.fail(abi.ErrBuffer, "%d of %s at %#x reach outside this rank's memory", b.Count, b.Type, b.Addr)
}
