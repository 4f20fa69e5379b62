package reduce

import (
	"unsafe"

	"wrun/abi"
)

func pairOperations(id int32) operations {
	switch id {
	case abi.TypeFloatInt:
		return locations[float32, int32](less)
	case abi.TypeDoubleInt:
		return locations[float64, int32](less)
	case abi.TypeLongInt:
		return locations[int64, int32](less)
	case abi.TypeShortInt:
		return locations[int16, int32](less)
	case abi.TypeLongDoubleInt:
		return locations[quad, int32](quad.less)
	case abi.Type2real:
		return locations[float32, float32](less)
	case abi.Type2doublePrecision:
		return locations[float64, float64](less)
	}
	return locations[int32, int32](less)
}

func less[T number](a, b T) bool { return a < b }

func locations[V any, I number](less func(a, b V) bool) operations {
	return operations{
		abi.OpMinloc: locate[V, I](less),
		abi.OpMaxloc: locate[V, I](func(a, b V) bool { return less(b, a) }),
	}
}

// locate keeps the pair whose value wins, and on a tie the lower index. A packed
// pair has no padding, so it can't be a Go struct.
func locate[V any, I number](wins func(a, b V) bool) Func {
	var value V
	var index I
	valueSize := int(unsafe.Sizeof(value))
	size := valueSize + int(unsafe.Sizeof(index))
	fields := func(pair []byte) (V, I) {
		return *(*V)(unsafe.Pointer(&pair[0])), *(*I)(unsafe.Pointer(&pair[valueSize]))
	}
	return func(inout, in []byte) {
		for at := 0; at < len(in); at += size {
			held, offered := inout[at:at+size], in[at:at+size]
			heldValue, heldIndex := fields(held)
			newValue, newIndex := fields(offered)
			if wins(newValue, heldValue) || !wins(heldValue, newValue) && newIndex < heldIndex {
				copy(held, offered)
			}
		}
	}
}
