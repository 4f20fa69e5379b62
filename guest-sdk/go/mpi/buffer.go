package mpi

import (
	"reflect"
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// A Buffer is memory together with the count and datatype that describe it.
type Buffer struct {
	start    unsafe.Pointer
	count    int32
	datatype int32
}

// Slice describes all the elements of data. It panics if they hold pointers.
func Slice[T any](data []T) Buffer {
	return Buffer{onHeap(unsafe.Pointer(unsafe.SliceData(data))), narrow(len(data)), TypeOf[T]().handle}
}

// View describes count items of a datatype, laid over data from its first
// element. It fails if they reach outside data.
func View[T any](data []T, count int, datatype Datatype) (Buffer, error) {
	buffer := Slice(data)
	buffer.count, buffer.datatype = narrow(count), datatype.handle
	var lower, extent, trueLower, trueExtent int64
	if err := check(raw.TypeGetExtentC(datatype.handle, &lower, &extent)); err != nil {
		return Buffer{}, err
	}
	must(raw.TypeGetTrueExtentC(datatype.handle, &trueLower, &trueExtent))
	// Floats cannot overflow here, and are exact for any size that could fit.
	last := float64(count-1) * float64(extent)
	from := float64(trueLower) + min(last, 0)
	to := float64(trueLower+trueExtent) + max(last, 0)
	if size := len(data) * sizeOf[T](); count > 0 && trueExtent > 0 && (from < 0 || to > float64(size)) {
		return Buffer{}, errorf(ErrBuffer, "the view covers bytes %.0f to %.0f of a slice of %d bytes", from, to, size)
	}
	return buffer, nil
}

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

var escaped struct {
	never   bool
	pointer unsafe.Pointer
}

// onHeap keeps the compiler from placing what p points to on a stack, which
// could move while MPI holds its address.
func onHeap(p unsafe.Pointer) unsafe.Pointer {
	if escaped.never {
		escaped.pointer = p
	}
	return p
}

func (b Buffer) address() uintptr { return uintptr(b.start) }

// orInPlace is the address of a buffer for which nil means MPI_IN_PLACE.
func (b Buffer) orInPlace(allowed bool) uintptr {
	if b.start == nil && allowed {
		return raw.InPlace
	}
	return b.address()
}
