package reduce

import "wrun/abi"

// softFloat is a floating-point format that the host has no instructions for.
type softFloat[T any] interface {
	add(T) T
	mul(T) T
	neg() T
	less(T) bool
}

func realOperations(size int) operations {
	switch size {
	case 2:
		return softOperations[half]()
	case 4:
		return hardOperations[float32](sumFloat32)
	case 8:
		return hardOperations[float64](sumFloat64)
	}
	return softOperations[quad]()
}

func hardOperations[T float32 | float64](add Func) operations {
	return operations{abi.OpSum: add, abi.OpProd: product[T], abi.OpMin: minimum[T], abi.OpMax: maximum[T]}
}

func softOperations[T softFloat[T]]() operations {
	least, greatest := orderOperations(T.less)
	return operations{abi.OpSum: each(T.add), abi.OpProd: each(T.mul), abi.OpMin: least, abi.OpMax: greatest}
}

func complexOperations(partSize int) operations {
	multiply := map[int]Func{
		2: each(softComplexProduct[half]), 4: each(complexProduct[float32]),
		8: each(complexProduct[float64]), 16: each(softComplexProduct[quad]),
	}
	return operations{abi.OpSum: realOperations(partSize)[abi.OpSum], abi.OpProd: multiply[partSize]}
}

// complexProduct converts each product to keep the compiler from fusing it.
func complexProduct[T float32 | float64](a, b [2]T) [2]T {
	return [2]T{T(a[0]*b[0]) - T(a[1]*b[1]), T(a[0]*b[1]) + T(a[1]*b[0])} //nolint:unconvert // a conversion rounds
}

func softComplexProduct[T softFloat[T]](a, b [2]T) [2]T {
	return [2]T{a[0].mul(b[0]).add(a[1].mul(b[1]).neg()), a[0].mul(b[1]).add(a[1].mul(b[0]))}
}
