// Package reduce implements MPI's predefined operations on packed elements.
//
// Results are the same on every host: integers wrap, floating-point results are
// rounded to nearest after every step, and no multiplication is fused with an addition.
//
// Like MPICH, the package is a little wider than the standard: every integer
// type, MPI_CHAR and MPI_BYTE among them, has all the integer operations.
package reduce

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
)

// Func sets each element of inout to (in op inout). The slices hold the same
// number of packed elements, at any alignment.
type Func func(inout, in []byte)

// operations maps the handles of operations to their functions for one type.
type operations map[int32]Func

// opHandles is the size of the ABI's range of operation handles, which starts at MPI_OP_NULL.
const opHandles = 32

var names = map[int32]string{
	abi.OpSum: "MPI_SUM", abi.OpMin: "MPI_MIN", abi.OpMax: "MPI_MAX", abi.OpProd: "MPI_PROD",
	abi.OpBand: "MPI_BAND", abi.OpBor: "MPI_BOR", abi.OpBxor: "MPI_BXOR",
	abi.OpLand: "MPI_LAND", abi.OpLor: "MPI_LOR", abi.OpLxor: "MPI_LXOR",
	abi.OpMinloc: "MPI_MINLOC", abi.OpMaxloc: "MPI_MAXLOC",
	abi.OpReplace: "MPI_REPLACE", abi.NoOp: "MPI_NO_OP", abi.OpNull: "MPI_OP_NULL",
}

// table has a row for each predefined type.
var table = makeTable()

// Lookup returns a predefined operation on a predefined type. It returns nil if
// the operation is not defined for the type, or if either is not predefined.
func Lookup(op int32, element *datatype.Type) Func {
	if element == nil || element.ID() == 0 || uint32(op-abi.OpNull) >= opHandles {
		return nil
	}
	return table[element.ID()-abi.DatatypeNull][op-abi.OpNull]
}

// OpName names an operation in a message.
func OpName(op int32) string {
	if name, ok := names[op]; ok {
		return name
	}
	return fmt.Sprintf("operation %#x", op)
}

func makeTable() (rows [datatype.IDs]*[opHandles]Func) {
	for i := range rows {
		t := datatype.Predefined(abi.DatatypeNull + int32(i))
		if t == nil || t.ID() != abi.DatatypeNull+int32(i) {
			continue
		}
		row := new([opHandles]Func)
		for op, f := range operationsOn(t) {
			row[op-abi.OpNull] = f
		}
		row[abi.OpReplace-abi.OpNull] = func(inout, in []byte) { copy(inout, in) }
		row[abi.NoOp-abi.OpNull] = func(_, _ []byte) {}
		rows[i] = row
	}
	return rows
}

func operationsOn(t *datatype.Type) operations {
	switch t.Class() {
	case datatype.Signed:
		return signedOperations(t.Size())
	case datatype.Unsigned:
		return unsignedOperations(t.Size())
	case datatype.Logical:
		integer := signedOperations(t.Size())
		return operations{abi.OpLand: integer[abi.OpLand], abi.OpLor: integer[abi.OpLor], abi.OpLxor: integer[abi.OpLxor]}
	case datatype.Real:
		return realOperations(t.Size())
	case datatype.Complex:
		return complexOperations(t.Size() / 2)
	case datatype.Pair:
		return pairOperations(t.ID())
	}
	return nil
}
