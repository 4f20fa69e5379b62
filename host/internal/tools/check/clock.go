package check

import (
	"slices"

	"wrun/host/internal/job"
)

// clock holds, for each rank, the last of its timestamps that is known to have happened. Nil knows of none.
type clock []uint64

// timestamp is a stretch of a rank's life between two of its releases. Its time is 0 while it lies ahead,
// as the completion of an operation does when that starts.
type timestamp struct {
	rank job.Rank
	time uint64
}

func (m *timestamp) past() bool { return m.time != 0 }

func (c clock) knows(m *timestamp) bool { return c != nil && m.past() && m.time <= c[m.rank] }

func (c *clock) join(other clock) {
	if *c == nil {
		*c = slices.Clone(other)
		return
	}
	for i, time := range other {
		(*c)[i] = max((*c)[i], time)
	}
}

func (r *rank) tick() {
	r.clock[r.id]++
	r.now = &timestamp{r.id, r.clock[r.id]}
}

// release adds all that the rank has done so far to some clocks, from which other ranks will learn of it.
func (r *rank) release(into ...*clock) {
	for _, c := range into {
		c.join(r.clock)
	}
	r.tick()
}
