// Ticket has every rank draw tickets from one counter on rank 0, which takes no
// part in handing them out.
//
//	wrun -n 4 ./examples/go/ticket
package main

import (
	"fmt"
	"slices"

	"wrun/guest-sdk/go/mpi"
)

const (
	owner = 0
	draws = 100
)

func main() { mpi.Run(run) }

func run(world mpi.Comm) error {
	counter, err := mpi.WinAllocate[int64](world, 1, nil)
	if err != nil {
		return err
	}
	counter.Local[0] = 0
	if err := world.Barrier(); err != nil {
		return err
	}

	mine := make([]int64, draws)
	for i := range mine {
		err := counter.WithLock(mpi.Shared, owner, func() error {
			return counter.FetchAndOp(1, &mine[i], owner, 0, mpi.Sum)
		})
		if err != nil {
			return err
		}
	}

	all := make([]int64, draws*world.Size())
	if err := mpi.Gather(world, mine, all, owner); err != nil {
		return err
	}
	if world.Rank() == owner {
		slices.Sort(all)
		fmt.Printf("%d ranks drew %d different tickets, from %d to %d\n",
			world.Size(), len(slices.Compact(slices.Clone(all))), all[0], all[len(all)-1])
	}
	return counter.Free()
}
