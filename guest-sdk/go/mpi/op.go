package mpi

import (
	"fmt"
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// An Op combines elements in a reduction or an accumulate.
type Op int32

// The predefined operations. MinLoc and MaxLoc take [Indexed] elements; Replace
// and NoOp are for windows.
const (
	Sum     Op = raw.OpSum
	Prod    Op = raw.OpProd
	Min     Op = raw.OpMin
	Max     Op = raw.OpMax
	MinLoc  Op = raw.OpMinloc
	MaxLoc  Op = raw.OpMaxloc
	And     Op = raw.OpLand
	Or      Op = raw.OpLor
	Xor     Op = raw.OpLxor
	BitAnd  Op = raw.OpBand
	BitOr   Op = raw.OpBor
	BitXor  Op = raw.OpBxor
	Replace Op = raw.OpReplace
	NoOp    Op = raw.NoOp
)

// MPI knows a user's operation by its index here plus firstUserOp, which keeps
// clear of the null function.
var userOps []func(in, inout unsafe.Pointer, count int, datatype int32)

const firstUserOp = 16

// NewOp makes a reduction of an associative function. Unless it is commutative,
// a comes from lower ranks than b.
func NewOp[T any](combine func(a, b T) T, commutative bool) (Op, error) {
	element := TypeOf[T]()
	userOps = append(userOps, func(in, inout unsafe.Pointer, count int, datatype int32) {
		if datatype != element.handle {
			panic(fmt.Sprintf("mpi: an operation on %T was used on another type", *new(T)))
		}
		results := unsafe.Slice((*T)(inout), count)
		for i, a := range unsafe.Slice((*T)(in), count) {
			results[i] = combine(a, results[i])
		}
	})
	var op int32
	err := check(raw.OpCreate(int32(len(userOps)-1+firstUserOp), flag(commutative), &op))
	return Op(op), err
}

// Free releases an operation made by [NewOp].
func (op *Op) Free() error { return check(raw.OpFree((*int32)(op))) }
