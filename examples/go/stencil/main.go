// Stencil spreads heat along a ring that is divided among the ranks. At each
// step a rank puts its two end cells into its neighbours' halos.
//
//	wrun -n 4 ./examples/go/stencil
package main

import (
	"errors"
	"fmt"

	"wrun/guest-sdk/go/mpi"
)

const (
	cells = 120
	steps = 200
)

func main() { mpi.Run(run) }

func run(world mpi.Comm) error {
	if cells%world.Size() != 0 {
		return fmt.Errorf("the number of ranks must divide %d", cells)
	}
	n := cells / world.Size()
	ring, err := world.Cart([]int{world.Size()}, []bool{true})
	if err != nil {
		return err
	}
	left, right, err := ring.Shift(0, 1)
	if err != nil {
		return err
	}

	// Cells 0 and n+1 are the halos.
	heat, next := make([]float64, n+2), make([]float64, n+2)
	if ring.Rank() == 0 {
		heat[1] = 1000
	}
	win, err := mpi.WinCreate(ring.Comm, heat, nil)
	if err != nil {
		return err
	}
	for range steps {
		err := errors.Join(
			win.Fence(),
			win.Put(heat[1:2], left, n+1),
			win.Put(heat[n:n+1], right, 0),
			win.Fence(),
		)
		if err != nil {
			return err
		}
		for i := 1; i <= n; i++ {
			next[i] = heat[i-1]/4 + heat[i]/2 + heat[i+1]/4
		}
		copy(heat, next)
	}

	whole := make([]float64, cells)
	if err := mpi.Gather(ring.Comm, heat[1:n+1], whole, 0); err != nil {
		return err
	}
	if ring.Rank() == 0 {
		fmt.Printf("after %d steps: %.6f at the source, %.6f and %.6f 31 cells to each side\n", steps, whole[0], whole[31], whole[cells-31])
	}
	return win.Free()
}
