package job

import (
	"fmt"
	"math"
)

// Limits are those of a job's limits that a node must know. Zero means no limit.
type Limits struct {
	Memory uint64 // bytes a rank
	Steps  uint64 // a rank
	Output uint64 // bytes for the whole job
	Write  uint64 // bytes that a rank may write to files
}

// Size is a number of bytes that prints as people say it.
type Size uint64

func (s Size) String() string {
	value, unit := float64(s), "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value < 1024 {
			break
		}
		value = value / 1024
		unit = larger
	}
	return fmt.Sprintf("%g %s", math.Round(value*10)/10, unit)
}
