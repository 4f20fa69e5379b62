package rewrite

import (
	"slices"

	"wrun/host/internal/module/wasm"
)

// wazero does not tell where a frame lies, so a function whose variables a report can show keeps a link on the stack,
// just above its frame. FrameExport leads to the innermost, and each to the next.
const (
	FrameExport = "wrun.frame" // mutable i32

	// The fields of a link, each a u32.
	LinkCaller = 0 // the next link, or 0
	LinkSite   = 4 // the function's latest call, or else its start
	LinkBase   = 8 // what DWARF calls the frame base, or 0 before the function has one
	LinkSize   = 16
)

// stackPointer is the global in which linkers and Go keep it.
const stackPointer = 0

func (r *rewriter) hasWideStack() bool {
	globals := r.original.Globals
	return r.original.Wide() && len(globals) > 0 && globals[stackPointer].Mutable && globals[stackPointer].Type == wasm.I64
}

// linkFrame makes the function keep its link. It comes after narrowing and the shadow, which are not for these stores.
func (f *function) linkFrame(baseLocal uint32) {
	code := f.begin()
	link, caller, top := f.addLocal(wasm.I32), f.addLocal(wasm.I32), f.addLocal(wasm.I64)
	setStack := indexed(wasm.GlobalSet, stackPointer)
	if f.declares {
		setStack = indexed(wasm.Call, f.checking.helpers.setStack())
	}
	leave := []wasm.Instr{get(top), setStack, get(caller), indexed(wasm.GlobalSet, f.frame)}

	f.at = f.header.At
	f.emit(indexed(wasm.GlobalGet, stackPointer), tee(top), i64(LinkSize), op(wasm.I64Sub), indexed(wasm.GlobalSet, stackPointer))
	f.emit(indexed(wasm.GlobalGet, stackPointer), op(wasm.I32WrapI64), tee(link), i32(0), indexed(wasm.I32Store, LinkBase))
	f.emit(get(link), i32(int32(f.header.At)), indexed(wasm.I32Store, LinkSite))
	f.emit(get(link), indexed(wasm.GlobalGet, f.frame), tee(caller), indexed(wasm.I32Store, LinkCaller))
	f.emit(get(link), indexed(wasm.GlobalSet, f.frame))

	body := f.NewLabel()
	f.emit(wasm.Instr{Op: wasm.Block, Label: body, Value: f.resultBlock()})
	readStack, hasBase := false, false
	for _, in := range code {
		f.at = in.At
		switch {
		case in.Op == wasm.Return:
			f.emit(labelled(wasm.Br, body))
		case in.Op == wasm.ReturnCall || in.Op == wasm.ReturnCallIndirect:
			f.emit(leave...)
			f.keep(in)
		case in.Op == wasm.CallIndirect || in.Op == wasm.Call && !f.isAdded(in.Index):
			f.emit(get(link), i32(int32(in.At)), indexed(wasm.I32Store, LinkSite))
			f.keep(in)
		case in.Op == wasm.GlobalSet && in.Index == stackPointer:
			f.emit(setStack)
		default:
			f.keep(retarget(in, body))
		}
		readStack = readStack || in.Op == wasm.GlobalGet && in.Index == stackPointer
		if readStack && !hasBase && (in.Op == wasm.LocalSet || in.Op == wasm.LocalTee) && in.Index == baseLocal && f.localTypes[baseLocal] == wasm.I64 {
			hasBase = true
			f.emit(get(link), get(baseLocal), op(wasm.I32WrapI64), indexed(wasm.I32Store, LinkBase))
		}
	}
	f.emit(leave...)
	f.emit(op(wasm.End))
}

// isAdded reports whether a function of the rewritten module is yield or a helper.
func (r *rewriter) isAdded(function uint32) bool {
	return function == r.yield || r.checking != nil && function >= uint32(r.checking.helpers)
}

// resultBlock returns the type of a block that leaves the function's results.
func (f *function) resultBlock() int64 {
	switch results := f.original.Types[f.header.Type].Results; len(results) {
	case 0:
		return wasm.EmptyBlock
	case 1:
		return wasm.BlockOf(results[0])
	default:
		return int64(f.addType(wasm.FuncType{Results: results}))
	}
}

// retarget makes an instruction that names the function's own block name another.
func retarget(in wasm.Instr, to wasm.Label) wasm.Instr {
	if in.Label == 0 && (in.Op == wasm.Br || in.Op == wasm.BrIf || in.Op == wasm.End) {
		in.Label = to
	}
	in.Targets = slices.Clone(in.Targets)
	for i, target := range in.Targets {
		if target.Label == 0 {
			in.Targets[i].Label = to
		}
	}
	return in
}
