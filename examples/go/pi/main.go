// Pi integrates 4/(1+x²) from 0 to 1, with the strips dealt out among the ranks.
//
//	wrun -n 4 ./examples/go/pi
package main

import (
	"fmt"

	"wrun/guest-sdk/go/mpi"
)

const strips = 1_000_000

func main() {
	mpi.Run(func(world mpi.Comm) error {
		area, ranks := 0.0, world.Size()
		for i := world.Rank(); i < strips; i += ranks {
			x := (float64(i) + 0.5) / strips
			area += 4 / (1 + x*x) / strips
		}
		pi, err := mpi.AllreduceValue(world, area, mpi.Sum)
		if err == nil && world.Rank() == 0 {
			fmt.Printf("pi is about %.10f\n", pi)
		}
		return err
	})
}
