//go:build !amd64

package sched

import "time"

func pause() {}

func readTicks() ticks { return ticks(time.Since(firstTime)) }
