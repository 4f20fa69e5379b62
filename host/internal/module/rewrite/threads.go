package rewrite

import (
	"errors"
	"slices"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
	"wrun/internal/pattern"
)

// Each thread of a rank is an instance of the module, and all have one memory. So in a module that can start threads:
//
//   - the data segments are left out, as only the first instance is to get them, from the host;
//   - the address of the thread-local variables is a global that the host can set;
//   - a stack in the heap has no guard below it, so each move of the stack pointer is checked;
//   - a host that keeps the threads' times can ask to hear of each atomic instruction before it runs.
const (
	LocalsExport   = "__tls_base"     // mutable i64, which the original exports
	StackEndExport = "wrun.stack_end" // mutable i64: the lowest that the stack pointer may be, at first 0
	AtomicsExport  = "wrun.atomics"   // mutable i32: at first 0, and else one of the values below
)

// A host that sets AtomicsExport to AtomicsWatched gets a call of YieldName, with AtomicAhead there, before each.
const (
	AtomicsWatched = 1
	AtomicAhead    = 2
)

// startsThreads reports whether a module can.
func startsThreads(m *wasm.Module) bool {
	return slices.ContainsFunc(m.Imports, func(i wasm.Import) bool { return i.Module == abi.ThreadsModule && i.Name == abi.SpawnImport })
}

// Segment is bytes that a memory starts with.
type Segment struct {
	At    int
	Bytes []byte
}

func (r *rewriter) prepareThreads() error {
	m := r.out
	i := slices.IndexFunc(m.Exports, func(e wasm.Export) bool { return e.Name == LocalsExport && e.Kind == wasm.KindGlobal })
	if !r.hasWideStack() || i < 0 || int(m.Exports[i].Index) >= len(m.Globals) || m.Globals[m.Exports[i].Index].Type != wasm.I64 {
		return errors.New("a module that starts threads must be 64-bit, with a stack pointer, and export " + LocalsExport + ": link it with wrun cc")
	}
	m.Globals[m.Exports[i].Index].Mutable = true
	for i, d := range m.Data {
		if d.Offset != nil {
			r.segments = append(r.segments, Segment{int(uint32(d.Offset[0].Value)), d.Bytes})
			m.Data[i].Bytes = nil
		}
	}
	r.stackEnd = r.addGlobal(StackEndExport, wasm.I64, wasm.I64Const)
	r.atomics = r.addGlobal(AtomicsExport, wasm.I32, wasm.I32Const)
	return nil
}

// watchAtomics adds what AtomicsExport promises.
func (f *function) watchAtomics() {
	for _, in := range f.begin() {
		if in.Op.IsAtomic() {
			f.at = in.At
			f.rarely(func() { f.emit(indexed(wasm.GlobalGet, f.atomics)) }, func() {
				f.emit(i32(AtomicAhead), indexed(wasm.GlobalSet, f.atomics), indexed(wasm.Call, f.yield))
			})
		}
		f.keep(in)
	}
}

// checkStack makes a function trap when it has moved the stack pointer too far.
func (f *function) checkStack() {
	for _, in := range f.begin() {
		f.keep(in)
		if in.Op == wasm.GlobalSet && in.Index == stackPointer {
			f.at = in.At
			f.rarely(func() {
				f.emit(indexed(wasm.GlobalGet, stackPointer), indexed(wasm.GlobalGet, f.stackEnd), op(wasm.I64LtS))
			}, func() { f.emit(op(wasm.Unreachable)) })
		}
	}
}

// synchroniser matches the libraries' functions whose atomics order a program's threads. Those of malloc's and of a
// stream's locks do not: a program is not right just because both its threads have printed something.
var synchroniser = pattern.New(`pthread_|^(?:sem|mtx|cnd)_|^__cxa_guard|std::`)

// flagThreadProbes has all accesses logged in code that was compiled with the user's, as any may race with another thread's.
func (f *function) flagThreadProbes() {
	isDescribed := f.sites.described != nil && f.sites.described[f.index-f.yield]
	if isDescribed {
		f.probe |= sharedProbe
		markFirstGuesses(f.Code)
	}
	f.synchronises = isDescribed || synchroniser.MatchString(f.checking.names[f.index])
}

// markFirstGuesses marks the plain load with which LLVM starts a loop of compare-and-swap. It is part of an atomic update.
func markFirstGuesses(code []wasm.Instr) {
	var guess *wasm.Instr
	inLoop := false
	for i := range code {
		in := &code[i]
		access, isAccess := in.Op.Access()
		switch {
		case in.Op == wasm.Loop:
			inLoop = true
		case !isAccess:
		case len(access.Above) == 2 && inLoop && guess != nil:
			guess.High |= walkedMark
			guess = nil
		case !access.Writes && !in.Op.IsAtomic():
			guess = in
			inLoop = false
		default:
			guess = nil
		}
	}
}

// announceAtomic comes before an atomic access whose address is in a local.
func (s *shadower) announceAtomic(in wasm.Instr, address uint32, width int, probe Probe) {
	orders := int64(AtomicAcquires | AtomicReleases)
	if _, pushes := in.Op.Arity(); in.High&relaxedMark != 0 {
		orders = 0
	} else if pushes == 0 {
		orders = AtomicReleases
	} else if !probe.Writes() {
		orders = AtomicAcquires
	}
	s.emit(i32(int32(Atomic)), get(address), i32(int32(in.Index)), op(wasm.I32Add), op(wasm.I64ExtendI32U))
	s.emit(i64(int64(width)), i64(orders), i64(int64(probe)), indexed(wasm.Call, s.host), op(wasm.Drop))
}
