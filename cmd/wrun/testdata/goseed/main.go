// Command goseed prints what Go's runtime makes of random numbers, timers and garbage.
package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

func main() {
	var all sync.WaitGroup
	for key := range map[int]bool{1: true, 2: true, 3: true, 4: true} {
		all.Add(1)
		go func() {
			defer all.Done()
			time.Sleep(rand.N(time.Second))
			garbage := make([]*int, 1<<19)
			fmt.Println(key, len(garbage), time.Now())
		}()
	}
	all.Wait()
}
