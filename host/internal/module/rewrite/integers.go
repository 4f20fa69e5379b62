package rewrite

import "wrun/host/internal/module/wasm"

// integers holds the instructions for one width of integer, so that a pass can serve both widths of address.
type integers struct {
	kind                         wasm.ValueType
	bits                         int64
	constant, add, sub, mul, shl wasm.Op
}

var (
	ints32 = &integers{wasm.I32, 32, wasm.I32Const, wasm.I32Add, wasm.I32Sub, wasm.I32Mul, wasm.I32Shl}
	ints64 = &integers{wasm.I64, 64, wasm.I64Const, wasm.I64Add, wasm.I64Sub, wasm.I64Mul, wasm.I64Shl}
)

func integersOf(kind wasm.ValueType) *integers {
	if kind == wasm.I64 {
		return ints64
	}
	return ints32
}

// of returns the instruction that leaves a value, wrapped to this width.
func (n *integers) of(value int64) wasm.Instr {
	if n == ints32 {
		return i32(int32(value))
	}
	return i64(value)
}

// to64 returns code that makes an i64 of an unsigned integer of this width.
func (n *integers) to64() []wasm.Instr {
	if n == ints32 {
		return []wasm.Instr{op(wasm.I64ExtendI32U)}
	}
	return nil
}

// to32 returns code that keeps the low half of an integer of this width.
func (n *integers) to32() []wasm.Instr {
	if n == ints64 {
		return []wasm.Instr{op(wasm.I32WrapI64)}
	}
	return nil
}

// apply adds, subtracts, multiplies or shifts left.
func (n *integers) apply(o wasm.Op, a, b linear) linear {
	switch {
	case o == n.add:
		return a.plus(1, b)
	case o == n.sub:
		return a.plus(-1, b)
	case o == n.mul:
		return a.times(b)
	case b.isConstant():
		return a.times(constant(1 << (b.constant & (n.bits - 1))))
	}
	return linear{}
}
