// Package abi describes the interface between a guest module and wrun: the calls and constants of the
// MPI-5 standard ABI for wasm32 and wasm64. The tables calls.txt and constants.txt are the one source of mpi.h,
// the language bindings, the host's argument decoding and the coverage page.
package abi

import "strings"

//go:generate go run ./gen

// The modules that guests import MPI calls from. The name carries the ABI version.
const (
	ImportModule32 = "wrun_mpi_1"
	ImportModule64 = "wrun_mpi_2"
)

// IsImportModule reports whether a module name is that of either version.
func IsImportModule(name string) bool { return name == ImportModule32 || name == ImportModule64 }

// NullGuard is the size of the range at the start of a 64-bit guest's memory that counts as null.
// The guest cannot use it, so it is no part of what the rank is charged for.
const NullGuard = 1 << 20

// Layout is what differs between the two versions of the ABI. The width of a module's memory selects one.
type Layout struct {
	ImportModule string
	PointerSize  int // also of a handle, a function pointer, an MPI_Aint and a long
	NullGuard    int // bytes at the start of the memory that the guest cannot use
}

// The two layouts.
var (
	Wasm32 = Layout{ImportModule: ImportModule32, PointerSize: 4}
	Wasm64 = Layout{ImportModule: ImportModule64, PointerSize: 8, NullGuard: NullGuard}
)

// Types fills in a signature: each p, for a value as wide as a pointer, becomes i or I.
func (l Layout) Types(signature string) string {
	if l.PointerSize == 8 {
		return strings.ReplaceAll(signature, "p", "I")
	}
	return strings.ReplaceAll(signature, "p", "i")
}

// Sizes in any guest's memory, in bytes.
const (
	CountSize  = 8
	StatusSize = 32
)

// RequestFinished is the request of any operation that a guest has completed by itself. It is private to wrun.
const RequestFinished = RequestNull + 1

// Offsets in an MPI_Status. The last two are private to wrun.
const (
	StatusSource    = 0
	StatusTag       = 4
	StatusError     = 8
	StatusCancelled = 12
	StatusBytes     = 16 // 8 bytes
)

// The kinds of user function that the host calls through a guest's wrun_callback export.
// A kind is a C signature, named here by its arguments.
const (
	CallbackOp         = 1 // void (in, inout, *len, *datatype): the guest makes the last two from values
	CallbackOpLarge    = 2 // the same with an MPI_Count length
	CallbackErrhandler = 3 // void (*handle, *code, ...): the guest makes both from values, and returns *code
	CallbackCopyAttr   = 4 // int (handle, keyval, extra, value, *newValue, *flag)
	CallbackDeleteAttr = 5 // int (handle, keyval, value, extra)
	CallbackFree       = 6 // int (extra): frees a generalized request
	CallbackQuery      = 7 // int (extra, *status): queries one
	CallbackCancel     = 8 // int (extra, complete): cancels one. In wasm32 that is the same type as a query, and has its kind.
)

// The toolchain puts one of these words before a compiler's name in a file's debug information.
const (
	ProducerUnoptimized = "wrun-unoptimized" // reports can show its variables
	ProducerChecked     = "wrun-checked"     // and it tells the checker where they lie
	ProducerSanitized   = "wrun-sanitized"   // and it wants its memory checked in every run
)

// ThreadsModule is what a module imports threads from. One that imports SpawnImport can start them.
const (
	ThreadsModule = "wrun_threads_1"
	SpawnImport   = "spawn"
)
