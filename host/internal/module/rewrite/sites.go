package rewrite

import (
	"slices"
	"strings"
	"sync"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
)

// goRuntimePrefixes start the names of functions that Go may run in the middle of an SDK
// function, to allocate or to resume it on a larger stack. They must leave the site alone.
var goRuntimePrefixes = []string{"runtime.", "internal_", "wasm_pc_f_loop"}

var mpiNames = sync.OnceValue(func() map[string]bool {
	calls := map[string]bool{}
	for _, c := range abi.Calls() {
		calls["MPI_"+c.Name] = true
	}
	return calls
})

// goSDK starts the names of the Go SDK's functions. Go's linker turns a package path's slashes into underscores.
const goSDK = "wrun_guest_sdk_go_"

// findSDK reports which of the call graph's nodes are MPI's imports, or are the SDK's and lead to them.
//
// wrun compiles the user's code with debug data and its own without, so no name that a user chooses can mislead.
// Only a module with no such data is judged by its names.
func findSDK(m *wasm.Module, g *callGraph, described []bool, isGo bool) []bool {
	var found []uint32
	for i, name := range m.FunctionNames() {
		var isSDK bool
		switch {
		case i < len(m.Imports):
			isSDK = abi.IsImportModule(m.Imports[i].Module)
		case isGo:
			isSDK = strings.HasPrefix(name, goSDK)
		case described == nil:
			isSDK = strings.HasPrefix(name, "wrun_") || mpiNames()[strings.TrimPrefix(name, "P")]
		}
		if isSDK {
			found = append(found, uint32(i))
		}
	}
	sdk := make([]bool, len(g.edges))
	// The nodes past the functions are indirect calls, which may enter the SDK if any of their targets does.
	spread(sdk, found, g.callers(func(caller int) bool {
		return caller >= m.FunctionCount() || described != nil && !described[caller-len(m.Imports)]
	}))
	return sdk
}

// findAskers reports which functions lead, by direct calls, to an import that the sandbox may refuse.
func findAskers(m *wasm.Module, g *callGraph) []bool {
	var imports []uint32
	for i, imported := range m.Imports {
		if strings.HasPrefix(imported.Name, "path_") || imported.Name == "variable_missing" {
			imports = append(imports, uint32(i))
		}
	}
	asks := make([]bool, len(g.edges))
	spread(asks, imports, g.callers(func(caller int) bool { return caller < m.FunctionCount() }))
	return asks
}

// siteRules says which calls record their site. Its slices go by the call graph's nodes.
type siteRules struct {
	*callGraph
	described []bool   // by defined function: it has debug data. Nil if none has.
	sdk       []bool   // calling it may enter the SDK
	asks      []bool   // calling it may ask the sandbox for a file or a variable
	silent    []bool   // it records no site
	cycle     []uint32 // the same for nodes that can reach each other
}

func newSiteRules(m *wasm.Module) (*siteRules, error) {
	g, err := newCallGraph(m)
	if err != nil {
		return nil, err
	}
	isGo := m.Custom("go:buildid") != nil
	described := m.Described()
	s := &siteRules{g, described, findSDK(m, g, described, isGo), findAskers(m, g), make([]bool, len(g.edges)), components(g.edges)}
	for i, name := range m.FunctionNames() {
		s.silent[i] = s.sdk[i] || isGo && slices.ContainsFunc(goRuntimePrefixes, func(p string) bool {
			return strings.HasPrefix(name, p)
		})
	}
	return s, nil
}

// markSites stores the call's original offset before each call that may enter the SDK. It does so
// before recursive calls too, because wazero gives no stack trace when its own stack overflows.
func (f *function) markSites() {
	s := f.sites
	if s.silent[f.index] || f.header.At == 0 {
		return
	}
	// An exception that nothing catches and a refusal arise deep in the library, and are reported at the user's call into that.
	isUsers := f.isUsers(f.moved(f.index))
	failsInLibrary := func(callee uint32) bool {
		isIndirect := int(callee) >= f.original.FunctionCount()
		return isUsers && (s.throws[callee] || s.asks[callee]) && (isIndirect || !f.isUsers(f.moved(callee)))
	}
	recurses := func(callee uint32) bool { return isUsers && s.cycle[callee] == s.cycle[f.index] }
	for _, in := range f.begin() {
		if callee, ok := s.callee(&in); ok && (s.sdk[callee] || failsInLibrary(callee) || recurses(callee)) {
			f.at = in.At
			f.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, f.site))
		}
		f.keep(in)
	}
}
