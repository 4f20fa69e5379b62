package wasm

// Access describes an instruction that loads or stores at an address.
type Access struct {
	Width  int // in bytes
	Writes bool
	Above  []ValueType // the operands that follow the address
}

// Access describes every load, store and atomic update, and is false for other instructions.
func (op Op) Access() (Access, bool) {
	if l := layouts[op]; l != memoryAccess && l != memoryLane {
		return Access{}, false
	}
	a, ok := accesses[op]
	return a, ok
}

var accesses = func() map[Op]Access {
	table := map[Op]Access{}
	add := func(first Op, writes bool, operands int, types []ValueType, widths ...int) {
		for i, width := range widths {
			a := Access{Width: width, Writes: writes}
			for range operands {
				a.Above = append(a.Above, types[i%len(types)])
			}
			table[first+Op(i)] = a
		}
	}
	vectors := []ValueType{V128}
	add(0x28, false, 0, nil, 4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4)
	add(0x36, true, 1, []ValueType{I32, I64, F32, F64, I32, I32, I64, I64, I64}, 4, 8, 4, 8, 1, 2, 1, 2, 4)
	add(0xfd00, false, 0, nil, 16, 8, 8, 8, 8, 8, 8, 1, 2, 4, 8) // whole, extending and splatting
	add(0xfd0b, true, 1, vectors, 16)
	add(0xfd54, false, 1, vectors, 1, 2, 4, 8) // lanes
	add(0xfd58, true, 1, vectors, 1, 2, 4, 8)
	add(0xfd5c, false, 0, nil, 4, 8)
	// Atomics come in groups of seven: loads, stores, six kinds of update, and compare-and-swap.
	for group, operands := range []int{0, 1, 1, 1, 1, 1, 1, 1, 2} {
		add(0xfe10+7*Op(group), operands > 0, operands, []ValueType{I32, I64, I32, I32, I64, I64, I64}, 4, 8, 1, 2, 1, 2, 4)
	}
	return table
}()

// IsAtomic reports whether an access is an atomic one.
func (op Op) IsAtomic() bool { return op >= AtomicNotify }
