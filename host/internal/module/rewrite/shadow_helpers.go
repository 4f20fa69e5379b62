package rewrite

import (
	"math/bits"
	"slices"

	"wrun/host/internal/module/wasm"
)

// helpers is the index of the first function that a checked module gains. They deal with the common cases of a shadow
// that is not 0, such as the first store to a block, at a tenth of the cost of a call to the host.
type helpers uint32

const widths = 5 // of an access: 1 to 16 bytes

func (h helpers) log() uint32      { return uint32(h) }
func (h helpers) use() uint32      { return uint32(h) + 1 }
func (h helpers) scan() uint32     { return uint32(h) + 2 }
func (h helpers) copy() uint32     { return uint32(h) + 3 }
func (h helpers) declare() uint32  { return uint32(h) + 4 }
func (h helpers) setStack() uint32 { return uint32(h) + 5 }

func (h helpers) access(width int, writes bool) uint32 {
	index := uint32(h) + 6 + uint32(bits.TrailingZeros(uint(width)))
	if writes {
		index += widths
	}
	return index
}

func repeated(t wasm.ValueType, n int) []wasm.ValueType { return slices.Repeat([]wasm.ValueType{t}, n) }

var helperTypes = slices.Concat(
	[]wasm.FuncType{
		{Params: repeated(wasm.I32, 3)},
		{Params: repeated(wasm.I32, 3)},
		{Params: repeated(wasm.I32, 2), Results: repeated(wasm.I64, 1)},
		{Params: repeated(wasm.I32, 4)},
		{Params: repeated(wasm.I64, 2)},
		{Params: repeated(wasm.I64, 1)},
	},
	slices.Repeat([]wasm.FuncType{{Params: repeated(wasm.I32, 2), Results: repeated(wasm.I32, 1)}}, widths),
	slices.Repeat([]wasm.FuncType{{Params: repeated(wasm.I32, 3)}}, widths),
)

// longestInGuest is the most bytes of shadow that a helper works on. The host is faster at more, and can be stopped.
const longestInGuest = 1024

// helper writes one.
type helper struct {
	*function
	*checking
}

// addHelpers appends them, in the order of their indices.
func (r *rewriter) addHelpers() {
	writers := []func(helper){helper.writeLog, helper.writeUse, helper.writeScan, helper.writeCopy, helper.writeDeclare, helper.writeSetStack}
	for _, write := range []func(helper, int){helper.writeLoad, helper.writeStore} {
		for i := range widths {
			writers = append(writers, func(h helper) { write(h, 1<<i) })
		}
	}
	for i, write := range writers {
		f := &function{rewriter: r, Body: wasm.Body{Labels: 1}, localTypes: slices.Clone(helperTypes[i].Params)}
		write(helper{f, r.checking})
		f.emit(op(wasm.End))
		r.out.Functions = append(r.out.Functions, wasm.Function{Type: r.addType(helperTypes[i]), Locals: f.header.Locals, Code: encode(&f.Body)})
	}
}

// when runs some code if the topmost operand is not 0.
func (h helper) when(code func()) {
	l := h.NewLabel()
	h.emit(labelled(wasm.If, l))
	code()
	h.emit(labelled(wasm.End, l))
}

// has leaves whether a word of shadow has any of some bits.
func (h helper) has(shadow uint32, bits uint8) {
	h.emit(get(shadow), i64(inEveryByte(bits)), op(wasm.I64And), i64(0), op(wasm.I64Ne))
}

// ask calls the host with four i32 arguments, and leaves its answer.
func (h helper) ask(request wasm.Instr, arguments ...wasm.Instr) {
	h.emit(request)
	for _, argument := range arguments {
		h.emit(argument, op(wasm.I64ExtendI32U))
	}
	h.emit(indexed(wasm.Call, h.host))
}

func (h helper) tell(r Request, arguments ...wasm.Instr) {
	h.ask(i32(int32(r)), arguments...)
	h.emit(op(wasm.Drop))
}

// isBelowStack leaves whether an address is below the stack pointer. Only a 64-bit module has dead bytes.
func (h helper) isBelowStack(address uint32) {
	if !h.hasWideStack() {
		h.emit(i32(0))
		return
	}
	h.emit(get(address), op(wasm.I64ExtendI32U), indexed(wasm.GlobalGet, stackPointer), op(wasm.I64LtU))
	if h.hasThreads { // further down lie the stacks of others
		h.emit(get(address), op(wasm.I64ExtendI32U), indexed(wasm.GlobalGet, h.stackEnd), op(wasm.I64GeU), op(wasm.I32And))
	}
}

// writeLog: (address, size, probe) adds an Entry, unless the probe is one that is not logged.
func (h helper) writeLog() {
	const address, size, probe = 0, 1, 2
	length := h.addLocal(wasm.I32)
	h.emit(get(probe), i32(int32(unloggedProbe)), op(wasm.I32And), labelled(wasm.BrIf, 0))
	h.emit(i32(0), indexed(wasm.I32Load, LogLengthAt), tee(length))
	// The last field first, whose bounds check does for all.
	h.emit(indexed(wasm.GlobalGet, h.caller), i32(0), get(probe), i32(int32(libraryProbe)), op(wasm.I32And), op(wasm.Select), indexed(wasm.I32Store, LogAt+12))
	for _, field := range []uint32{probe, size, address} {
		h.emit(get(length), get(field), indexed(wasm.I32Store, LogAt+4*field))
	}
	h.emit(i32(0), get(length), i32(EntrySize), op(wasm.I32Add), indexed(wasm.I32Store, LogLengthAt))
	h.emit(get(length), i32(LogSize-EntrySize), op(wasm.I32GeU))
	h.when(func() { h.tell(LogFull, i32(0), i32(0), i32(0), i32(0)) })
}

// writeUse: (request, origin, probe).
func (h helper) writeUse() {
	h.ask(get(0), get(1), i32(0), i32(0), get(2))
	h.emit(op(wasm.Drop))
}

// logIfWatched logs an access whose shadow is in a local.
func (h helper) logIfWatched(shadow, address uint32, size wasm.Instr, probe ...wasm.Instr) {
	h.has(shadow, Watched)
	h.when(func() {
		h.emit(get(address), size)
		h.emit(probe...)
		h.emit(indexed(wasm.Call, h.helpers.log()))
	})
}

// writeLoad: (address, probe) -> the origin of the value. It is unset only if all its bytes are.
func (h helper) writeLoad(width int) {
	const address, probe = 0, 1
	shadow := h.addLocal(wasm.I64)
	h.emit(loadShadow(address, 0, width)...)
	h.emit(set(shadow))
	h.logIfWatched(shadow, address, i32(int32(width)), get(probe))
	allUnset := int64(uint64(inEveryByte(Unset)) >> (64 - 8*min(width, 8)))
	h.emit(get(shadow), i64(allUnset), op(wasm.I64And), i64(allUnset), op(wasm.I64Eq))
	h.has(shadow, Forbidden)
	h.has(shadow, Dead)
	h.isBelowStack(address)
	h.emit(op(wasm.I32And), op(wasm.I32Or), op(wasm.I32Or))
	h.when(func() {
		h.ask(i32(int32(Load)), get(address), i32(int32(width)), i32(0), get(probe))
		h.emit(op(wasm.I32WrapI64), op(wasm.Return))
	})
	h.emit(i32(0))
}

var shadowStores = map[int]wasm.Op{1: wasm.I64Store8, 2: wasm.I64Store16, 4: wasm.I64Store32, 8: wasm.I64Store, 16: wasm.I64Store}

// writeStore: (address, the origin of the value, probe).
func (h helper) writeStore(width int) {
	const address, origin, probe = 0, 1, 2
	shadow := h.addLocal(wasm.I64)
	h.emit(loadShadow(address, 0, width)...)
	h.emit(set(shadow))
	h.logIfWatched(shadow, address, i32(int32(width)), get(probe))
	h.has(shadow, Dead)
	h.isBelowStack(address)
	h.emit(op(wasm.I32And))
	h.has(shadow, Forbidden)
	h.emit(op(wasm.I32Or), get(origin), op(wasm.I32Or))
	h.when(func() {
		h.tell(Store, get(address), i32(int32(width)), get(origin), get(probe))
		h.emit(op(wasm.Return))
	})
	for part := uint32(0); int(part) < width; part += 8 {
		h.emit(get(address))
		h.emit(loadShadow(address, part, min(width, 8))...)
		h.emit(i64(inEveryByte(Watched)), op(wasm.I64And), indexed(shadowStores[width], ShadowAt+part))
	}
}

// forEach runs some code with a local going up in steps, at least once, while that is below another.
func (h helper) forEach(at, end uint32, step int32, code func()) {
	loop := h.NewLabel()
	h.emit(labelled(wasm.Loop, loop))
	code()
	h.emit(get(at), i32(step), op(wasm.I32Add), tee(at), get(end), op(wasm.I32LtU), labelled(wasm.BrIf, loop), labelled(wasm.End, loop))
}

// writeScan: (address, a size that is not 0) -> the bits of all those shadow bytes, somewhere in a word.
func (h helper) writeScan() {
	const at, size = 0, 1
	end, all := h.addLocal(wasm.I32), h.addLocal(wasm.I64)
	add := func(address uint32, width int) {
		h.emit(loadShadow(address, 0, width)...)
		h.emit(get(all), op(wasm.I64Or), set(all))
	}
	h.emit(get(at), get(size), op(wasm.I32Add), set(end), get(size), i32(8), op(wasm.I32LtU))
	h.when(func() {
		h.forEach(at, end, 1, func() { add(at, 1) })
		h.emit(get(all), op(wasm.Return))
	})
	h.emit(get(end), i32(8), op(wasm.I32Sub), set(end))
	add(end, 8)
	h.forEach(at, end, 8, func() { add(at, 8) })
	h.emit(get(all))
}

// writeCopy: (to, length, from or NoSource, probe).
func (h helper) writeCopy() {
	const to, length, from, probe = 0, 1, 2, 3
	source, destination := h.addLocal(wasm.I64), h.addLocal(wasm.I64)
	whenCopying := func(code func()) {
		h.emit(get(from), i32(-1), op(wasm.I32Ne))
		h.when(code)
	}
	h.emit(get(length), op(wasm.I32Eqz), labelled(wasm.BrIf, 0))
	h.checkBounds(to, length)
	whenCopying(func() { h.checkBounds(from, length) })
	h.emit(i64(-1), set(destination))
	whenCopying(func() { h.emit(i64(-1), set(source)) })
	h.emit(get(length), i32(longestInGuest), op(wasm.I32LtU))
	h.when(func() {
		h.emit(get(to), get(length), indexed(wasm.Call, h.helpers.scan()), set(destination))
		whenCopying(func() { h.emit(get(from), get(length), indexed(wasm.Call, h.helpers.scan()), set(source)) })
	})
	h.emit(get(probe), i32(sharedProbeBit), op(wasm.I32And))
	h.when(func() {
		h.emit(get(destination), i64(Watched), op(wasm.I64Or), set(destination))
		whenCopying(func() { h.emit(get(source), i64(Watched), op(wasm.I64Or), set(source)) })
	})
	h.logIfWatched(source, from, get(length), get(probe))
	h.logIfWatched(destination, to, get(length), get(probe), i32(int32(writeProbe)), op(wasm.I32Or))

	h.has(source, Watched-1)
	h.has(destination, Watched-1)
	h.emit(op(wasm.I32Or), op(wasm.I32Eqz), labelled(wasm.BrIf, 0))
	// What is left for the host: anything but set bytes that go to a plain place.
	h.has(source, Watched-1)
	h.has(destination, Watched|Forbidden)
	h.has(destination, Dead)
	h.isBelowStack(to)
	h.emit(op(wasm.I32And), op(wasm.I32Or), op(wasm.I32Or))
	h.when(func() {
		h.tell(Copy, get(to), get(length), get(from), get(probe))
		h.emit(op(wasm.Return))
	})
	h.emit(get(to), i32(ShadowAt), op(wasm.I32Add), i32(0), get(length), op(wasm.MemoryFill))
}

// checkBounds traps as an access would, unless a range ends within the rank's own memory.
func (h helper) checkBounds(address, length uint32) {
	last := h.addLocal(wasm.I64)
	h.emit(get(address), op(wasm.I64ExtendI32U), get(length), op(wasm.I64ExtendI32U), op(wasm.I64Add), i64(1), op(wasm.I64Sub), set(last))
	h.saturate(last)
	h.emit(indexed(wasm.I32Load8U, ShadowAt), op(wasm.Drop))
}

func vectorOf(bits uint8) wasm.Instr {
	return wasm.Instr{Op: wasm.V128Const, Value: inEveryByte(bits), High: inEveryByte(bits)}
}

// mark gives the shadow from at to end some bits, 16 bytes at a time. What was watched stays so, and is noted in a local.
func (h helper) mark(at, end uint32, bits uint8) (watched uint32) {
	watched, kept := h.addLocal(wasm.V128), h.addLocal(wasm.V128)
	h.forEach(at, end, 16, func() {
		h.emit(get(at), get(at), indexed(wasm.V128Load, ShadowAt), vectorOf(Watched), op(wasm.V128And), tee(kept))
		h.emit(vectorOf(bits), op(wasm.V128Or), indexed(wasm.V128Store, ShadowAt))
		h.emit(get(kept), get(watched), op(wasm.V128Or), set(watched))
	})
	return watched
}

// writeDeclare: (address, size), both i64, makes a local variable unset, and forbids its guard zones.
func (h helper) writeDeclare() {
	const address, size = 0, 1
	start, at, end := h.addLocal(wasm.I32), h.addLocal(wasm.I32), h.addLocal(wasm.I32)
	h.emit(get(size), i64(longestInGuest), op(wasm.I64GtU), get(address), i64(LocalGuard), op(wasm.I64LtU), op(wasm.I32Or))
	h.when(func() {
		h.emit(i32(int32(Declare)), get(address), get(size), i64(0), i64(0), indexed(wasm.Call, h.host), op(wasm.Return))
	})
	h.emit(get(address), op(wasm.I32WrapI64), tee(at), i32(LocalGuard), op(wasm.I32Sub), set(start))
	h.emit(get(at), get(size), op(wasm.I32WrapI64), op(wasm.I32Add), set(end))
	h.mark(at, end, Unset)
	for part := uint32(0); part < LocalGuard; part += 16 {
		h.emit(get(start), vectorOf(Forbidden), indexed(wasm.V128Store, ShadowAt+part))
		h.emit(get(end), vectorOf(Forbidden), indexed(wasm.V128Store, ShadowAt+part))
	}
}

// writeSetStack: (an i64) sets the stack pointer. What that gives up is dead.
func (h helper) writeSetStack() {
	const pointer = 0
	if !h.hasWideStack() {
		return
	}
	low, size, at, end := h.addLocal(wasm.I32), h.addLocal(wasm.I32), h.addLocal(wasm.I32), h.addLocal(wasm.I32)
	h.emit(get(pointer), op(wasm.I32WrapI64), tee(end), indexed(wasm.GlobalGet, stackPointer), op(wasm.I32WrapI64), tee(low), tee(at), op(wasm.I32GtU))
	h.when(func() {
		h.emit(get(end), get(low), op(wasm.I32Sub), tee(size), i32(longestInGuest), op(wasm.I32GtU))
		long := h.NewLabel()
		h.emit(wasm.Instr{Op: wasm.If, Label: long, Value: wasm.BlockOf(wasm.I32)}, i32(1), labelled(wasm.Else, long))
		h.emit(get(h.mark(at, end, Dead)), op(wasm.V128AnyTrue), labelled(wasm.End, long))
		// If any of it is watched, MPI may still be using it.
		h.when(func() { h.tell(Retire, get(low), get(size), i32(0), i32(0)) })
	})
	h.emit(get(pointer), indexed(wasm.GlobalSet, stackPointer))
}
