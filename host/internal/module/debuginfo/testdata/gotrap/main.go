// Gotrap makes two MPI calls and then traps. The tests find lines by their comments.
package main

import (
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

func inlined() {
	raw.Barrier(0) /* first call */
}

//go:noinline
func peek(p unsafe.Pointer) int { return *(*int)(unsafe.Add(p, 3<<30)) } /* load */

func middle() int {
	return peek(unsafe.Pointer(new(int))) + 1 /* peek */
}

func main() {
	inlined()
	raw.Barrier(0)    /* second call */
	println(middle()) /* middle */
}
