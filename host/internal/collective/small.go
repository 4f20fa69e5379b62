package collective

import "wrun/host/internal/reduce"

// maxSmall is the most bytes of an allreduce that go through the round itself. The last rank then touches
// no other rank's arguments or memory, each of which would be another transfer between cores.
const maxSmall = 16

func (c *Call) isSmall(t *team) bool {
	if c.Kind != Allreduce {
		return false
	}
	size := c.Send.Count * c.Send.Type.Size()
	return size > 0 && size <= maxSmall && len(t.nodes) == 1 && !t.inter()
}

// smallData returns where the rank in a slot leaves its data.
func (r *round) smallData(slot, size int) []byte {
	if r.rest != nil {
		return r.rest[slot*maxSmall:][:size]
	}
	return r.small[(1+slot)*maxSmall:][:size]
}

// foldSmall leaves the result at the start of small, where it stays until every rank has come to the next round.
func (r *round) foldSmall(combine reduce.Func, size int) {
	total := r.small[:size]
	copy(total, r.smallData(len(r.calls)-1, size))
	for slot := len(r.calls) - 2; slot >= 0; slot-- {
		combine(total, r.smallData(slot, size))
	}
}
