package rewrite

import "wrun/host/internal/wasm"

// forwarders maps each function that only passes its arguments on to an import, as most of the SDK's do,
// to that import. After a host call the processor mispredicts every return, so a frame less is worth having.
func forwarders(m *wasm.Module) map[uint32]uint32 {
	const longest = 128 // bytes
	imports := map[uint32]uint32{}
	var body wasm.Body
	for i, f := range m.Functions {
		if len(f.Code) > longest || m.Body(i, &body) != nil {
			continue
		}
		n := len(m.Types[f.Type].Params)
		forwards := len(body.Code) == n+2 && body.Code[n].Op == wasm.Call &&
			int(body.Code[n].Index) < len(m.Imports) && m.Imports[body.Code[n].Index].Type == f.Type
		for k := 0; forwards && k < n; k++ {
			forwards = body.Code[k].Op == wasm.LocalGet && body.Code[k].Index == uint32(k)
		}
		if forwards {
			imports[uint32(len(m.Imports)+i)] = body.Code[n].Index
		}
	}
	return imports
}

// skipForwarders calls imports directly in place of the SDK's forwarders.
func (f *function) skipForwarders() {
	for i := range f.Code {
		if in := &f.Code[i]; in.Op == wasm.Call {
			if imported, ok := f.forwarders[in.Index]; ok && f.sites.silent[in.Index] {
				in.Index = imported
			}
		}
	}
}
