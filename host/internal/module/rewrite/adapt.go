package rewrite

import (
	"slices"
	"strings"

	"wrun/host/internal/module/wasm"
)

// On x86-64 a function may be called as if it had another result, more or fewer arguments, or integers of another
// width, and old programs count on it. WebAssembly checks the type of every call, so in a 64-bit module such
// a call goes through an adapter. That drops the arguments that are too many, passes zero for those that are
// missing, and resizes integers. Taking an integer for a float gives garbage on x86-64, and still traps here.

// MismatchPrefix starts the name of the stub to which wasm-ld sends direct calls of the wrong type.
const MismatchPrefix = "signature_mismatch:"

// maxAdapted is the most parameters that an adapted function may have.
const maxAdapted = 16

// A shape has three bits for a function's result and for each parameter: it is an integer, an f32 or an f64.
type shape int64

var classes = map[wasm.ValueType]shape{wasm.I32: 1, wasm.I64: 1, wasm.F32: 2, wasm.F64: 4}

const classBits, anyClass = 3, 7

// shapeOf also returns the shapes that conflict with a type. ok is false for one that cannot be adapted at all.
func shapeOf(t wasm.FuncType) (own, conflicts shape, ok bool) {
	if len(t.Results) > 1 || len(t.Params) > maxAdapted {
		return 0, 0, false
	}
	for i, kind := range slices.Concat(t.Results, t.Params) {
		class := classes[kind]
		shift := classBits * (i + 1 - len(t.Results))
		if class == 0 {
			return 0, 0, false
		}
		own |= class << shift
		conflicts |= (anyClass &^ class) << shift
	}
	return own, conflicts, true
}

// toBits and fromBits convert between a value and the i64 that would be in its register.
var (
	toBits = map[wasm.ValueType][]wasm.Instr{
		wasm.I32: {op(wasm.I64ExtendI32S)},
		wasm.F32: {op(wasm.I32ReinterpretF32), op(wasm.I64ExtendI32U)},
		wasm.F64: {op(wasm.I64ReinterpretF64)},
	}
	fromBits = map[wasm.ValueType][]wasm.Instr{
		wasm.I32: {op(wasm.I32WrapI64)},
		wasm.F32: {op(wasm.I32WrapI64), op(wasm.F32ReinterpretI32)},
		wasm.F64: {op(wasm.F64ReinterpretI64)},
	}
)

// passArguments returns code that leaves a callee's arguments, taken from the first locals, whose types are given.
func passArguments(given, wanted []wasm.ValueType) (code []wasm.Instr) {
	for i, kind := range wanted {
		if i < len(given) {
			code = slices.Concat(code, []wasm.Instr{get(uint32(i))}, toBits[given[i]], fromBits[kind])
		} else {
			code = append(code, zero(kind))
		}
	}
	return code
}

// passResult returns code that turns a callee's result, or its lack of one, into the caller's.
func passResult(given, wanted []wasm.ValueType) []wasm.Instr {
	switch {
	case len(given) == 0 && len(wanted) == 0:
		return nil
	case len(given) == 0:
		return []wasm.Instr{zero(wanted[0])}
	case len(wanted) == 0:
		return []wasm.Instr{op(wasm.Drop)}
	}
	return slices.Concat(toBits[given[0]], fromBits[wanted[0]])
}

// adaptDirectCalls makes an adapter of each of the linker's stubs whose function is in the module.
func adaptDirectCalls(m *wasm.Module) {
	if !m.Wide() {
		return
	}
	names, indices := m.FunctionNames(), map[string]uint32{}
	for i, name := range names {
		indices[name] = uint32(i)
	}
	for i := range m.Functions {
		name, isStub := strings.CutPrefix(names[len(m.Imports)+i], MismatchPrefix)
		target, found := indices[name]
		if !isStub || !found {
			continue
		}
		stub := &m.Functions[i]
		caller := m.Types[stub.Type]
		callee := m.Types[m.FunctionType(target)]
		own, _, callerFits := shapeOf(caller)
		_, conflicts, calleeFits := shapeOf(callee)
		if !callerFits || !calleeFits || own&conflicts != 0 {
			continue
		}
		code := slices.Concat(passArguments(caller.Params, callee.Params), []wasm.Instr{indexed(wasm.Call, target)},
			passResult(callee.Results, caller.Results), []wasm.Instr{op(wasm.End)})
		*stub = wasm.Function{Type: stub.Type, Code: encode(&wasm.Body{Code: code, Labels: 1})}
	}
}
