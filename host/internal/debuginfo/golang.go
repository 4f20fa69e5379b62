package debuginfo

import "wrun/host/internal/wasm"

// goTable stands for a module without DWARF, whose frames have names and no lines.
type goTable struct{ module *wasm.Module }

func (*goTable) positions(int, uint32) []position { return nil }
