package debuginfo

import (
	"slices"
	"strings"

	"wrun/host/internal/module/wasm"
)

// place finds the place, in Go's sense, of the instruction at an offset. Only that of a call is exact.
// Go makes one loop of all those in a function, and its head has the function's first line.
func (t *goTable) place(function int, offset uint32) (place int, known bool) {
	var body wasm.Body
	if t.module.Body(function, &body) != nil {
		return 0, false
	}
	at := slices.IndexFunc(body.Code, func(in wasm.Instr) bool { return in.At >= offset })
	if at < 0 {
		return 0, false
	}
	if !isCall(body.Code[at]) {
		return t.accessPlace(function, body.Code, at), true
	}
	return callPlace(function, body.Code[:at+1])
}

func isCall(in wasm.Instr) bool { return in.Op == wasm.Call || in.Op == wasm.CallIndirect }

// callPlace finds the place of the call that some code ends with. Go stores the return address, a constant,
// just before each call.
func callPlace(function int, code []wasm.Instr) (place int, known bool) {
	last := len(code) - 1
	for i := last - 1; i >= 0 && isCall(code[last]) && !isCall(code[i]); i-- {
		if in := code[i]; in.Op == wasm.I64Const && in.Value>>goPlaceBits == int64(goFirstFunction+function) {
			return int(uint16(in.Value)) - 1, true
		}
	}
	return 0, false
}

// accessPlace is a best guess, since Go's tables have lines only for calls and for the ends of basic blocks.
// Most accesses follow a check of their pointer or index, which has one. The rest get the next line that is known.
func (t *goTable) accessPlace(function int, code []wasm.Instr, at int) int {
	// A function starts with a branch to the block that holds the place where it is to resume.
	var blocks []wasm.Target
	if i := slices.IndexFunc(code[:at], func(in wasm.Instr) bool { return in.Op == wasm.BrTable }); i >= 0 {
		blocks = code[i].Targets
	}
	for i := at; i >= 0; i-- {
		if place, known := callPlace(function, code[:i+1]); known {
			return place // of a call within a block: the check of a pointer
		}
		if code[i].Op != wasm.End {
			continue
		}
		if first := slices.IndexFunc(blocks, func(b wasm.Target) bool { return b.Label == code[i].Label }); first > 0 {
			if t.checksIndex(function, code, first-1) {
				return first - 1
			}
			return first
		}
	}
	return 0
}

// checksIndex reports whether the line of a place can panic for an index that is out of range.
func (t *goTable) checksIndex(function int, code []wasm.Instr, place int) bool {
	lines := t.function(function) + funcLines
	for i, in := range code {
		callee := int(in.Index) - len(t.module.Imports)
		if in.Op != wasm.Call || callee < 0 {
			continue
		}
		if strings.HasPrefix(t.name(callee), "runtime.goPanic") {
			if panics, known := callPlace(function, code[:i+1]); known && t.value(lines, panics) == t.value(lines, place) {
				return true
			}
		}
	}
	return false
}
