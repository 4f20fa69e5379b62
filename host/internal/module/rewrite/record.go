package rewrite

import (
	"regexp"
	"strings"

	"wrun/host/internal/module/wasm"
)

// A recorded module tells a recorder, an instance of RecorderBinary, of every access to its memory.
// The calls are added after the meter has run, so they cost no steps.
const (
	RecorderModule = "wrun.recorder"
	CallerExport   = "wrun.caller" // mutable i32: the site of the user's latest call into a library
	TicksExport    = "wrun.ticks"  // mutable i32: see Walk
)

// recording holds what the functions of a recorded module share.
type recording struct {
	isGo          bool
	names         []string // by the original's function index
	access, span  uint32   // imports
	caller, ticks uint32   // globals
	walks         []Walk
}

// importRecorder adds the imports that follow yield, and the globals.
func (r *rewriter) importRecorder() {
	m, c := r.out, r.recording
	t := r.addType(entryType)
	m.Imports = append(m.Imports, wasm.Import{Module: RecorderModule, Name: accessName, Type: t},
		wasm.Import{Module: RecorderModule, Name: spanName, Type: t})
	c.access = r.yield + 1
	c.span = r.yield + 2
	c.caller = r.addGlobal(CallerExport, wasm.I32, wasm.I32Const)
	c.ticks = r.addGlobal(TicksExport, wasm.I32, wasm.I32Const)
	c.isGo = r.original.Custom("go:buildid") != nil
	c.names = r.original.FunctionNames()
}

// goDataHelper matches the functions of Go's runtime that read or write a program's data. The rest, half of a small
// module, look after the runtime's own.
var goDataHelper = regexp.MustCompile(`^runtime\.\w*(?:memmove|memclr|equal|hash|string|rune|slice|conv|print)\w*$`)

// unrecordedPrefix starts the name of an SDK function whose accesses are not the program's.
const unrecordedPrefix = "wrun_unrecorded_"

// isUsers reports whether the user wrote a function of the rewritten module.
func (r *rewriter) isUsers(function uint32) bool {
	i, users := int(function)-len(r.out.Imports), r.users
	return i >= 0 && !r.sites.sdk[i+int(r.yield)] && (users == nil || users[i])
}

// recorder is the pass that records one function's accesses.
type recorder struct {
	*function
	*recording
	library bool
}

func (f *function) record() {
	if name := f.recording.names[f.index]; f.recording.isGo && strings.HasPrefix(name, "runtime.") && !goDataHelper.MatchString(name) {
		return
	}
	r := recorder{f, f.recording, !f.isUsers(f.moved(f.index))}
	if r.library && strings.HasPrefix(r.names[f.index], unrecordedPrefix) {
		return
	}
	code := f.begin()
	// The host makes nothing of a loop's dead loads, of Go's own frames, or of what a Walk stands for.
	silent := make([]bool, len(code))
	if r.isGo {
		markGoFrames(code, silent)
	}
	var tickBefore map[int]bool
	for i, in := range code {
		f.at = in.At
		if in.Op == wasm.Loop {
			tickBefore = r.enterLoop(code, i, silent)
		} else if tickBefore[i] {
			r.tick()
		}
		switch in.Op {
		case wasm.Call, wasm.CallIndirect, wasm.ReturnCall, wasm.ReturnCallIndirect:
			r.call(in)
		case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit:
			r.bulk(in)
		default:
			if a, ok := in.Op.Access(); ok && !silent[i] && in.Value != deadLoad {
				r.single(in, a)
			}
			f.keep(in)
		}
	}
}

// report emits the last two fields of an Entry, and the call that takes it.
func (r *recorder) report(to uint32, probe Probe) {
	caller := i32(0)
	if r.library {
		caller = indexed(wasm.GlobalGet, r.caller)
	}
	r.emit(i32(int32(probe)), caller, indexed(wasm.Call, to))
}

// low emits the low half of a local. That is all of an address or a length, or else the access traps.
func (r *recorder) low(local uint32) {
	r.emit(get(local))
	r.emit(integersOf(r.localTypes[local]).to32()...)
}

func (r *recorder) single(in wasm.Instr, a wasm.Access) {
	r.setAside(a.Above)
	address := r.temp(r.addresses.kind, addressTemp)
	r.emit(tee(address))
	r.low(address)
	if in.Index != 0 {
		r.emit(i32(int32(in.Index)), op(wasm.I32Add))
	}
	r.emit(i32(int32(a.Width)))
	r.report(r.access, probeAt(in.At, a.Writes))
	r.takeBack(a.Above)
}

// bulk reports an operation once it has not trapped.
func (r *recorder) bulk(in wasm.Instr) {
	operands := r.bulkOperands(in.Op)
	to := r.temp(operands[0], 0)
	from := r.temp(operands[1], 1)
	length := r.temp(operands[2], 2)
	r.setAside(operands)
	r.takeBack(operands)
	r.keep(in)
	r.low(to)
	r.low(length)
	r.report(r.span, probeAt(in.At, true))
	if in.Op == wasm.MemoryCopy {
		r.low(from)
		r.low(length)
		r.report(r.span, probeAt(in.At, false))
	}
}

// bulkOperands gives the types of the destination, the source or the byte, and the length.
func (r *rewriter) bulkOperands(o wasm.Op) []wasm.ValueType {
	operands := []wasm.ValueType{r.addresses.kind, wasm.I32, r.bulkLengths(o).kind}
	if o == wasm.MemoryCopy {
		operands[1] = r.addresses.kind
	}
	return operands
}

// call keeps the caller up to date: the user's code sets it, and a library gets it back after a callback.
// Go's does not, as its scheduler resumes every function by an indirect call.
func (r *recorder) call(in wasm.Instr) {
	direct := in.Op == wasm.Call || in.Op == wasm.ReturnCall
	toUser := direct && r.isUsers(in.Index)
	switch {
	case direct && in.Index == r.yield:
		r.keep(in)
	case !r.library && !toUser:
		r.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, r.caller))
		r.keep(in)
	case r.library && (toUser || !direct) && !r.isGo:
		saved := r.temp(wasm.I32, callerTemp)
		r.emit(indexed(wasm.GlobalGet, r.caller), indexed(wasm.LocalSet, saved))
		r.keep(in)
		r.emit(indexed(wasm.LocalGet, saved), indexed(wasm.GlobalSet, r.caller))
	default:
		r.keep(in)
	}
}

// markGoFrames marks the accesses through Go's stack pointer, which are most of a Go program's. Its stacks move,
// so no window or lent buffer can be on one. A function that has a frame copies the pointer from global 0 to a local.
func markGoFrames(code []wasm.Instr, marks []bool) {
	if len(code) < 2 || code[0].Op != wasm.GlobalGet || code[0].Index != 0 || code[1].Op != wasm.LocalSet {
		return
	}
	var stack []bool // whether each of the topmost operands is the pointer
	for i, in := range code {
		effect, ok := in.Op.Effect()
		if !ok || int(effect.Pops) > len(stack) {
			stack = stack[:0]
			continue
		}
		rest := len(stack) - int(effect.Pops)
		marks[i] = effect.Access && stack[rest]
		stack = stack[:rest]
		if effect.Pushes > 0 {
			stack = append(stack, in.Op == wasm.LocalGet && in.Index == code[1].Index)
		}
	}
}
