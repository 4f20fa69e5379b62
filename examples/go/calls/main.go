// Command calls times some of the rows of examples/benchmarks/programs/comm.c from Go, on 2 ranks.
// It prints "row microseconds-per-operation".
package main

import (
	"errors"
	"fmt"

	"wrun/guest-sdk/go/mpi"
)

const large, halo = 131072, 256

func main() { mpi.Run(run) }

func run(world mpi.Comm) error {
	other := 1 - world.Rank()
	out, in := make([]float64, large), make([]float64, large)
	window, err := mpi.WinCreate(world, make([]float64, 1), nil)
	if err != nil {
		return err
	}
	if err := window.LockAll(); err != nil {
		return err
	}
	for _, row := range []struct {
		name string
		once func() error
	}{
		{"put8-create", func() error {
			if other == 0 {
				return nil
			}
			return errors.Join(window.Put(out[:1], other, 0), window.Flush(other))
		}},
		{"sendrecv8", func() error {
			_, err := mpi.Sendrecv(world, out[:1], other, in[:1], other, 0)
			return err
		}},
		{"halo2k", func() error { return exchangeHalos(world, other, out, in) }},
		{"bcast8", func() error { return mpi.Bcast(world, out[:1], 0) }},
		{"bcast1m", func() error { return mpi.Bcast(world, out, 0) }},
		{"allreduce8", func() error { return mpi.Allreduce(world, out[:1], in[:1], mpi.Sum) }},
		{"allreduce1m", func() error { return mpi.Allreduce(world, out, in, mpi.Sum) }},
	} {
		seconds, err := secondsEach(world, row.once)
		if err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Printf("%s %.4f\n", row.name, seconds*1e6)
		}
	}
	return errors.Join(window.UnlockAll(), window.Free())
}

func exchangeHalos(world mpi.Comm, other int, out, in []float64) (err error) {
	var requests [4]*mpi.Request
	for k := 0; k < 2 && err == nil; k++ {
		requests[k], err = mpi.Irecv(world, in[k*halo:][:halo], other, k)
	}
	for k := 0; k < 2 && err == nil; k++ {
		requests[2+k], err = mpi.Isend(world, out[k*halo:][:halo], other, k)
	}
	if err != nil {
		return err
	}
	_, err = mpi.WaitAll(requests[:]...)
	return err
}

// secondsEach doubles the number of turns until they take long enough on every rank.
func secondsEach(world mpi.Comm, once func() error) (float64, error) {
	for turns := 2; ; turns *= 2 {
		start := mpi.Wtime()
		for range turns {
			if err := once(); err != nil {
				return 0, err
			}
		}
		spent, err := mpi.AllreduceValue(world, mpi.Wtime()-start, mpi.Max)
		if err != nil || spent > 0.05 {
			return spent / float64(turns), err
		}
	}
}
