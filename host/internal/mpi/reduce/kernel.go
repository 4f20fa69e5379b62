package reduce

import "unsafe"

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type number interface{ integer | float32 | float64 }

// views reads two packed operands as elements. Like the guest, every host that
// wazero compiles for is little-endian and allows unaligned access.
func views[T any](inout, in []byte) (x, y []T) {
	var element T
	n := len(in) / int(unsafe.Sizeof(element))
	if n == 0 {
		return nil, nil // a *T must point at a whole T
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(inout[:len(in):len(inout)]))), n),
		unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(in))), n)
}

// each applies f element by element. It costs a call for each, so the types that
// the hardware knows have loops of their own.
func each[T any](f func(in, inout T) T) Func {
	return func(inout, in []byte) {
		x, y := views[T](inout, in)
		for i := range x {
			x[i] = f(y[i], x[i])
		}
	}
}

// replaceIf takes each element of in that wins over its counterpart.
func replaceIf[T any](wins func(in, inout T) bool) Func {
	return each(func(in, inout T) T {
		if wins(in, inout) {
			return in
		}
		return inout
	})
}

// orderOperations returns MPI_MIN and MPI_MAX for an order.
func orderOperations[T any](less func(a, b T) bool) (minimum, maximum Func) {
	return replaceIf(less), replaceIf(func(in, inout T) bool { return less(inout, in) })
}

func sum[T number](inout, in []byte) {
	x, y := views[T](inout, in)
	for i := range x {
		x[i] += y[i]
	}
}

func product[T number](inout, in []byte) {
	x, y := views[T](inout, in)
	for i := range x {
		x[i] *= y[i]
	}
}

func minimum[T number](inout, in []byte) {
	x, y := views[T](inout, in)
	for i := range x {
		if y[i] < x[i] {
			x[i] = y[i]
		}
	}
}

func maximum[T number](inout, in []byte) {
	x, y := views[T](inout, in)
	for i := range x {
		if y[i] > x[i] {
			x[i] = y[i]
		}
	}
}
