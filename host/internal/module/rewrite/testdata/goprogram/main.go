// Goprogram uses goroutines, a growing stack, the collector and recover, and prints checksums.
package main

import "runtime"

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + n%7
}

func main() {
	results := make(chan int)
	for worker := range 4 {
		go func() {
			counts := map[int][]int{}
			for i := range 5000 {
				counts[i*i%97] = append(counts[i*i%97], i)
			}
			runtime.GC()
			results <- len(counts[worker]) + depth(20000)
		}()
	}
	println(<-results + <-results + <-results + <-results)
	defer func() { println(recover().(error).Error(), "done") }()
	var none []int
	println(none[depth(3)])
}
