package rewrite

import "wrun/host/internal/module/wasm"

// iteration is what one pass through a loop's body does to its locals, and where it loads and stores.
type iteration struct {
	locals   map[uint32]linear // those assigned so far
	accesses []access
	branches []branch // the conditional ones that every iteration reaches

	stack    []operand
	assigned []uint32 // every assignment so far
	opened   []int    // for each open block: how many assignments came before it
}

type operand struct {
	value    linear
	producer int // the instruction that left it on the stack
	test     test
}

// test says when an i32 is true: when a value is zero, or when it is not.
type test struct {
	value  linear
	kind   *integers
	isZero bool
}

type branch struct {
	test
	place int
}

type access struct {
	address     operand
	place       int  // of the load or store in the body
	conditional bool // it is inside a block, so some iterations may skip it
}

// follow runs a loop's body on symbols. The body ends with the only branch back to the loop's head.
// It returns nil if the body calls, loops, or keeps operands on the stack across a branch.
func follow(body []wasm.Instr, head wasm.Label) *iteration {
	it := &iteration{locals: map[uint32]linear{}}
	for i := range body {
		in := &body[i]
		repeats := (in.Op == wasm.Br || in.Op == wasm.BrIf) && in.Label == head
		if repeats != (i == len(body)-1) {
			return nil
		}
		if in.Op == wasm.BrIf && len(it.opened) == 0 && len(it.stack) == 1 {
			it.branches = append(it.branches, branch{it.stack[0].test, i})
		}
		if effect, ok := in.Op.Effect(); ok && int(effect.Pops) <= len(it.stack) {
			it.compute(in, effect, i)
		} else if !it.control(in) {
			return nil
		}
	}
	return it
}

func (it *iteration) control(in *wasm.Instr) bool {
	operands := 0
	switch in.Op {
	case wasm.If:
		operands = 1
		fallthrough
	case wasm.Block:
		it.opened = append(it.opened, len(it.assigned))
		const maxDepth = 16 // each block's end looks at every assignment inside it
		if in.Value != wasm.EmptyBlock || len(it.opened) > maxDepth {
			return false
		}
	case wasm.Else, wasm.End:
		// Paths meet here, and some of them skipped the block's assignments.
		for _, local := range it.assigned[it.opened[len(it.opened)-1]:] {
			it.locals[local] = linear{}
		}
		if in.Op == wasm.End {
			it.opened = it.opened[:len(it.opened)-1]
		}
	case wasm.BrIf:
		operands = 1
	case wasm.Br, wasm.Unreachable, wasm.Nop:
	default:
		return false
	}
	ok := len(it.stack) == operands
	it.stack = it.stack[:0]
	return ok
}

func (it *iteration) compute(in *wasm.Instr, effect wasm.Effect, place int) {
	rest := len(it.stack) - int(effect.Pops)
	args := it.stack[rest:]
	var result linear
	switch in.Op {
	case wasm.I32Const, wasm.I64Const:
		result = constant(in.Value)
	case wasm.LocalGet:
		result = it.local(in.Index)
	case wasm.LocalSet, wasm.LocalTee:
		result = args[0].value
		it.locals[in.Index] = result
		it.assigned = append(it.assigned, in.Index)
	case wasm.I32Add, wasm.I32Sub, wasm.I32Mul, wasm.I32Shl:
		result = ints32.apply(in.Op, args[0].value, args[1].value).as32()
	case wasm.I64Add, wasm.I64Sub, wasm.I64Mul, wasm.I64Shl:
		result = ints64.apply(in.Op, args[0].value, args[1].value)
	}
	truth := testOf(in.Op, args, result)
	if effect.Access {
		it.accesses = append(it.accesses, access{args[0], place, len(it.opened) > 0})
	}
	it.stack = it.stack[:rest]
	if effect.Pushes > 0 {
		it.stack = append(it.stack, operand{result, place, truth})
	}
}

// testOf says when an instruction's result is true.
func testOf(o wasm.Op, args []operand, result linear) test {
	switch o {
	case wasm.I32Eq, wasm.I32Ne:
		return test{args[0].value.plus(-1, args[1].value).as32(), ints32, o == wasm.I32Eq}
	case wasm.I64Eq, wasm.I64Ne:
		return test{args[0].value.plus(-1, args[1].value), ints64, o == wasm.I64Eq}
	case wasm.I64Eqz:
		return test{args[0].value, ints64, true}
	case wasm.I32Eqz:
		opposite := args[0].test
		opposite.isZero = !opposite.isZero
		return opposite
	}
	return test{result, ints32, false}
}

// countdown is the branch that ends a counted loop: it leaves when a distance, which falls by step in each iteration, is zero.
type countdown struct {
	place    int
	distance linear
	kind     *integers
	step     int64
}

// countdown finds such a branch, if it is the only way out of the loop.
func (it *iteration) countdown(body []wasm.Instr) (countdown, bool) {
	last := len(body) - 1
	exits := countExits(body)[last]
	if body[last].Op == wasm.BrIf {
		exits++
	}
	if exits != 1 {
		return countdown{}, false
	}
	for _, b := range it.branches {
		// The body's last branch leaves when it is not taken, and any other when it is.
		leavesAtZero := b.isZero == (b.place != last)
		stride, ok := it.stride(b.value, b.kind)
		switch {
		case !leavesAtZero || !ok:
		case stride < 0:
			return countdown{b.place, b.value, b.kind, -stride}, true
		case stride > 0:
			return countdown{b.place, constant(0).plus(-1, b.value), b.kind, stride}, true
		}
	}
	return countdown{}, false
}

func (it *iteration) local(index uint32) linear {
	if value, ok := it.locals[index]; ok {
		return value
	}
	return variable(index)
}

// stride says by how much a value grows from one iteration to the next, if that is a constant of 32 bits.
func (it *iteration) stride(value linear, kind *integers) (int64, bool) {
	var stride int64
	for _, t := range value.terms.used() {
		step := it.local(t.local).plus(-1, variable(t.local))
		if !step.isConstant() {
			return 0, false
		}
		stride += t.factor * step.constant
	}
	short := int64(int32(stride))
	return short, value.known && (kind == ints32 || short == stride)
}
