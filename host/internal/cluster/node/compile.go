package node

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"wrun/host/internal/guest/engine"
	"wrun/host/internal/job"
)

// The time that compiling may take is compileTime, and as much again for each compileBytes of module.
// Ordinary code needs under a tenth of that.
var compileTime = 30 * time.Second

const (
	compileBytes = 4 << 20
	// compileReserve is the memory that must stay free.
	compileReserve = 64 << 20
)

// compile is engine.Compile, but gives up on a module that takes too much time or memory: wazero's cost grows
// with the square of a function's size, in more ways than a limit on the module could foresee.
// wazero cannot be interrupted, so it is then left to run on.
func compile(module []byte, opt engine.Options) (*engine.Module, error) {
	type compiled struct {
		module *engine.Module
		err    error
	}
	done := make(chan compiled, 1)
	go func() {
		m, err := engine.Compile(module, opt)
		done <- compiled{m, err}
	}()
	limit := compileTime * time.Duration(1+len(module)/compileBytes)
	if opt.Check {
		limit *= 4 // the checks make the code that much larger
	}
	started, spent := time.Now(), processorTime()
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	var first int64
	for {
		select {
		case c := <-done:
			return c.module, c.err
		case <-tick.C:
		}
		// The clock alone would blame a busy machine, and processor time alone the process's other work.
		if min(time.Since(started), processorTime()-spent) > limit {
			return nil, &job.Refusal{Err: fmt.Errorf("the module takes more than %v to compile: split its largest function", limit)}
		}
		now := readGauge()
		if first == 0 {
			first = now.Own
		}
		// A table that doubles needs a good part of what has been taken so far.
		if taken := now.Own - first; taken > compileReserve/2 && now.Free < compileReserve+taken/2 {
			return nil, fmt.Errorf("compiling the module needs more than the %s of memory that is free", job.Size(max(now.Free+taken, 0)))
		}
	}
}

func processorTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
