// Package rewrite changes a module at load so that it counts its steps, yields, and records its call sites.
//
// Go cannot preempt wazero's compiled code: one spinning rank would stall the garbage collector, and
// with it the whole process. A rewritten module subtracts its steps from the global BudgetExport, and calls
// the import YieldName while that is not positive; the host adds to the budget there. A step is about
// one instruction, or eight bytes of a bulk operation. The count depends only on the path that the
// program takes, and not on when it yields.
//
// The rewriter also narrows a 64-bit module to the 32-bit memory that wazero has, gives array loops a form with fewer
// bounds checks, gives branches the form that wazero compiles best, makes branches of exceptions, and steers round
// a fault in wazero.
package rewrite

import (
	"fmt"
	"strings"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
)

// Version changes whenever Rewrite's output does. It belongs in cache keys.
const Version = "14"

// What a rewritten module imports and exports, besides what the original did.
const (
	YieldModule    = "wrun"
	YieldName      = "yield"          // () -> ()
	BudgetExport   = "wrun.budget"    // mutable i64: the steps left before the next yield, at first 0
	SiteExport     = "wrun.site"      // mutable i32: the job.Site of the latest call into the SDK
	ThrownExport   = "wrun.thrown"    // mutable i64: not 0 after a function has ended by an exception
	ThrownAtExport = "wrun.thrown_at" // mutable i32: what SiteExport was at the latest throw
	StartExport    = "wrun.start"     // the original's start function, if it had one; the host calls it first
	StackExport    = "wrun.stack"     // the first global, if it is a mutable address: linkers put the stack pointer there
	FaultExport    = "wrun.fault"     // mutable i64: NoFault, or the address for which a 64-bit module has trapped
)

// NoFault is a good address, which no check refuses.
const NoFault = abi.NullGuard

const exportPrefix = "wrun."

// Features is what wazero must have enabled to run a rewritten module.
const Features = wasm.Features

// Options selects what Rewrite does beyond its defaults.
type Options struct {
	// Check gives the module a shadow, and has it look there at each load and store.
	Check bool
	// Build is kept with the result. A SanitizedBuild needs Check.
	Build Build
	// Frames gives, for each defined function that is to keep a link, the local that holds its frame base.
	Frames map[int]uint32
	// Users says which defined functions are the user's. An access in any other belongs to the user's call.
	// If it is nil, all but the SDK's are.
	Users []bool
}

// rewriter holds what all of a module's functions share.
type rewriter struct {
	original  *wasm.Module
	out       *wasm.Module
	sites     *siteRules
	inlinable map[uint32]*inlinable
	users     []bool // see Options
	addresses *integers
	indirect  *indirectCalls    // nil unless calls of the wrong type are adapted
	longjmp   *uint32           // its tag, if the module has one
	checking  *checking         // nil unless Options.Check is set
	frames    map[uint32]uint32 // Options.Frames, by the original's function index

	yield             uint32 // function indices from this one on move up
	added             uint32 // by this many imports
	budget, site      uint32 // globals
	thrown, thrownAt  uint32 // globals: the exception in flight, and the site when it was first thrown
	fault, frame      uint32 // globals
	stackEnd, atomics uint32 // globals, if it has threads
	hasThreads        bool
	segments          []Segment // that have been left out for that
	growth            int       // how many more instructions unrolling may add
	inlining          int       // and inlining

	takesCondition uint32 // the type of a block whose parameter is an i32
}

// Rewrite returns the rewritten form of a module, or one line that says why wrun cannot run it.
// The same input always gives the same output.
func Rewrite(module []byte, opt Options) (*Module, error) {
	m, err := wasm.Decode(module)
	if err != nil {
		return nil, err
	}
	if err := checkNames(m); err != nil {
		return nil, err
	}
	adaptDirectCalls(m)
	sites, err := newSiteRules(m)
	if err != nil {
		return nil, err
	}
	r := &rewriter{original: m, out: new(*m), sites: sites, inlinable: findInlinable(m, sites.sdk), growth: maxGrowth, inlining: maxInlined, added: 1}
	r.users = opt.Users
	r.addresses = ints32
	if m.Wide() {
		r.addresses = ints64
	}
	if opt.Check {
		r.checking = &checking{}
		r.added++
	}
	if r.hasWideStack() {
		r.frames = map[uint32]uint32{}
		for i, base := range opt.Frames {
			r.frames[uint32(len(m.Imports)+i)] = base
		}
	}
	if err := r.narrowSegments(); err != nil {
		return nil, err
	}
	r.prepareIndirectCalls()
	r.renumber()
	if err := r.dropTags(); err != nil {
		return nil, err
	}
	r.extend()
	r.capTables()
	r.hasThreads = startsThreads(m)
	if r.hasThreads {
		if err := r.prepareThreads(); err != nil {
			return nil, err
		}
	}

	r.out.Functions = make([]wasm.Function, len(m.Functions))
	origins := make([][]origin, len(m.Functions))
	f := function{rewriter: r}
	for i := range m.Functions {
		if err := f.load(i); err != nil {
			return nil, err
		}
		if err := f.rewrite(); err != nil {
			return nil, err
		}
		r.out.Functions[i], origins[i] = f.assemble()
	}
	if opt.Check {
		r.addHelpers()
	}
	r.addAdapters()
	for len(origins) < len(r.out.Functions) {
		origins = append(origins, []origin{{}}) // they stand for no place
	}
	binary := r.out.Encode()
	out := &Module{Binary: binary, Wide: m.Wide(), HasThreads: r.hasThreads, Segments: r.segments, Build: opt.Build, origins: packOrigins(r.out.Functions, origins)}
	if opt.Check {
		out.Walks = r.checking.walks
	}
	return out, nil
}

// rewrite runs every pass on a function that has been loaded.
func (f *function) rewrite() error {
	if err := f.lowerExceptions(); err != nil {
		return err
	}
	f.markSites()
	if f.checking == nil { // inlining would only multiply the checks
		f.inlineSDK()
	}
	f.renumberCode(f.Code)
	if f.checking != nil {
		f.flagProbes()
		f.replaceMarkers()
	}
	f.unroll()
	if f.hasThreads {
		f.checkStack()
		f.watchAtomics()
	}
	f.hideHighConstants()
	f.meter()
	if f.checking != nil && f.isChecked(f.moved(f.index)) {
		f.record()
	}
	if err := f.narrow(); err != nil {
		return err
	}
	if f.checking != nil {
		f.shadow()
	}
	if base, isFramed := f.frames[f.index]; isFramed {
		f.linkFrame(base)
	}
	f.simplify()
	f.separateBranches()
	return nil
}

// checkNames refuses a module that claims the names we add.
func checkNames(m *wasm.Module) error {
	for _, imp := range m.Imports {
		if imp.Module == YieldModule {
			return fmt.Errorf("the module imports %.80q from %q, a name that wrun keeps for itself", imp.Name, imp.Module)
		}
	}
	for _, e := range m.Exports {
		if strings.HasPrefix(e.Name, exportPrefix) {
			return fmt.Errorf("the module exports %.80q, a name that wrun keeps for itself", e.Name)
		}
	}
	return nil
}

// moved gives a function's index after the imports are added.
func (r *rewriter) moved(function uint32) uint32 {
	if function >= r.yield {
		return function + r.added
	}
	return function
}

func (r *rewriter) renumberCode(code []wasm.Instr) {
	for i := range code {
		if in := &code[i]; in.Op == wasm.Call || in.Op == wasm.ReturnCall || in.Op == wasm.RefFunc {
			in.Index = r.moved(in.Index)
		}
	}
}

// renumber makes room for the added imports everywhere but in function bodies.
func (r *rewriter) renumber() {
	m := r.out
	r.yield = uint32(len(m.Imports))
	if m.Start != nil {
		// The host must be able to reach the budget before any code runs.
		m.Exports = append(m.Exports, wasm.Export{Name: StartExport, Kind: wasm.KindFunction, Index: *m.Start})
		m.Start = nil
	}
	for i, e := range m.Exports {
		if e.Kind == wasm.KindFunction {
			m.Exports[i].Index = r.moved(e.Index)
		}
	}
	for _, g := range m.Globals {
		r.renumberCode(g.Init)
	}
	for _, e := range m.Elements {
		for i, f := range e.Functions {
			e.Functions[i] = r.moved(f)
		}
		for _, expr := range e.Exprs {
			r.renumberCode(expr)
		}
	}
}

// extend adds the import, the globals and the debug sections.
func (r *rewriter) extend() {
	m := r.out
	m.Imports = append(m.Imports, wasm.Import{Module: YieldModule, Name: YieldName, Type: r.addType(wasm.FuncType{})})
	if len(m.Globals) > 0 && m.Globals[0].Mutable && m.Globals[0].Type == r.addresses.kind {
		m.Exports = append(m.Exports, wasm.Export{Name: StackExport, Kind: wasm.KindGlobal})
	}
	r.takesCondition = r.addType(wasm.FuncType{Params: []wasm.ValueType{wasm.I32}})
	r.budget = r.addGlobal(BudgetExport, wasm.I64, wasm.I64Const)
	r.site = r.addGlobal(SiteExport, wasm.I32, wasm.I32Const)
	r.thrown = r.addGlobal(ThrownExport, wasm.I64, wasm.I64Const)
	r.thrownAt = r.addGlobal(ThrownAtExport, wasm.I32, wasm.I32Const)
	if r.original.Wide() {
		r.fault = r.addGlobal(FaultExport, wasm.I64, wasm.I64Const)
		m.Globals[r.fault].Init[0].Value = NoFault
	}
	if r.indirect != nil {
		r.indirect.callee = r.addGlobal("", wasm.I32, wasm.I32Const)
	}
	if len(r.frames) > 0 {
		r.frame = r.addGlobal(FrameExport, wasm.I32, wasm.I32Const)
	}
	if r.checking != nil {
		r.prepareChecking()
	}
	m.Customs = offsetDWARF()
}

func (r *rewriter) addType(t wasm.FuncType) uint32 {
	r.out.Types = append(r.out.Types, t)
	return uint32(len(r.out.Types) - 1)
}

// addGlobal exports the global, unless it has no name.
func (r *rewriter) addGlobal(name string, t wasm.ValueType, zero wasm.Op) uint32 {
	m, index := r.out, uint32(len(r.out.Globals))
	m.Globals = append(m.Globals, wasm.Global{Type: t, Mutable: true, Init: wasm.Expr{{Op: zero}}})
	if name != "" {
		m.Exports = append(m.Exports, wasm.Export{Name: name, Kind: wasm.KindGlobal, Index: index})
	}
	return index
}

// capTables shares out what is left of wasm.MaxTableSize, so that table.grow fails past it.
func (r *rewriter) capTables() {
	tables, spare := r.out.Tables, uint32(wasm.MaxTableSize)
	for _, t := range tables {
		spare -= t.Min
	}
	for i, t := range tables {
		if most := t.Min + spare/uint32(len(tables)); !t.HasMax || t.Max > most {
			tables[i].Max = most
			tables[i].HasMax = true
		}
	}
}
