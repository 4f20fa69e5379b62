package rewrite

import (
	"slices"
	"strings"

	"wrun/host/internal/wasm"
)

// mpiImportPrefix starts the name of the MPI import module, whatever its version.
const mpiImportPrefix = "wrun_mpi_"

// sdkPrefixes start the names of the SDK's functions. Go's linker turns the slashes and
// hyphens of a package path into underscores, so "wrun_" covers the Go package too.
var sdkPrefixes = []string{"MPI_", "PMPI_", "mpi_", "pmpi_", "wrun_", "__module_mpi_"}

// goRuntimePrefixes start the names of functions that Go may run in the middle of an SDK
// function, to allocate or to resume it on a larger stack. They must leave the site alone.
var goRuntimePrefixes = []string{"runtime.", "internal_", "wasm_pc_f_loop"}

// IsSDK reports whether a function of that name belongs to wrun's SDK, not to the user.
func IsSDK(name string) bool { return hasPrefix(name, sdkPrefixes) }

func hasPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// siteRules says which calls record their site. Its slices go by the original's function indices.
type siteRules struct {
	sdk    []bool
	silent []bool   // records no site
	cycle  []uint32 // the same for functions that can reach each other by direct calls
}

func newSiteRules(m *wasm.Module) (*siteRules, error) {
	callees, err := callGraph(m)
	if err != nil {
		return nil, err
	}
	names, isGo := m.FunctionNames(), m.Custom("go:buildid") != nil
	s := &siteRules{sdk: make([]bool, len(names)), silent: make([]bool, len(names)), cycle: components(callees)}
	for i, name := range names {
		if i < len(m.Imports) {
			s.sdk[i] = strings.HasPrefix(m.Imports[i].Module, mpiImportPrefix)
			continue
		}
		s.sdk[i] = IsSDK(name)
		s.silent[i] = s.sdk[i] || isGo && hasPrefix(name, goRuntimePrefixes)
	}
	return s, nil
}

// markSites stores the call's original offset before each call that may enter the SDK. It does so
// before recursive calls too, because wazero gives no stack trace when its own stack overflows.
func (f *function) markSites() {
	if f.sites.silent[f.index] {
		return
	}
	for _, in := range f.begin() {
		if f.recordsSite(in) {
			f.at = in.At
			f.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, f.site))
		}
		f.keep(in)
	}
}

func (f *function) recordsSite(in wasm.Instr) bool {
	switch in.Op {
	case wasm.CallIndirect, wasm.ReturnCallIndirect:
		return true
	case wasm.Call, wasm.ReturnCall:
		callee := in.Index
		if callee > f.yield {
			callee--
		}
		return f.sites.sdk[callee] || f.sites.cycle[callee] == f.sites.cycle[f.index]
	default:
		return false
	}
}
