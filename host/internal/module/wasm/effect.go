package wasm

// Effect is what an instruction does to the operand stack.
type Effect struct {
	Pops, Pushes uint8
	Access       bool // it loads or stores at most MaxAccess bytes, and its first operand is the address
}

// MaxAccess is the size of the widest load or store.
const MaxAccess = 16

// Effect describes constants, arithmetic, variables, and plain loads and stores.
// It is false for the rest: control, calls, tables, atomics and bulk memory.
func (op Op) Effect() (Effect, bool) {
	e := effects[op]
	return e, e != Effect{}
}

var effects = func() (table [1 << 16]Effect) {
	set := func(e Effect, ranges ...[2]Op) {
		for _, r := range ranges {
			for op := r[0]; op <= max(r[0], r[1]); op++ {
				if layouts[op] != unknown {
					table[op] = e
				}
			}
		}
	}
	type span = [2]Op // first and last, or only one
	set(Effect{Pops: 2, Pushes: 1}, span{0x46, 0xa6}, span{0xfd0d, 0xfdf7})
	set(Effect{Pops: 1, Pushes: 1}, // overrides parts of the line above
		span{LocalTee}, span{I32Eqz}, span{0x50}, span{0x67, 0x69}, span{0x79, 0x7b}, span{0x8b, 0x91},
		span{0x99, 0x9f}, span{0xa7, 0xc4}, span{0xfc00, 0xfc07},
		span{0xfd0f, 0xfd16}, span{0xfd18, 0xfd19}, span{0xfd1b}, span{0xfd1d}, span{0xfd1f}, span{0xfd21},
		span{0xfd4d}, span{0xfd53}, span{0xfd5e, 0xfd64}, span{0xfd67, 0xfd6a}, span{0xfd74, 0xfd75}, span{0xfd7a},
		span{0xfd7c, 0xfd81}, span{0xfd83, 0xfd84}, span{0xfd87, 0xfd8a}, span{0xfd94}, span{0xfda0, 0xfdaa},
		span{0xfdc0, 0xfdca}, span{0xfde0, 0xfde3}, span{0xfdec, 0xfdef}, span{0xfdf8, 0xfdff})
	set(Effect{Pops: 3, Pushes: 1}, span{Select, SelectTyped}, span{0xfd52})
	set(Effect{Pushes: 1}, span{LocalGet}, span{GlobalGet}, span{I32Const, F64Const}, span{V128Const})
	set(Effect{Pops: 1}, span{Drop}, span{LocalSet}, span{GlobalSet})
	set(Effect{Pops: 1, Pushes: 1, Access: true}, span{0x28, 0x35}, span{0xfd00, 0xfd0a}, span{0xfd5c, 0xfd5d})
	set(Effect{Pops: 2, Pushes: 1, Access: true}, span{0xfd54, 0xfd57})
	set(Effect{Pops: 2, Access: true}, span{0x36, 0x3e}, span{0xfd0b}, span{0xfd58, 0xfd5b})
	return table
}()

// Arity gives the operands that an instruction takes and leaves, for all but control and calls.
func (op Op) Arity() (pops, pushes int) {
	const refIsNull, firstAtomicStore, lastAtomicStore = 0xd1, 0xfe17, 0xfe1d
	if e, ok := op.Effect(); ok {
		return int(e.Pops), int(e.Pushes)
	}
	if a, isAtomic := op.Access(); isAtomic {
		if op >= firstAtomicStore && op <= lastAtomicStore {
			return 1 + len(a.Above), 0
		}
		return 1 + len(a.Above), 1
	}
	switch op {
	case MemorySize, TableSize, RefNull, RefFunc:
		return 0, 1
	case MemoryGrow, TableGet, refIsNull:
		return 1, 1
	case TableSet:
		return 2, 0
	case TableGrow, AtomicNotify:
		return 2, 1
	case MemoryInit, MemoryCopy, MemoryFill, TableInit, TableCopy, TableFill:
		return 3, 0
	}
	return 0, 0
}

// Negated returns the integer comparison that is true when op is false, if op is one.
func (op Op) Negated() (Op, bool) {
	// Each type has eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s and ge_u, in that order.
	opposite := [...]Op{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, eq := range [...]Op{0x46, 0x51} {
		if op >= eq && int(op-eq) < len(opposite) {
			return eq + opposite[op-eq], true
		}
	}
	return op, false
}

// Compares reports whether op compares numbers, with each other or with zero.
func (op Op) Compares() bool {
	const f64Ge = 0x66
	return op >= I32Eqz && op <= f64Ge
}
