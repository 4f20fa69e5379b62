package rewrite

import (
	"slices"
	"strings"
	"sync"

	"wrun/abi"
	"wrun/host/internal/wasm"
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
func findSDK(m *wasm.Module, g *callGraph, isGo bool) []bool {
	described := m.Described()
	sdk := make([]bool, len(g.edges))
	var found []uint32
	for i, name := range m.FunctionNames() {
		switch {
		case i < len(m.Imports):
			sdk[i] = abi.IsImportModule(m.Imports[i].Module)
		case isGo:
			sdk[i] = strings.HasPrefix(name, goSDK)
		case described == nil:
			sdk[i] = strings.HasPrefix(name, "wrun_") || mpiNames()[strings.TrimPrefix(name, "P")]
		}
		if sdk[i] {
			found = append(found, uint32(i))
		}
	}
	// The nodes past the functions are indirect calls, which may enter the SDK if any of their targets does.
	callers := make([][]uint32, len(g.edges))
	for node := len(m.Imports); node < len(g.edges); node++ {
		if node >= m.FunctionCount() || described != nil && !described[node-len(m.Imports)] {
			for _, callee := range g.edges[node] {
				callers[callee] = append(callers[callee], uint32(node))
			}
		}
	}
	for next := 0; next < len(found); next++ {
		for _, caller := range callers[found[next]] {
			if !sdk[caller] {
				sdk[caller] = true
				found = append(found, caller)
			}
		}
	}
	return sdk
}

// siteRules says which calls record their site. Its slices go by the call graph's nodes.
type siteRules struct {
	*callGraph
	sdk    []bool   // calling it may enter the SDK
	silent []bool   // it records no site
	cycle  []uint32 // the same for nodes that can reach each other
}

func newSiteRules(m *wasm.Module) (*siteRules, error) {
	g, err := newCallGraph(m)
	if err != nil {
		return nil, err
	}
	isGo := m.Custom("go:buildid") != nil
	s := &siteRules{g, findSDK(m, g, isGo), make([]bool, len(g.edges)), components(g.edges)}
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
	// An exception that nothing catches is reported at the site of its throw, which is often deep in the library.
	isUsers := f.isUsers(f.moved(f.index))
	throwsInLibrary := func(callee uint32) bool {
		isIndirect := int(callee) >= f.original.FunctionCount()
		return isUsers && s.throws[callee] && (isIndirect || !f.isUsers(f.moved(callee)))
	}
	recurses := func(callee uint32) bool { return isUsers && s.cycle[callee] == s.cycle[f.index] }
	for _, in := range f.begin() {
		if callee, ok := s.callee(&in); ok && (s.sdk[callee] || throwsInLibrary(callee) || recurses(callee)) {
			f.at = in.At
			f.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, f.site))
		}
		f.keep(in)
	}
}
