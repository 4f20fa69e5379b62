package binding

import (
	"bytes"
	"math"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
)

const external32 = "external32"

// packedPart returns the next n bytes of a packed buffer of size bytes, and moves position past them.
func (r *Rank) packedPart(p memory.Ptr, size int, position out, n int) []byte {
	at := position.get()
	switch {
	case size < 0:
		r.fail(abi.ErrArg, "the packed buffer's size is %d", size)
	case at < 0 || at > size:
		r.fail(abi.ErrArg, "the position is %d, in a buffer of %d bytes", at, size)
	case n > size-at:
		r.fail(abi.ErrTruncate, "the data takes %d bytes, and the packed buffer has %d after position %d", n, size-at, at)
	}
	b := r.bufferAt(p, at, 1, r.layout(n, abi.TypeByte))
	if r.inspector != nil {
		r.inspector.argument(memory.Ptr(b.Addr), n, "the packed buffer")
	}
	part, _ := b.Bytes()
	position.set(at + n)
	return part
}

func (r *Rank) mpiPack(from memory.Ptr, count int, t handle, to memory.Ptr, size int, position out, _ *comm) {
	b := r.touched(r.buffer(from, count, t), false)
	b.Pack(r.packedPart(to, size, position, b.Size()), 0)
}

func (r *Rank) mpiUnpack(from memory.Ptr, size int, position out, to memory.Ptr, count int, t handle, _ *comm) {
	b := r.touched(r.buffer(to, count, t), true)
	b.Unpack(r.packedPart(from, size, position, b.Size()), 0)
}

func (r *Rank) mpiPackSize(count int, t handle, _ *comm, size out) {
	size.setCount(r.totalSize(count, r.typeMap(t).Size()))
}

func (r *Rank) totalSize(count, each int) int {
	r.checkCount(count)
	if each > 0 && count > math.MaxInt/each {
		return abi.Undefined
	}
	return count * each
}

func (r *Rank) checkExternal32(representation string) {
	if representation != external32 {
		r.fail(abi.ErrUnsupportedDatarep, "the data representation is %q, and not %q", representation, external32)
	}
}

func (r *Rank) externalPart(representation string, b datatype.Buffer, p memory.Ptr, size int, position out) []byte {
	r.checkExternal32(representation)
	return r.packedPart(p, size, position, b.Count*b.Type.ExternalSize())
}

func (r *Rank) mpiPackExternal(representation string, from memory.Ptr, count int, t handle, to memory.Ptr, size int, position out) {
	b := r.touched(r.buffer(from, count, t), false)
	// The part has just enough room, so the writer never moves out of it.
	r.must(b.PackExternal(bytes.NewBuffer(r.externalPart(representation, b, to, size, position)[:0])))
}

func (r *Rank) mpiUnpackExternal(representation string, from memory.Ptr, size int, position out, to memory.Ptr, count int, t handle) {
	b := r.touched(r.buffer(to, count, t), true)
	_, err := b.UnpackExternal(bytes.NewReader(r.externalPart(representation, b, from, size, position)))
	r.must(err)
}

func (r *Rank) mpiPackExternalSize(representation string, count int, t handle, size out) {
	r.checkExternal32(representation)
	size.setCount(r.totalSize(count, r.typeMap(t).ExternalSize()))
}
