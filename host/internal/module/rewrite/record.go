package rewrite

import (
	"regexp"
	"strings"

	"wrun/host/internal/module/wasm"
)

// checking holds what the functions of a checked module share.
type checking struct {
	isGo      bool
	names     []string          // by the original's function index
	unchecked []bool            // likewise
	markers   map[uint32]string // the SDK's stand-ins, by their new indices
	host      uint32            // the import
	helpers   helpers
	walks     []Walk

	// Globals.
	caller, ticks     uint32
	returned, passing uint32 // see taint.go
	passed            [maxPassed]uint32
}

// goDataHelper matches the functions of Go's runtime that read or write a program's data. The rest, half of a small
// module, look after the runtime's own.
var goDataHelper = regexp.MustCompile(`^runtime\.\w*(?:memmove|memclr|equal|hash|string|rune|slice|conv|print)\w*$`)

// What the names of some of the SDK's functions start with.
const (
	unrecordedPrefix = "wrun_unrecorded_" // its accesses are not the program's
	heapPrefix       = "wrun_heap_"       // neither it nor what it calls is checked
	markerPrefix     = "wrun_check"       // see replaceMarkers
)

// prepareChecking adds the import that follows yield, the globals, and room for the shadow.
func (r *rewriter) prepareChecking() {
	m, c := r.out, r.checking
	m.Imports = append(m.Imports, wasm.Import{Module: YieldModule, Name: CheckName, Type: r.addType(checkType)})
	c.host = r.yield + 1
	c.helpers = helpers(m.FunctionCount())
	c.caller = r.addGlobal(CallerExport, wasm.I32, wasm.I32Const)
	c.ticks = r.addGlobal(TicksExport, wasm.I32, wasm.I32Const)
	c.returned = r.addGlobal(ResultExport, wasm.I32, wasm.I32Const)
	c.passing = r.addGlobal("", wasm.I32, wasm.I32Const)
	for i := range c.passed {
		c.passed[i] = r.addGlobal("", wasm.I32, wasm.I32Const)
	}
	if len(m.Memories) == 0 {
		m.Memories = []wasm.Limits{{HasMax: true}}
	}
	memory := m.Memories[0]
	memory.Min += shadowPages
	memory.Max = min(memory.Max, MaxCheckedSize/pageSize) + shadowPages
	memory.HasMax = memory.HasMax && memory.Max >= memory.Min
	m.Memories = []wasm.Limits{memory}
	r.surveyNames()
}

// surveyNames finds the functions that get other treatment than the rest.
func (r *rewriter) surveyNames() {
	c := r.checking
	c.isGo = r.original.Custom("go:buildid") != nil
	c.names = r.original.FunctionNames()
	c.unchecked = make([]bool, len(r.sites.edges))
	c.markers = map[uint32]string{}
	var heap []uint32
	for i, name := range c.names {
		switch index := uint32(i); {
		case index < r.yield || r.isUsers(r.moved(index)) && r.users != nil:
		case c.isGo:
			c.unchecked[i] = strings.HasPrefix(name, "runtime.") && !goDataHelper.MatchString(name)
		case strings.HasPrefix(name, heapPrefix):
			heap = append(heap, index)
		case strings.HasPrefix(name, markerPrefix) && r.original.Wide():
			c.markers[r.moved(index)] = strings.TrimPrefix(name, markerPrefix)
		}
	}
	spread(c.unchecked, heap, r.sites.edges)
}

// isUsers reports whether the user wrote a function of the rewritten module.
func (r *rewriter) isUsers(function uint32) bool {
	i, users := int(function)-len(r.out.Imports), r.users
	return i >= 0 && i < len(r.original.Functions) && !r.sites.sdk[i+int(r.yield)] && (users == nil || users[i])
}

// isChecked reports whether a function of the rewritten module is the original's, and has its accesses checked.
func (r *rewriter) isChecked(function uint32) bool {
	i := int(function) - len(r.out.Imports)
	return i >= 0 && i < len(r.original.Functions) && !r.checking.unchecked[i+int(r.yield)]
}

var homeStores = map[string]wasm.Op{
	"_home_i32": wasm.I32Store, "_home_i64": wasm.I64Store, "_home_float": wasm.F32Store, "_home_double": wasm.F64Store,
}

// replaceMarkers gives the calls of guest-sdk/c/runtime/check.c their meaning. The taint pass sees to "_unset".
func (f *function) replaceMarkers() {
	c := f.checking
	_, isFramed := f.frames[f.index]
	isRelaxed := false
	for _, in := range f.begin() {
		marker, isMarker := c.markers[in.Index]
		f.at = in.At
		switch {
		case in.Op.IsAtomic() && isRelaxed:
			in.High |= relaxedMark
			isRelaxed = false
			f.keep(in)
		case in.Op != wasm.Call || !isMarker:
			f.keep(in)
		case marker == "_relaxed":
			isRelaxed = true
		case marker == "":
			f.emit(i64(0), indexed(wasm.Call, c.host))
		case marker == "_local" && isFramed: // only such a function takes its guard zones away again
			f.emit(indexed(wasm.Call, c.helpers.declare()))
			f.declares = true
		case homeStores[marker] != 0:
			f.emit(wasm.Instr{Op: homeStores[marker], High: uncheckedMark})
		default:
			f.keep(in)
		}
	}
}

// recorder is the pass that finds a function's walks, and keeps the caller up to date.
type recorder struct {
	*function
	*checking
}

func (f *function) record() {
	r := recorder{f, f.checking}
	code := f.begin()
	if r.isGo {
		markGoFrames(code)
	}
	var tickBefore map[int]bool
	for i := range code {
		f.at = code[i].At
		if code[i].Op == wasm.Loop && f.probe&unloggedProbe == 0 {
			tickBefore = r.enterLoop(code, i)
		} else if tickBefore[i] {
			r.tick()
		}
		switch in := code[i]; in.Op {
		case wasm.Call, wasm.CallIndirect, wasm.ReturnCall, wasm.ReturnCallIndirect:
			r.call(in)
		default:
			f.keep(in)
		}
	}
}

// flagProbes sets the flags that all of the function's probes share.
func (f *function) flagProbes() {
	f.probe = 0
	if !f.isUsers(f.moved(f.index)) {
		f.probe |= libraryProbe
		if strings.HasPrefix(f.checking.names[f.index], unrecordedPrefix) {
			f.probe |= unloggedProbe
		}
	}
	readsStack, movesStack := false, false
	for _, in := range f.Code {
		readsStack = readsStack || in.Op == wasm.GlobalGet && in.Index == stackPointer
		movesStack = movesStack || in.Op == wasm.GlobalSet && in.Index == stackPointer
	}
	if readsStack && !movesStack {
		f.probe |= leafProbe
	}
	f.synchronises = false
	if f.hasThreads {
		f.flagThreadProbes()
	}
}

// call keeps the caller up to date: the user's code sets it, and a library gets it back after a callback.
// Go's does not, as its scheduler resumes every function by an indirect call.
func (r *recorder) call(in wasm.Instr) {
	direct := in.Op == wasm.Call || in.Op == wasm.ReturnCall
	toUser, inLibrary := direct && r.isUsers(in.Index), r.probe.InLibrary()
	switch {
	case direct && (in.Index == r.yield || in.Index >= uint32(r.helpers)):
		r.keep(in)
	case !inLibrary && !toUser:
		r.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, r.caller))
		r.keep(in)
	case inLibrary && (toUser || !direct) && !r.isGo:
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
func markGoFrames(code []wasm.Instr) {
	if len(code) < 2 || code[0].Op != wasm.GlobalGet || code[0].Index != stackPointer || code[1].Op != wasm.LocalSet {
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
		if effect.Access && stack[rest] {
			code[i].High |= uncheckedMark
		}
		stack = stack[:rest]
		if effect.Pushes > 0 {
			stack = append(stack, in.Op == wasm.LocalGet && in.Index == code[1].Index)
		}
	}
}
