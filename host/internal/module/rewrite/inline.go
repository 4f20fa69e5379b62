package rewrite

import (
	"slices"

	"wrun/host/internal/module/wasm"
)

// After a host call the processor mispredicts every return, so a frame less is worth having.
// Calls of the SDK's short functions are therefore replaced by their code.
const (
	longestInlined = 1024    // bytes
	maxInlined     = 1 << 17 // instructions added to a module
)

// inlinable is an SDK function that calls imports, and nothing else, and has no loop.
type inlinable struct {
	wasm.Body
	params, locals []wasm.ValueType
	result         wasm.ValueType
}

func (c *inlinable) size() int { return len(c.params) + 2*len(c.locals) + len(c.Code) }

func findInlinable(m *wasm.Module, sdk []bool) map[uint32]*inlinable {
	found := map[uint32]*inlinable{}
	for i, f := range m.Functions {
		index, t := len(m.Imports)+i, m.Types[f.Type]
		if !sdk[index] || len(f.Code) > longestInlined || m.LocalCount(&f) > longestInlined || len(t.Results) != 1 {
			continue
		}
		callee := &inlinable{params: t.Params, result: t.Results[0]}
		for _, l := range f.Locals {
			callee.locals = append(callee.locals, slices.Repeat([]wasm.ValueType{l.Type}, int(l.Count))...)
		}
		if m.Body(i, &callee.Body) == nil && onlyCallsImports(callee.Code, len(m.Imports)) {
			found[uint32(index)] = callee
		}
	}
	return found
}

func onlyCallsImports(code []wasm.Instr, imports int) (calls bool) {
	for _, in := range code {
		switch in.Op {
		case wasm.Call:
			calls = true
			if int(in.Index) >= imports {
				return false
			}
		case wasm.Loop, wasm.CallIndirect, wasm.ReturnCall, wasm.ReturnCallIndirect, wasm.TryTable, wasm.Throw, wasm.ThrowRef:
			return false
		}
	}
	return calls
}

// inlineSDK replaces calls by their callees' code, which then stands at the call's own place.
func (f *function) inlineSDK() {
	firstLocals := map[uint32]uint32{} // by callee
	for _, in := range f.begin() {
		callee := f.inlinable[in.Index]
		if in.Op != wasm.Call || callee == nil || callee.size() > f.inlining || f.localCount() > wasm.MaxLocals/2 {
			f.keep(in)
			continue
		}
		first, ok := firstLocals[in.Index]
		if !ok {
			first, firstLocals[in.Index] = f.localCount(), f.localCount()
			for _, t := range slices.Concat(callee.params, callee.locals) {
				f.addLocal(t)
			}
		}
		f.at, f.inlining = in.At, f.inlining-callee.size()
		f.inline(callee, first)
	}
}

func (f *function) inline(callee *inlinable, firstLocal uint32) {
	for i := range slices.Backward(callee.params) {
		f.emit(indexed(wasm.LocalSet, firstLocal+uint32(i)))
	}
	for i, t := range callee.locals {
		f.emit(zero(t), indexed(wasm.LocalSet, firstLocal+uint32(len(callee.params)+i)))
	}
	whole := wasm.Label(f.Labels)
	f.Labels += callee.Labels
	f.emit(wasm.Instr{Op: wasm.Block, Label: whole, Value: wasm.BlockOf(callee.result)})
	for _, in := range callee.Code {
		switch in.Op {
		case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
			in.Index += firstLocal
		case wasm.Return:
			in = labelled(wasm.Br, whole)
		case wasm.Block, wasm.If, wasm.Else, wasm.End, wasm.Br, wasm.BrIf:
			in.Label += whole
		case wasm.BrTable:
			in.Targets = slices.Clone(in.Targets)
			for i := range in.Targets {
				in.Targets[i].Label += whole
			}
		}
		f.emit(in)
	}
}
