// Package raw is the guest ABI as it stands: one function for each MPI call,
// named without its MPI_ prefix, with handles and error codes as integers.
//
// Nothing here keeps memory alive. A pointer that MPI uses after the call
// returns must stay reachable until it is done, and so must one that is passed
// to a collective as a uintptr, which also must not point into a stack.
// Package mpi takes care of both.
package raw

// A Status is an MPI_Status.
type Status = [8]int32

// A Form chooses between the two forms of a collective: it blocks if Request is
// nil, and otherwise starts the operation and stores its request there.
type Form struct {
	Request *int32
}
