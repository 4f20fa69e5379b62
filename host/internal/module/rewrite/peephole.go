package rewrite

import (
	"math"

	"wrun/host/internal/module/wasm"
)

// simplify replaces pairs of instructions by ones that wazero compiles better. It comes after the meter, so steps stay as they are.
func (f *function) simplify() {
	for _, in := range f.begin() {
		f.at = in.At
		if len(f.Code) == 0 {
			f.keep(in)
			continue
		}
		last := &f.Code[len(f.Code)-1]
		_, negatable := last.Op.Negated()
		switch {
		case in.Op == wasm.I64Add && last.Op == wasm.I64Const && last.Value < 0 && last.Value > math.MinInt32:
			// A negative i64 takes a register, and a positive one does not.
			last.Value = -last.Value
			f.emit(op(wasm.I64Sub))
		case in.Op == wasm.I32Eqz && negatable:
			// Only one comparison is joined to a branch.
			f.negate()
		case in.Op == wasm.I64Eqz:
			f.emit(i64(0), op(wasm.I64Eq))
		default:
			f.keep(in)
		}
	}
}
