package reduce

import (
	"math/bits"

	"wrun/abi"
)

func signedOperations(size int) operations {
	switch size {
	case 1:
		return integerOperations[int8](sumInt8)
	case 2:
		return integerOperations[int16](sumInt16)
	case 4:
		return integerOperations[int32](sumInt32)
	case 8:
		return integerOperations[int64](sumInt64)
	}
	return int128Operations()
}

func unsignedOperations(size int) operations {
	switch size {
	case 1:
		return integerOperations[uint8](sumInt8)
	case 2:
		return integerOperations[uint16](sumInt16)
	case 4:
		return integerOperations[uint32](sumInt32)
	}
	return integerOperations[uint64](sumInt64)
}

func integerOperations[T integer](add Func) operations {
	return operations{
		abi.OpSum: add, abi.OpProd: product[T], abi.OpMin: minimum[T], abi.OpMax: maximum[T],
		abi.OpBand: bitAnd, abi.OpBor: bitOr, abi.OpBxor: bitXor,
		abi.OpLand: each(func(a, b T) T { return truth[T](a != 0 && b != 0) }),
		abi.OpLor:  each(func(a, b T) T { return truth[T](a|b != 0) }),
		abi.OpLxor: each(func(a, b T) T { return truth[T]((a != 0) != (b != 0)) }),
	}
}

func truth[T integer](b bool) T {
	if b {
		return 1
	}
	return 0
}

// The bitwise operations do not care where elements begin.

func bitAnd(inout, in []byte) {
	x, y := views[uint64](inout, in)
	for i := range x {
		x[i] &= y[i]
	}
	for i := 8 * len(x); i < len(in); i++ {
		inout[i] &= in[i]
	}
}

func bitOr(inout, in []byte) {
	x, y := views[uint64](inout, in)
	for i := range x {
		x[i] |= y[i]
	}
	for i := 8 * len(x); i < len(in); i++ {
		inout[i] |= in[i]
	}
}

func bitXor(inout, in []byte) {
	x, y := views[uint64](inout, in)
	for i := range x {
		x[i] ^= y[i]
	}
	for i := 8 * len(x); i < len(in); i++ {
		inout[i] ^= in[i]
	}
}

// int128 is Fortran's INTEGER*16.
type int128 struct{ lo, hi uint64 }

func (a int128) add(b int128) int128 {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return int128{lo, a.hi + b.hi + carry}
}

func (a int128) mul(b int128) int128 {
	hi, lo := bits.Mul64(a.lo, b.lo)
	return int128{lo, hi + a.lo*b.hi + a.hi*b.lo}
}

func (a int128) less(b int128) bool { return int64(a.hi) < int64(b.hi) || a.hi == b.hi && a.lo < b.lo }

func int128Operations() operations {
	logical := func(f func(a, b bool) bool) Func {
		return each(func(a, b int128) int128 { return int128{lo: truth[uint64](f(a != int128{}, b != int128{}))} })
	}
	least, greatest := orderOperations(int128.less)
	return operations{
		abi.OpSum: each(int128.add), abi.OpProd: each(int128.mul), abi.OpMin: least, abi.OpMax: greatest,
		abi.OpBand: bitAnd, abi.OpBor: bitOr, abi.OpBxor: bitXor,
		abi.OpLand: logical(func(a, b bool) bool { return a && b }),
		abi.OpLor:  logical(func(a, b bool) bool { return a || b }),
		abi.OpLxor: logical(func(a, b bool) bool { return a != b }),
	}
}
