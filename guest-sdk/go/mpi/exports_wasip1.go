package mpi

import "unsafe"

// The host calls these, which the linter cannot know.
var _ = []any{allocate, release, callback}

// lent holds the memory that MPI has asked for, by address, so that the garbage
// collector leaves it alone.
var lent = map[unsafe.Pointer][]byte{}

//go:wasmexport wrun_alloc
func allocate(size, align uint32) unsafe.Pointer {
	alignment := uintptr(max(align, 1))
	block := make([]byte, uintptr(size)+alignment)
	start := unsafe.Pointer(&block[-uintptr(unsafe.Pointer(&block[0]))%alignment])
	lent[start] = block
	return start
}

//go:wasmexport wrun_free
func release(start unsafe.Pointer) { delete(lent, start) }

// The only functions that this package hands to MPI are operations.
//
//go:wasmexport wrun_callback
func callback(_, function int32, in, inout unsafe.Pointer, count, datatype, _, _ int32) int32 {
	userOps[function-firstUserOp](in, inout, int(count), datatype)
	return 0
}
