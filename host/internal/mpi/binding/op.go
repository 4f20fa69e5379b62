package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/reduce"
)

// userOp is a reduction function of the user's.
type userOp struct {
	fn       memory.Ptr
	callback int32
	commutes bool
}

// predefinedOp goes by two types, on one or the other of which every predefined operation is defined.
func predefinedOp(h handle) bool {
	return reduce.Lookup(int32(h), datatype.Predefined(abi.TypeInt)) != nil || reduce.Lookup(int32(h), datatype.Predefined(abi.Type2int)) != nil
}

// kernel returns a predefined operation on the elements of t.
func (r *Rank) kernel(op handle, t *datatype.Type) reduce.Func {
	element := t.Element()
	if element != nil {
		if f := reduce.Lookup(int32(op), element); f != nil {
			return f
		}
	}
	if !predefinedOp(op) {
		r.ops.get(r, op)
		r.fail(abi.ErrOp, "a one-sided call cannot use an operation from MPI_Op_create")
	}
	r.fail(abi.ErrOp, "%s is not defined on %s", reduce.OpName(int32(op)), t)
	return nil
}

// setOperation sets how a reduction combines its elements.
func (r *Rank) setOperation(call *coll.Call, op, typeHandle handle, count int) {
	t := r.checkedType(count, typeHandle)
	call.Op, call.Unit = int32(op), t.Size()
	switch user := r.ops.find(op); {
	case user != nil:
		call.Guest = true
		call.Ordered = !user.commutes
		call.Combine = func(inout, in []byte) { r.applyUserOp(user, typeHandle, t, inout, in) }
	case op == abi.OpReplace || op == abi.NoOp:
		r.fail(abi.ErrOp, "%s is only for one-sided calls", reduce.OpName(int32(op)))
	case count*t.Size() > 0 || !predefinedOp(op):
		call.Combine = r.kernel(op, t)
	}
}

// operandAlign suits any C type.
const operandAlign = 16

// operandRoom returns the offset from a buffer's address at which the room for count elements starts, and its size.
// That is tooLarge if no memory has such room.
func operandRoom(t *datatype.Type, count int) (lo, size int) {
	lo, hi, ok := t.Span(count)
	if !ok || hi-lo >= tooLarge {
		return 0, tooLarge
	}
	// The function may assign whole structs, with their padding. Bounds that no struct could have are only markers.
	padding := func(from, to int) int {
		if to <= from || uint(to-from) >= tooLarge/2 {
			return 0
		}
		return to - from
	}
	lo = (lo - padding(t.LB(), t.TrueLB())) &^ (operandAlign - 1)
	hi += padding(t.TrueLB()+t.TrueExtent(), t.LB()+t.Extent())
	return lo, (hi - lo + operandAlign - 1) &^ (operandAlign - 1)
}

// applyUserOp lays packed elements out in the guest as their datatype says, and calls the user's function there.
// It may run in the middle of any call that waits, so it cannot fail that call.
func (r *Rank) applyUserOp(op *userOp, typeHandle handle, t *datatype.Type, inout, in []byte) {
	count := len(in) / max(t.Size(), 1)
	lo, size := operandRoom(t, count)
	p, ok := r.takeOperands(2 * size)
	if !ok {
		r.fatal(&mpierr.Error{Class: abi.ErrNoMem, Cause: "the operands of the program's reduction function do not fit in this rank's memory"})
	}
	left := datatype.Buffer{Mem: r.memory.Bytes(), Addr: int(p) - lo, Count: count, Type: t}
	right := left
	right.Addr += size
	left.Unpack(in, 0)
	right.Unpack(inout, 0)
	if r.inspector != nil {
		r.inspector.memory.Set(int(p), 2*size)
	}
	nested := r.inOp
	r.inOp = true
	r.callback(op.callback, op.fn, uint64(left.Addr), uint64(right.Addr), uint64(count), uint64(typeHandle))
	r.inOp = nested
	right.Pack(inout, 0)
	r.returnOperands(p, 2*size)
}

// keptOperands is the size of the block that a rank keeps for small operands. Each entry into the guest costs about
// as much as a whole reduction.
const keptOperands = 4 << 10

func (r *Rank) takeOperands(size int) (memory.Ptr, bool) {
	if p := r.operands; p != 0 && size <= keptOperands {
		r.operands = 0 // the user's function may itself reduce
		return p, true
	}
	return r.tryAllocate(max(size, keptOperands), operandAlign)
}

func (r *Rank) returnOperands(p memory.Ptr, size int) {
	if r.operands == 0 && size <= keptOperands {
		r.operands = p
	} else {
		r.guest.Free(p)
	}
}

func (r *Rank) mpiOpCreate(fn memory.Ptr, commutes bool, result out) {
	if fn == 0 {
		r.fail(abi.ErrArg, "the function is a null pointer")
	}
	op := &userOp{fn, abi.CallbackOp, commutes}
	if r.call.large {
		op.callback = abi.CallbackOpLarge
	}
	result.setHandle(r.ops.add(r, op))
}

func (r *Rank) mpiOpFree(variable out) {
	if h := variable.handle(); predefinedOp(h) {
		r.fail(abi.ErrOp, "%s cannot be freed", reduce.OpName(int32(h)))
	}
	r.ops.get(r, variable.handle())
	r.ops.remove(variable.handle())
	variable.set(abi.OpNull)
}

func (r *Rank) mpiOpCommutative(op handle, commutes out) {
	if predefinedOp(op) {
		commutes.setBool(op != abi.OpReplace && op != abi.NoOp)
	} else {
		commutes.setBool(r.ops.get(r, op).commutes)
	}
}
