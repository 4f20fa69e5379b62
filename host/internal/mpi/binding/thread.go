package binding

import (
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
)

// thread is the state of whoever makes a rank's calls: the call in progress, and room for its operations.
type thread struct {
	task          *sched.Task
	call          *call
	owner         *object // whose error handler the call answers to, if it names one
	inOp          bool    // within a user's reduction function
	lastError     *mpierr.Error
	lastCall      *call // that the rank has ended in
	lastArguments []uint64
	completions   uint // of one-sided operations

	spare     spares
	operands  memory.Ptr   // see keptOperands
	awaited   requestList  // of MPI_Waitany or MPI_Waitsome
	lastTaken placeInList  // by MPI_Waitany
	neighbors neighborhood // of the call in progress
	oneSided  rma.Access
	scratch   rma.Scratch

	// The operations of a blocking call. Other ranks may write them, so they keep to cache lines of their own.
	_                  [64]byte
	sending, receiving transfer
	_                  [64]byte
}
