// An access inside Go's runtime or library belongs to the user's call.
package main

import (
	"errors"
	"sort"

	"wrun/guest-sdk/go/mpi"
)

var sink float64

func main() { mpi.Run(run) }

func run(world mpi.Comm) error {
	cells, given := make([]float64, 10*world.Size()), make([]float64, world.Size())
	win, err := mpi.WinCreate(world, cells, nil)
	if err != nil {
		return err
	}
	err = win.Fence()
	if world.Rank() == 0 {
		err = errors.Join(err,
			win.Put(given, 2, 0),  // race:store "bytes 8-15"
			win.Put(given, 2, 4),  // race:load
			win.Put(given, 2, 8),  // race:copy
			win.Put(given, 2, 20), // race:sort
		)
	} else if world.Rank() == 2 {
		cells[1] = 4              // race:store
		sink = cells[5]           // race:load
		copy(cells[8:], given)    // race:copy
		sort.Float64s(cells[20:]) // race:sort
	}
	return errors.Join(err, win.Fence(), win.Free())
}
