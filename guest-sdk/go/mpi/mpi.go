// Package mpi is MPI for Go programs that run under wrun.
//
//	func main() {
//		mpi.Run(func(world mpi.Comm) error {
//			sum := []int{world.Rank()}
//			err := mpi.Allreduce(world, nil, sum, mpi.Sum)
//			fmt.Println(sum[0])
//			return err
//		})
//	}
//
// Data are slices whose elements are numbers, booleans, or arrays and structs
// of those. Counts and datatypes follow from the slice; [View] lays another
// datatype over one.
//
// A call that can fail returns an [*Error]. A query that can fail only on a null
// or freed object, such as [Comm.Rank], panics with one instead.
//
// A rank is one thread: a blocking call holds up all of its goroutines. Call MPI
// from one goroutine at a time.
package mpi

import (
	"fmt"
	"os"

	"wrun/guest-sdk/go/mpi/raw"
)

// Special ranks, tags and results.
const (
	AnySource = raw.AnySource
	AnyTag    = raw.AnyTag
	ProcNull  = raw.ProcNull
	Root      = raw.Root
	Undefined = raw.Undefined
)

// Run calls program between [Init] and [Finalize]. If there is an error, it
// prints it and ends every rank.
func Run(program func(world Comm) error) {
	err := Init()
	if err == nil {
		err = program(World)
	}
	if err == nil {
		err = Finalize()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		World.Abort(1)
	}
}

// Init starts MPI, and has it return errors instead of ending the job.
func Init() error {
	if err := check(raw.Init(nil, 0)); err != nil {
		return err
	}
	if err := check(raw.CommSetErrhandler(raw.CommSelf, raw.ErrorsReturn)); err != nil {
		return err
	}
	return check(raw.CommSetErrhandler(raw.CommWorld, raw.ErrorsReturn))
}

// Finalize ends this rank's use of MPI.
func Finalize() error {
	freeCompositeTypes()
	return check(raw.Finalize())
}

// Wtime returns the seconds since some fixed moment.
func Wtime() float64 { return raw.Wtime() }

// ProcessorName returns the name of the rank's node.
func ProcessorName() string {
	return mustText(raw.MaxProcessorName, raw.GetProcessorName)
}
