package rewrite

import (
	"errors"
	"fmt"
	"math"

	"wrun/abi"
	"wrun/host/internal/module/wasm"
)

// wazero has only 32-bit memories, so a 64-bit module's addresses are narrowed where they are used.
// Dropping the upper half would turn a wild pointer into a good one, so each is checked first:
//
//	narrow = operand - floor       the floor is usually abi.NullGuard, so that null and what is near it go negative
//	trap if narrow >> 32 != 0
//	access narrow + (offset + floor), which wazero checks against the memory's size
//
// An offset is either a field's, or the address of a global with the index in the operand. For a field it is the
// operand that must be past the guard. Then one check serves every field of a struct, at the price that the
// first nearOffset bytes past the guard may trap too.
const (
	nearOffset   = 1 << 16
	addressSpace = 1 << 32
)

// floor returns the lowest operand that an access with this offset may have.
func (r *rewriter) floor(offset uint32) int64 {
	switch {
	case r.addresses == ints32:
		return 0
	case offset < nearOffset:
		return abi.NullGuard
	}
	return max(abi.NullGuard-int64(offset), 0)
}

// narrowSegments gives the segments of a 64-bit memory or table their places as i32.
func (r *rewriter) narrowSegments() error {
	m := r.out
	for _, t := range m.Tables {
		if t.Wide && (len(m.Tables) > 1 || !m.Wide()) {
			return errors.New("the module has a 64-bit table beside another table or without a 64-bit memory, which wrun does not support")
		}
	}
	if !m.Wide() {
		return nil
	}
	for i := range m.Data {
		if err := narrowPlace(&m.Data[i].Offset, abi.NullGuard); err != nil {
			return fmt.Errorf("%w: the first MiB of a 64-bit memory stands for null, so link the module with wrun cc", err)
		}
	}
	for i := range m.Elements {
		if !r.hasWideTable() {
			break
		}
		if err := narrowPlace(&m.Elements[i].Offset, 0); err != nil {
			return err
		}
	}
	return nil
}

func (r *rewriter) hasWideTable() bool { return len(r.out.Tables) > 0 && r.out.Tables[0].Wide }

func narrowPlace(place *wasm.Expr, lowest int64) error {
	e := *place
	switch {
	case e == nil: // the segment is passive
		return nil
	case len(e) != 1 || e[0].Op != wasm.I64Const:
		return errors.New("a segment's place is not one 64-bit constant")
	case e[0].Value < lowest || e[0].Value >= addressSpace:
		return fmt.Errorf("a segment lies at %#x", uint64(e[0].Value))
	}
	*place = wasm.Expr{i32(int32(e[0].Value))}
	return nil
}

// narrow makes a function of a 64-bit module work on a 32-bit memory and table. It comes after the meter, so it costs no steps.
func (f *function) narrow() error {
	if f.addresses == ints32 {
		return nil
	}
	code := f.begin()
	pointers := newPointers(code, f.Labels, len(f.localTypes))
	for _, in := range code {
		f.at = in.At
		switch in.Op {
		case wasm.MemoryCopy, wasm.MemoryFill, wasm.MemoryInit:
			f.narrowBulk(in)
		case wasm.MemorySize:
			f.keep(in)
			f.emit(op(wasm.I64ExtendI32U))
		case wasm.MemoryGrow:
			f.emit(set(f.temp(wasm.I64, 0)))
			f.saturate(f.temp(wasm.I64, 0))
			f.keep(in)
			f.emit(op(wasm.I64ExtendI32S)) // which keeps the -1 of a refusal
		case wasm.CallIndirect, wasm.ReturnCallIndirect:
			f.narrowCallee(in)
			f.keep(in)
		case wasm.TableGet, wasm.TableSet, wasm.TableInit, wasm.TableCopy, wasm.TableGrow, wasm.TableSize, wasm.TableFill:
			if f.hasWideTable() {
				return fmt.Errorf("the module uses a 64-bit table other than for calls (opcode %v), which wrun does not support", in.Op)
			}
			f.keep(in)
		default:
			if access, ok := in.Op.Access(); ok {
				f.narrowAccess(&in, access, pointers)
			}
			f.keep(in)
		}
		pointers.step()
	}
	return nil
}

// narrowAccess replaces the address of a load or a store by an i32, and may move part of it to the offset.
func (f *function) narrowAccess(in *wasm.Instr, access wasm.Access, pointers *pointers) {
	f.setAside(access.Above)
	defer f.takeBack(access.Above)
	address := pointers.operand(len(access.Above))
	whole := int64(in.Index) + address.constant
	if address.isConstant && address.constant >= 0 && whole >= abi.NullGuard && whole < addressSpace {
		// Constants of 2^31 or more are safe only in the offset: see hideHighConstants.
		f.emit(op(wasm.Drop), i32(0))
		in.Index = uint32(whole)
		return
	}
	if in.Value == deadLoad { // the guard of its loop has checked it
		f.emit(op(wasm.I32WrapI64), tee(pointers.noteChecked(address, 0, f)))
		return
	}
	// wazero leaves out its own check only for the very same i32, so that is kept in a local of its own.
	checked, isChecked := pointers.checked(address)
	switch {
	case isChecked:
		f.emit(op(wasm.Drop), get(checked.narrow))
		whole += checked.floor
	case address.isSmall() && f.floor(in.Index) == 0: // an index into a global array
		f.emit(op(wasm.I32WrapI64))
		whole = int64(in.Index)
	case address.isLocal && whole < nearOffset:
		f.emit(op(wasm.Drop), get(address.local))
		f.check(abi.NullGuard)
		f.emit(tee(pointers.noteChecked(address, abi.NullGuard, f)))
		whole += abi.NullGuard
	default:
		f.check(f.floor(in.Index))
		whole = int64(in.Index) + f.floor(in.Index)
	}
	in.Index = uint32(min(whole, math.MaxUint32))
}

// saturate leaves a local as an i32, or if it does not fit, the largest i32, which is past every memory and table.
func (f *function) saturate(local uint32) {
	f.emit(get(local), op(wasm.I32WrapI64), i32(-1), get(local), i64(addressSpace), op(wasm.I64LtU), op(wasm.Select))
}

// check takes floor from the topmost operand, and leaves the rest as an i32. It traps if that does not fit.
func (f *function) check(floor int64) {
	rest := f.temp(wasm.I64, checkedTemp)
	on, off := f.NewLabel(), f.NewLabel()
	if floor > 0 {
		f.emit(i64(floor), op(wasm.I64Sub))
	}
	f.emit(set(rest), labelled(wasm.Block, on), labelled(wasm.Block, off))
	// Of the ways to ask whether it fits, this one takes wazero the fewest instructions.
	f.emit(get(rest), op(wasm.I32WrapI64), op(wasm.I64ExtendI32U), get(rest), op(wasm.I64Ne))
	f.emit(wasm.Instr{Op: wasm.BrIf, Label: off, High: addressMark}, labelled(wasm.Br, on), labelled(wasm.End, off))
	f.emit(get(rest), i64(floor), op(wasm.I64Add), indexed(wasm.GlobalSet, f.fault), op(wasm.Unreachable), labelled(wasm.End, on))
	// Keeping the i32 from above would save an instruction, but wazero would spill it.
	f.emit(get(rest), op(wasm.I32WrapI64))
}

// narrowBulk checks a bulk operation's addresses unless its length is 0, as programs copy nothing from null.
func (f *function) narrowBulk(in wasm.Instr) {
	operands := f.bulkOperands(in.Op)
	f.setAside(operands)
	length := f.temp(operands[2], 2)
	for n, kind := range operands {
		local := f.temp(kind, n)
		switch {
		case kind == wasm.I32:
			f.emit(get(local))
		case local == length:
			f.saturate(local)
		default:
			f.emit(get(local), i64(abi.NullGuard), get(length))
			f.emit(integersOf(operands[2]).to64()...)
			f.emit(i64(0), op(wasm.I64Ne), op(wasm.Select), tee(local))
			f.check(abi.NullGuard)
			f.emit(op(wasm.Drop), get(local))
			f.check(0)
		}
	}
	f.keep(in)
}
