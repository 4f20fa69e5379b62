// Gosdk uses every part of the Go SDK on four ranks, and checks the results.
package main

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"wrun/guest-sdk/go/mpi"
)

var (
	world             = mpi.World
	rank, left, right int
)

const ranks = 4

func main() {
	mpi.Run(func(mpi.Comm) error {
		rank = world.Rank()
		left, right = (rank+ranks-1)%ranks, (rank+1)%ranks
		for _, part := range []func(){
			messages, requests, datatypes, failures,
			reductions, exchanges, communicators, topologies,
			activeTarget, passiveTarget, sharedAndDynamic, files,
		} {
			part()
			ok(world.Barrier())
		}
		if rank == 0 {
			fmt.Println("ok")
		}
		return nil
	})
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func get[T any](value T, err error) T {
	ok(err)
	return value
}

func same[T any](got, want T) {
	if !reflect.DeepEqual(got, want) {
		panic(fmt.Sprintf("rank %d got %v, want %v", rank, got, want))
	}
}

func fails(err error, class mpi.Class) {
	if !errors.Is(err, class) {
		panic(fmt.Sprintf("rank %d got error %v, want %v", rank, err, class))
	}
}

func wait(request *mpi.Request, err error) { get(get(request, err).Wait()) }

// churn collects garbage and reuses it, which would spoil any slice of size
// elements that only MPI still refers to.
func churn(size int) {
	runtime.GC()
	for range 8 {
		runtime.KeepAlive(filled(size, -1))
	}
}

func filled(size, value int) []int {
	data := make([]int, size)
	for i := range data {
		data[i] = value
	}
	return data
}
