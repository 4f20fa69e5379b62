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

var lowerCaseCalls = sync.OnceValue(func() map[string]bool {
	calls := map[string]bool{}
	for _, c := range abi.Calls() {
		calls["mpi_"+strings.ToLower(c.Name)] = true
	}
	return calls
})

// IsSDK reports whether a function of that name belongs to wrun's SDK, not to the user.
// Those that do are named after an MPI call, so a user's mpi_worker is not one, or start with wrun_.
// Go's linker turns the slashes of a package path into underscores, so that covers the Go package too.
func IsSDK(name string) bool {
	if strings.HasPrefix(name, "wrun_") {
		return true
	}
	name = strings.TrimPrefix(strings.ToLower(name), "p")
	isFortran := strings.HasPrefix(name, "mpi_") && strings.HasSuffix(name, "_")
	return isFortran || lowerCaseCalls()[name]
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
	s := &siteRules{g, make([]bool, len(g.edges)), make([]bool, len(g.edges)), components(g.edges)}
	isGo := m.Custom("go:buildid") != nil
	for i, name := range m.FunctionNames() {
		if i < len(m.Imports) {
			s.sdk[i] = abi.IsImportModule(m.Imports[i].Module)
			continue
		}
		s.sdk[i] = IsSDK(name) || name == "__cxa_throw" // an exception that nothing catches is reported at its site
		s.silent[i] = s.sdk[i] || isGo && slices.ContainsFunc(goRuntimePrefixes, func(p string) bool {
			return strings.HasPrefix(name, p)
		})
	}
	for node := m.FunctionCount(); node < len(g.edges); node++ {
		s.sdk[node] = slices.ContainsFunc(g.edges[node], func(f uint32) bool { return s.sdk[f] })
	}
	return s, nil
}

// markSites stores the call's original offset before each call that may enter the SDK. It does so
// before recursive calls too, because wazero gives no stack trace when its own stack overflows.
func (f *function) markSites() {
	s := f.sites
	if s.silent[f.index] {
		return
	}
	for _, in := range f.begin() {
		if callee, ok := s.callee(&in); ok && (s.sdk[callee] || s.cycle[callee] == s.cycle[f.index]) {
			f.at = in.At
			f.emit(i32(int32(in.At)), indexed(wasm.GlobalSet, f.site))
		}
		f.keep(in)
	}
}
