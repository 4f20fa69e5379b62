// Rank 1 polls for a message that rank 0 sends after ten seconds.
package main

import (
	"fmt"
	"time"

	"wrun/guest-sdk/go/mpi"
)

func main() {
	mpi.Run(func(world mpi.Comm) error {
		data := []int32{1}
		if world.Rank() == 0 {
			time.Sleep(10 * time.Second)
			return mpi.Send(world, data, 1, 0)
		}
		request, err := mpi.Irecv(world, data, 0, 0)
		for isDone := false; err == nil && !isDone; {
			isDone, _, err = request.Test()
		}
		fmt.Printf("%.2f\n", mpi.Wtime())
		return err
	})
}
