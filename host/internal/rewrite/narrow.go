package rewrite

import (
	"errors"
	"fmt"
	"os"

	"wrun/abi"
	"wrun/host/internal/wasm"
)

var expMode = os.Getenv("EXP")

// wazero has only 32-bit memories, so a 64-bit module's addresses are narrowed where they are used.
// Dropping the upper half would turn a wild pointer into a good one, so each is checked first:
//
//	abi.NullGuard <= address + offset    which makes null and what is near it trap, as on Linux
//	address < 2^32                       and wazero's own check does the rest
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
		if err := narrowPlace(&m.Elements[i].Offset, 0); err != nil && r.hasWideTable() {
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
			f.saturate(f.temp(wasm.I64, 0), 0)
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
	if in.Value == deadLoad {
		pointers.noteChecked(address) // by the guard of its loop
	}
	isChecked := pointers.isChecked(address)
	isField := address.isLocal && whole < nearOffset
	if !isField && (!isChecked || address.constant != 0) {
		wide := f.temp(wasm.I64, checkedTemp)
		f.emit(set(wide))
		f.check(wide, f.floor(in.Index))
		return
	}
	// wazero leaves out its own check only for the very same i32, so that is kept in a local of its own.
	narrow := pointers.narrowed(address.local, f)
	f.emit(op(wasm.Drop))
	switch {
	case !isChecked:
		f.check(address.local, abi.NullGuard)
		f.emit(tee(narrow))
		pointers.noteChecked(address)
	case in.Value == deadLoad:
		f.emit(get(address.local), op(wasm.I32WrapI64), tee(narrow))
	default:
		f.emit(get(narrow))
	}
	in.Index = uint32(whole)
}

// inRange leaves whether a local is at least floor, and fits in 32 bits.
func (f *function) inRange(local uint32, floor int64) {
	f.emit(get(local))
	if floor > 0 {
		f.emit(i64(-floor), op(wasm.I64Add))
	}
	f.emit(i64(addressSpace-floor), op(wasm.I64LtU))
}

// saturate leaves a local as an i32 if it is in range, and otherwise the largest i32, which no memory reaches.
func (f *function) saturate(local uint32, floor int64) {
	f.emit(get(local), op(wasm.I32WrapI64), i32(-1))
	f.inRange(local, floor)
	f.emit(op(wasm.Select))
}

// check leaves a local as an i32 if it is in range, and otherwise traps.
func (f *function) check(local uint32, floor int64) {
	switch expMode {
	case "select":
		f.saturate(local, floor)
		return
	case "none":
		f.emit(get(local), op(wasm.I32WrapI64))
		return
	}
	on, off := f.NewLabel(), f.NewLabel()
	f.emit(labelled(wasm.Block, on), labelled(wasm.Block, off))
	f.inRange(local, floor)
	f.negate()
	f.emit(labelled(wasm.BrIf, off), labelled(wasm.Br, on), labelled(wasm.End, off))
	f.emit(get(local), indexed(wasm.GlobalSet, f.fault), op(wasm.Unreachable), labelled(wasm.End, on))
	f.emit(get(local), op(wasm.I32WrapI64))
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
			f.saturate(local, 0)
		default:
			f.emit(get(local), i64(abi.NullGuard), get(length))
			f.emit(integersOf(operands[2]).to64()...)
			f.emit(i64(0), op(wasm.I64Ne), op(wasm.Select), set(local))
			f.check(local, abi.NullGuard)
		}
	}
	f.keep(in)
}
