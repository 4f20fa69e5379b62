package rewrite

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
)

// taint goes through a function beside the shadow pass, and makes it carry an Origin with each value.
//
// A local has a twin for its origin. An operand's origin is not computed until it is needed: the pass only notes which
// twins it would be made from. Origins pass between functions in globals.
//
// Where it cannot be exact it errs towards "set", since optimised code mixes set and unset bits on purpose: a bit field
// is stored by loading its unset neighbours too.
type taint struct {
	*function
	*checking
	isOn    bool // only a 64-bit module's heap and stack ever tell of unset bytes
	isQuiet bool // the function is the SDK's, which looks at arguments that MPI then ignores

	stack     []origins
	heights   []int // by label: of the stack, below the block's own operands
	results   []int // by label
	twins     map[uint32]uint32
	ownLocals uint32   // the rest are the rewriter's, and live for a few instructions
	spare     []uint32 // twins of operands
	previous  wasm.Instr
	facts
}

// origins is the twins that an operand's origin would be made from. With none, the operand is set.
type origins []uint32

const (
	// maxPassed is how many of a call's arguments keep their origins.
	maxPassed = 16
	// maxOrigins bounds the code of a check.
	maxOrigins = 6
)

func newTaint(f *function, code []wasm.Instr) *taint {
	t := &taint{function: f, checking: f.checking, isOn: f.original.Wide() && f.isChecked(f.moved(f.index))}
	t.isQuiet = f.sites.sdk[f.index] || f.probe&unloggedProbe != 0
	t.heights = make([]int, f.Labels)
	t.results = make([]int, f.Labels)
	t.twins = map[uint32]uint32{}
	t.ownLocals = uint32(f.original.LocalCount(&f.original.Functions[f.index-f.yield]))
	t.facts = newFacts(code, f.Labels)
	return t
}

func (t *taint) twin(local uint32) uint32 {
	twin, ok := t.twins[local]
	if !ok {
		twin = t.addLocal(wasm.I32)
		t.twins[local] = twin
	}
	return twin
}

func (t *taint) push(o origins) { t.stack = append(t.stack, o) }

// pop takes the topmost operands, the deepest first. In unreachable code there may be too few.
func (t *taint) pop(n int) []origins {
	operands := make([]origins, n)
	have := min(n, len(t.stack))
	for i, o := range t.stack[len(t.stack)-have:] {
		operands[n-have+i] = t.withoutSet(o)
	}
	t.stack = t.stack[:len(t.stack)-have]
	return operands
}

// freeTwin returns a twin that no operand refers to, nor any of some that have been popped.
func (t *taint) freeTwin(popped ...origins) uint32 {
	for _, twin := range t.spare {
		refers := func(o origins) bool { return slices.Contains(o, twin) }
		if !slices.ContainsFunc(t.stack, refers) && !slices.ContainsFunc(popped, refers) {
			t.assigned(twin)
			return twin
		}
	}
	t.spare = append(t.spare, t.addLocal(wasm.I32))
	return t.spare[len(t.spare)-1]
}

// newResult returns a twin that has been set to 0, if one is wanted.
func (t *taint) newResult(wanted bool, popped origins) origins {
	if !wanted || !t.isOn {
		return nil
	}
	twin := t.freeTwin(popped)
	t.emit(i32(0), set(twin))
	return origins{twin}
}

// emitOrigin leaves the first origin that is not 0.
func (t *taint) emitOrigin(o origins) {
	switch len(o) {
	case 0:
		t.emit(i32(0))
	case 1:
		t.emit(get(o[0]))
	default:
		t.emit(get(o[0]))
		t.emitOrigin(o[1:])
		t.emit(get(o[0]), op(wasm.Select))
	}
}

// orAny makes the topmost i32 nonzero if any of the origins is.
func (t *taint) orAny(o origins) {
	for _, twin := range o {
		t.emit(get(twin), op(wasm.I32Or))
	}
}

func (t *taint) emitAny(o origins) {
	t.emit(get(o[0]))
	t.orAny(o[1:])
}

// keepResult takes an origin from wasm's stack into a free twin.
func (t *taint) keepResult(popped ...origins) origins {
	twin := t.freeTwin(popped...)
	t.emit(set(twin))
	return origins{twin}
}

// compute gives an operand a twin of its own.
func (t *taint) compute(o origins) origins {
	t.emitOrigin(o)
	return t.keepResult(o)
}

func union(operands []origins) (all origins) {
	for _, o := range operands {
		for _, twin := range o {
			if !slices.Contains(all, twin) {
				all = append(all, twin)
			}
		}
	}
	return all
}

// use has the host told if an operand is unset. From then on it counts as set, so one fault makes one report.
func (t *taint) use(how Request, o origins) {
	if len(o) == 0 || t.isQuiet {
		return
	}
	t.rarely(func() { t.emitAny(o) }, func() {
		t.emit(i32(int32(how)))
		t.emitOrigin(o)
		t.emit(i32(int32(t.probeAt(t.at, false))), indexed(wasm.Call, t.helpers.use()))
		for _, twin := range o {
			t.emit(i32(0), set(twin))
		}
	})
	for _, twin := range o {
		t.learn(twin, nil)
	}
}

// enter takes the parameters' origins, if the caller has left any.
func (t *taint) enter() {
	params := uint32(len(t.original.Types[t.header.Type].Params))
	if !t.isOn || params == 0 {
		return
	}
	t.rarely(func() { t.emit(indexed(wasm.GlobalGet, t.passing)) }, func() {
		for i := range min(params, maxPassed) {
			t.emit(indexed(wasm.GlobalGet, t.passed[i]), set(t.twin(i)))
		}
		t.emit(i32(0), indexed(wasm.GlobalSet, t.passing))
	})
}

// step passes an instruction on, with what carries the origins past it.
func (t *taint) step(in wasm.Instr) {
	if !t.isOn {
		t.keep(in)
		return
	}
	switch in.Op {
	case wasm.Block, wasm.Loop, wasm.If, wasm.Else, wasm.End, wasm.Br, wasm.BrIf, wasm.BrTable, wasm.Return:
		t.control(in)
		t.keep(in)
	case wasm.Call, wasm.CallIndirect, wasm.ReturnCall, wasm.ReturnCallIndirect:
		t.call(in)
	case wasm.LocalGet:
		t.push(t.ofLocal(in.Index))
		t.keep(in)
	case wasm.LocalSet, wasm.LocalTee:
		t.assign(in.Index, t.pop(1)[0])
		if in.Op == wasm.LocalTee {
			t.push(t.ofLocal(in.Index))
		}
		t.keep(in)
	default:
		t.operate(in)
		t.keep(in)
	}
	t.previous = in
}

func (t *taint) ofLocal(local uint32) origins {
	if known, ok := t.recall(t.twin(local)); ok {
		return known
	}
	if local >= t.ownLocals {
		return nil
	}
	return origins{t.twin(local)}
}

func (t *taint) assign(local uint32, o origins) {
	twin := t.twin(local)
	if len(o) == 1 && o[0] == twin { // as when a counter counts
		return
	}
	if local < t.ownLocals {
		t.emitOrigin(o)
		t.detach(func(other uint32) bool { return other == twin }, o)
		t.emit(set(twin))
		t.assigned(twin)
	}
	if !slices.Contains(o, twin) {
		t.learn(twin, o)
	}
}

// detach computes the origins of the operands that are made from twins which are about to change.
func (t *taint) detach(changes func(twin uint32) bool, popped origins) {
	for i, o := range t.stack {
		if o = t.withoutSet(o); slices.ContainsFunc(o, changes) {
			t.emitOrigin(o)
			o = t.keepResult(popped)
		}
		t.stack[i] = o
	}
}

func (t *taint) operate(in wasm.Instr) {
	pops, pushes := in.Op.Arity()
	operands := t.pop(pops)
	if pushes == 0 {
		return
	}
	all := union(operands)
	switch {
	case len(all) == 0:
	case in.Op == wasm.Select || in.Op == wasm.SelectTyped:
		all = t.choose(operands)
	case pops > 1 && mixesBits(in.Op) && !t.onlyNarrows(in.Op):
		all = t.ifAllUnset(operands)
	}
	if len(all) > maxOrigins {
		all = t.compute(all)
	}
	t.push(all)
}

func mixesBits(o wasm.Op) bool {
	return o == wasm.I32And || o == wasm.I32Or || o == wasm.I64And || o == wasm.I64Or || o.IsVector()
}

// onlyNarrows reports whether an instruction makes a bool or a shorter integer of its first operand.
func (t *taint) onlyNarrows(o wasm.Op) bool {
	isConstant := t.previous.Op == wasm.I32Const || t.previous.Op == wasm.I64Const
	return (o == wasm.I32And || o == wasm.I64And) && isConstant && slices.Contains([]int64{1, 0xff, 0xffff, 0xffff_ffff}, t.previous.Value)
}

func (t *taint) ifAllUnset(operands []origins) origins {
	if slices.ContainsFunc(operands, func(o origins) bool { return len(o) == 0 }) {
		return nil
	}
	t.emitOrigin(operands[0])
	for _, o := range operands[1:] {
		t.emit(i32(0))
		t.emitAny(o)
		t.emit(op(wasm.Select))
	}
	return t.keepResult(operands...)
}

// choose gives the origins of a select, whose condition is on top of wasm's stack.
func (t *taint) choose(operands []origins) origins {
	if slices.Equal(operands[0], operands[1]) {
		return union(operands)
	}
	condition := t.temp(wasm.I32, conditionTemp)
	t.emit(tee(condition))
	t.emitOrigin(operands[0])
	t.emitOrigin(operands[1])
	t.emit(get(condition), op(wasm.Select))
	return union([]origins{t.keepResult(operands...), operands[2]})
}

func (t *taint) call(in wasm.Instr) {
	isDirect := in.Op == wasm.Call || in.Op == wasm.ReturnCall
	if isDirect && t.markers[in.Index] == "_unset" {
		t.pop(1)
		t.emit(op(wasm.I32WrapI64))
		t.push(t.keepResult())
		t.emit(i64(0))
		return
	}
	var signature wasm.FuncType
	if isDirect {
		signature = t.signatureOf(in.Index)
	} else {
		signature = t.out.Types[in.Index]
		t.use(Address, t.pop(1)[0])
	}
	arguments := t.pop(len(signature.Params))
	follows := !isDirect || t.isChecked(in.Index)
	passes := follows && t.pass(arguments[:min(len(arguments), maxPassed)])
	// The host gives an error code an origin, to learn whether the program looks at it.
	isMPI := isDirect && in.Index < t.yield && abi.IsImportModule(t.out.Imports[in.Index].Module)
	if len(signature.Results) > 0 && (!isDirect || isMPI) {
		t.emit(i32(0), indexed(wasm.GlobalSet, t.returned))
	}
	t.keep(in)
	if passes && !isDirect { // the callee may not have been one that takes them
		t.emit(i32(0), indexed(wasm.GlobalSet, t.passing))
	}
	for range signature.Results {
		t.push(nil)
	}
	if len(signature.Results) == 1 && (follows || isMPI) {
		t.emit(indexed(wasm.GlobalGet, t.returned))
		t.stack[len(t.stack)-1] = t.keepResult()
	}
}

// signatureOf gives the type of a function of the rewritten module.
func (r *rewriter) signatureOf(function uint32) wasm.FuncType {
	switch imports := uint32(len(r.out.Imports)); {
	case function < imports:
		return r.out.Types[r.out.Imports[function].Type]
	case function >= uint32(r.checking.helpers):
		return helperTypes[function-uint32(r.checking.helpers)]
	default:
		return r.original.Types[r.original.Functions[function-imports].Type]
	}
}

// pass leaves the arguments' origins for the callee, and reports whether any might be unset.
func (t *taint) pass(arguments []origins) bool {
	all := union(arguments)
	if len(all) == 0 {
		return false
	}
	t.rarely(func() { t.emitAny(all) }, func() {
		for i, o := range arguments {
			t.emitOrigin(o)
			t.emit(indexed(wasm.GlobalSet, t.passed[i]))
		}
		t.emit(i32(1), indexed(wasm.GlobalSet, t.passing))
	})
	return true
}

// control follows the block structure. A block's results count as set: compilers seldom give one any.
func (t *taint) control(in wasm.Instr) {
	if in.High == roundMark {
		t.guardRound(in)
		return
	}
	if in.Op == wasm.If || in.Op == wasm.BrIf || in.Op == wasm.BrTable {
		how := Decide
		if in.High == addressMark {
			how = Address
		}
		t.use(how, t.pop(1)[0])
	}
	switch in.Op {
	case wasm.Block, wasm.Loop, wasm.If:
		t.open(in)
	case wasm.Else, wasm.End:
		t.leave(in.Label)
		t.stack = t.stack[:min(t.heights[in.Label], len(t.stack))]
		t.stack = append(t.stack, make([]origins, t.results[in.Label])...)
	case wasm.BrTable:
		if slices.ContainsFunc(in.Targets, func(to wasm.Target) bool { return to.Label == 0 }) {
			t.leave(0)
		}
	default:
		t.leave(in.Label)
	}
	t.follow(in, t.twins)
}

func (t *taint) open(in wasm.Instr) {
	if in.Value >= 0 {
		t.pop(len(t.out.Types[in.Value].Params))
		t.results[in.Label] = len(t.out.Types[in.Value].Results)
	} else if in.Value != wasm.EmptyBlock {
		t.results[in.Label] = 1
	}
	// The operands below outlast the block, on some of whose paths a local may be assigned.
	t.detach(func(twin uint32) bool { return !slices.Contains(t.spare, twin) }, nil)
	t.heights[in.Label] = len(t.stack)
}

// leave comes before a branch to a label, and hands on the result's origin if that is the function's own.
func (t *taint) leave(to wasm.Label) {
	if to != 0 || len(t.original.Types[t.header.Type].Results) == 0 {
		return
	}
	var result origins
	if len(t.stack) > 0 {
		result = t.withoutSet(t.stack[len(t.stack)-1])
	}
	t.emitOrigin(result)
	t.emit(indexed(wasm.GlobalSet, t.returned))
}
