// Package abi describes the interface between a guest module and wrun: the calls and constants of the
// MPI-5 standard ABI for wasm32. The tables calls.txt and constants.txt are the one source of mpi.h,
// the language bindings, the host's argument decoding and the coverage page.
package abi

//go:generate go run ./gen

// ImportModule is the module that guests import MPI calls from. Its name carries the ABI version.
const ImportModule = "wrun_mpi_1"

// Sizes in a guest's memory, in bytes.
const (
	HandleSize = 4
	AintSize   = 4
	CountSize  = 8
	StatusSize = 32
)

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
	CallbackOneArg     = 6 // int (extra): frees a generalized request
	CallbackTwoArgs    = 7 // int (extra, status or flag): queries or cancels one
)
