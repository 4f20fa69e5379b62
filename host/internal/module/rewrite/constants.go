package rewrite

import "wrun/host/internal/module/wasm"

// hideHighConstants keeps wazero from seeing a constant of 2^31 or more as an address.
//
// When wazero 1.12 on amd64 has checked a constant address, and uses it again after a call or where paths
// meet, it extends the constant's sign (lowerAddendFromInstr). In a memory of over 2 GiB the access then
// lands below the memory, in the host. Narrowing a 64-bit constant gives the same value, but not as a constant.
func (f *function) hideHighConstants() {
	code := f.begin()
	for i, in := range code {
		if in.Op == wasm.I32Const && in.Value < 0 {
			// The last of several operands is never an address, and is worth keeping as an immediate.
			if next, _ := code[i+1].Op.Effect(); next.Pops < 2 {
				f.at = in.At
				f.emit(i64(in.Value), op(wasm.I32WrapI64))
				continue
			}
		}
		f.keep(in)
	}
}
