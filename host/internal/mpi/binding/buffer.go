package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
)

// maxData bounds the bytes in one buffer. Only a type that lists the same bytes many times can pass it.
const maxData = 1 << 32

// committed returns a datatype that may be used to communicate.
func (r *Rank) committed(h handle) *datatype.Type {
	if t := r.predefined(h); t != nil {
		return t
	}
	t := r.types.get(r, h)
	if !t.committed {
		r.fail(abi.ErrType, "the datatype, %s, has not been given to MPI_Type_commit", t.Type)
	}
	return t.Type
}

// checkedType returns the datatype of count elements that are to be communicated.
func (r *Rank) checkedType(count int, h handle) *datatype.Type {
	r.checkCount(count)
	if count == 0 && h == abi.DatatypeNull {
		h = abi.TypeByte
	}
	t := r.committed(h)
	if (count > 1<<20 || t.Size() > 1<<12) && t.Size() > 0 && count > maxData/t.Size() {
		r.fail(abi.ErrCount, "%d of %s are more than the 4 GiB that one buffer may hold", count, t)
	}
	return t
}

// layout returns count elements of a datatype as a buffer that is nowhere yet.
func (r *Rank) layout(count int, h handle) datatype.Buffer {
	return datatype.Buffer{Count: count, Type: r.checkedType(count, h)}
}

// buffer returns count elements of a datatype at p, checked to lie in memory.
func (r *Rank) buffer(p memory.Ptr, count int, h handle) (b datatype.Buffer) {
	r.setBuffer(&b, p, count, h)
	return b
}

// setBuffer is buffer without a copy of the result.
func (r *Rank) setBuffer(b *datatype.Buffer, p memory.Ptr, count int, h handle) {
	// The bounds of a predefined type without gaps need no arithmetic that could overflow.
	if i := uint32(h - abi.DatatypeNull); i < datatype.PredefinedHandles && uint(count) <= maxData {
		size := count * int(r.predefinedTypes.PlainSizes[i])
		if size > 0 && r.holds(p, size) {
			r.named += size
			b.Mem, b.Addr = r.memory.Bytes(), int(p)
			b.Type = r.predefined(h)
			b.Count = count
			return
		}
	}
	*b = r.bufferAt(p, 0, 1, r.layout(count, h))
}

// bufferAt puts b at a displacement from p. That need not be in memory itself, so long as the data is.
func (r *Rank) bufferAt(p memory.Ptr, disp, unit int, b datatype.Buffer) datatype.Buffer {
	if b.Size() == 0 {
		return datatype.Buffer{Type: b.Type}
	}
	addr, fits := datatype.Displace(int(p), disp, unit)
	lo, hi, bounded := b.Type.Bounds(addr, b.Count)
	b.Mem = r.memory.Bytes()
	b.Addr = addr
	if !fits || !bounded || p == abi.InPlace {
		r.badBuffer(p, disp, b)
	}
	if !r.holdsRange(lo, hi) {
		moved, ok := r.wrapped(p, b, lo, hi)
		if !ok {
			r.badBuffer(p, disp, b)
		}
		b = moved
	}
	r.named += b.Size()
	if b.Size() > len(b.Mem) {
		r.guest.Need(b.Size()) // the type repeats bytes, and the host may have to pack them all
	}
	return b
}

func (r *Rank) holdsRange(lo, hi int) bool { return lo >= int(r.lowest) && hi <= len(r.memory.Bytes()) }

// wrapped moves a buffer that reaches from lo to hi to where a 32-bit guest means it, and reports whether that is in
// memory. There, an address of 2 GiB or more is negative as an MPI_Aint.
func (r *Rank) wrapped(p memory.Ptr, b datatype.Buffer, lo, hi int) (datatype.Buffer, bool) {
	const addressSpace = 1 << 32
	switch {
	case !r.is32Bit():
	case p == abi.Bottom && hi <= 0 && r.holdsRange(lo+addressSpace, hi+addressSpace):
		b.Addr += addressSpace
		return b, true
	case b.Count == 1 && len(b.Mem) > addressSpace/2: // it may have blocks on both sides of 2 GiB
		w, ok := b.Wrapped()
		return w, ok && r.holdsRange(w.Type.TrueLB(), w.Type.TrueLB()+w.Type.TrueExtent())
	}
	return b, false
}

func (r *Rank) badBuffer(p memory.Ptr, disp int, b datatype.Buffer) {
	switch {
	case p == abi.InPlace:
		r.fail(abi.ErrBuffer, "this buffer cannot be MPI_IN_PLACE")
	case p < r.lowest:
		r.fail(abi.ErrBuffer, "the buffer for %d of %s is a null pointer", b.Count, b.Type)
	case disp != 0:
		r.fail(abi.ErrBuffer, "%d of %s at displacement %d from %#x reach outside this rank's memory", b.Count, b.Type, disp, p)
	}
	r.fail(abi.ErrBuffer, "%d of %s at %#x reach outside this rank's memory", b.Count, b.Type, p)
}
