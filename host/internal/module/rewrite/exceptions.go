package rewrite

import (
	"errors"
	"slices"

	"wrun/host/internal/module/wasm"
)

// wazero copies its whole stack at every try_table, which is slow, and takes memory that no limit counts.
// So exceptions become plain branches. The one in flight is a global, with its tag in the upper half and its
// value in the lower, and so is an exnref. A call that may throw is followed by a look at that global.
// In a 64-bit module the value is an address, which fits too.
//
//	try_table CATCHES BODY end   becomes   block $try  block $landing  BODY  br $try  end  CATCHES  br $outer_landing  end
//
// A function's own landing returns zeros, which its caller never uses.

const (
	tagShift = 32
	// maxUnwoundResults bounds those zeros.
	maxUnwoundResults = 16
	// longjmpTag is the tag that LLVM throws for longjmp. The toolchain exports it.
	longjmpTag = "__c_longjmp"
)

// longjmpNumber is higher than any other tag's.
const longjmpNumber = wasm.MaxEntries + 1

// IsLongjmp reports whether a value of ThrownExport is a longjmp's.
func IsLongjmp(thrown uint64) bool { return thrown>>tagShift == longjmpNumber }

// tagNumber is what stands for a tag in the exception in flight. It is never 0.
func (r *rewriter) tagNumber(tag uint32) int64 {
	if r.longjmp != nil && tag == *r.longjmp {
		return longjmpNumber
	}
	return int64(tag) + 1
}

// dropTags checks that every exception fits the global, and takes the tags out of the module.
func (r *rewriter) dropTags() error {
	m := r.out
	for _, tag := range m.Tags {
		if params := m.Types[tag].Params; len(params) > 0 && !slices.Equal(params, []wasm.ValueType{r.addresses.kind}) {
			return errors.New("the module has exceptions that carry more than one address, which wrun does not support")
		}
	}
	if len(m.Tags) > 0 && slices.ContainsFunc(m.Types, func(t wasm.FuncType) bool { return len(t.Results) > maxUnwoundResults }) {
		return errors.New("the module has both exceptions and a type with over 16 results, which wrun does not support")
	}
	for _, e := range m.Exports {
		if e.Kind == wasm.KindTag && e.Name == longjmpTag {
			r.longjmp = new(e.Index)
		}
	}
	m.Exports = slices.DeleteFunc(m.Exports, func(e wasm.Export) bool { return e.Kind == wasm.KindTag })
	m.Tags = nil
	return nil
}

// landing is where an exception goes from inside a try_table, or from the rest of a function.
type landing struct {
	label wasm.Label
	try   wasm.Instr
}

func (f *function) lowerExceptions() error {
	mayThrow := f.sites.throws[f.index]
	if !mayThrow && !slices.ContainsFunc(f.Code, func(in wasm.Instr) bool { return in.Op == wasm.TryTable }) {
		return nil
	}
	code := f.begin()
	open := []landing{{label: f.NewLabel()}}
	f.at = code[0].At
	f.emit(labelled(wasm.Block, open[0].label))
	for _, in := range code {
		here := open[len(open)-1]
		f.at = in.At
		switch {
		case in.Op == wasm.TryTable:
			if in.Value >= 0 && len(f.original.Types[in.Value].Params) > 0 {
				return errors.New("the module has a try_table with parameters, which wrun does not support")
			}
			open = append(open, landing{f.NewLabel(), in})
			f.emit(wasm.Instr{Op: wasm.Block, Label: in.Label, Value: in.Value}, labelled(wasm.Block, open[len(open)-1].label))
		case in.Op == wasm.End && in.Label == here.try.Label:
			f.emit(labelled(wasm.Br, in.Label), labelled(wasm.End, here.label))
			open = open[:len(open)-1]
			if len(open) == 0 {
				f.returnZeros(mayThrow)
			} else {
				f.catch(here.try.Targets)
				f.emit(labelled(wasm.Br, open[len(open)-1].label))
			}
			f.keep(in)
		case in.Op == wasm.Throw || in.Op == wasm.ThrowRef:
			f.throw(in)
			f.emit(labelled(wasm.Br, here.label))
		case (in.Op == wasm.Call || in.Op == wasm.CallIndirect) && f.sites.mayThrow(&in):
			f.keep(in)
			f.emit(indexed(wasm.GlobalGet, f.thrown), i64(0), op(wasm.I64Ne), labelled(wasm.BrIf, here.label))
		default:
			f.keep(in)
		}
	}
	return nil
}

func (f *function) hasValue(tag uint32) bool {
	return len(f.original.Types[f.original.Tags[tag]].Params) > 0
}

func (f *function) throw(in wasm.Instr) {
	if in.Op == wasm.ThrowRef {
		null := f.NewLabel()
		f.emit(indexed(wasm.GlobalSet, f.thrown), indexed(wasm.GlobalGet, f.thrown), op(wasm.I64Eqz),
			labelled(wasm.If, null), op(wasm.Unreachable), labelled(wasm.End, null))
		return
	}
	if f.hasValue(in.Index) {
		f.emit(f.addresses.to32()...)
	} else {
		f.emit(i32(0))
	}
	f.emit(op(wasm.I64ExtendI32U), i64(f.tagNumber(in.Index)<<tagShift), op(wasm.I64Add), indexed(wasm.GlobalSet, f.thrown),
		indexed(wasm.GlobalGet, f.site), indexed(wasm.GlobalSet, f.thrownAt))
}

func (f *function) catch(clauses []wasm.Target) {
	thrown := indexed(wasm.GlobalGet, f.thrown)
	for _, c := range clauses {
		next := f.NewLabel()
		f.emit(labelled(wasm.Block, next))
		if tag, one := c.Tag(); one {
			f.skipIfTag(wasm.I64Ne, tag, next)
			if f.hasValue(tag) {
				f.emit(thrown, op(wasm.I32WrapI64))
				if f.addresses == ints64 {
					f.emit(op(wasm.I64ExtendI32U))
				}
			}
		} else if f.longjmp != nil {
			f.skipIfTag(wasm.I64Eq, *f.longjmp, next) // as on Linux, longjmp runs no destructors
		}
		if c.TakesRef() {
			f.emit(thrown)
		}
		f.emit(i64(0), indexed(wasm.GlobalSet, f.thrown), labelled(wasm.Br, c.Label), labelled(wasm.End, next))
	}
}

// skipIfTag branches to a label if the tag of the exception in flight compares so with another.
func (f *function) skipIfTag(compare wasm.Op, tag uint32, to wasm.Label) {
	f.emit(indexed(wasm.GlobalGet, f.thrown), i64(tagShift), op(wasm.I64ShrU), i64(f.tagNumber(tag)), op(compare), labelled(wasm.BrIf, to))
}

var zeroOps = map[wasm.ValueType]wasm.Op{
	wasm.I32: wasm.I32Const, wasm.I64: wasm.I64Const, wasm.F32: wasm.F32Const, wasm.F64: wasm.F64Const, wasm.V128: wasm.V128Const,
}

func zero(t wasm.ValueType) wasm.Instr {
	if o, ok := zeroOps[t]; ok {
		return op(o)
	}
	return wasm.Instr{Op: wasm.RefNull, Value: int64(t)}
}

// returnZeros ends a function's own landing. Nothing can reach that of a function that never throws.
func (f *function) returnZeros(reached bool) {
	if !reached {
		f.emit(op(wasm.Unreachable))
		return
	}
	for _, t := range f.original.Types[f.header.Type].Results {
		f.emit(zero(t))
	}
}
