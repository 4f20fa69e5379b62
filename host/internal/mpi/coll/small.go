package coll

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/reduce"
)

// maxSmall is the most bytes of an allreduce that go through the round itself. The last rank then touches
// no other rank's arguments or memory, each of which would be another transfer between cores.
const maxSmall = 16

// IsSmall reports whether an allreduce of so many bytes is such a one.
func (m *Member) IsSmall(size int) bool {
	return size > 0 && size <= maxSmall && len(m.team.nodes) == 1 && !m.team.inter()
}

// AllreduceSmall is Prepare and Run for a small allreduce, and sets only as much of the call as a report needs.
func (m *Member) AllreduceSmall(label Label, combine reduce.Func, data, result []byte) error {
	c := &m.call
	c.Kind, c.Label, c.Root, c.err = Allreduce, label, NoRoot, nil
	c.Send.Count, c.Send.Type = len(data), datatype.Predefined(abi.TypeByte)
	copy(m.team.blocking.smallData(m.slot, len(data)), data)
	if m.meetSmall(c.signature(false), combine, len(data)); c.err == nil {
		copy(result, m.team.blocking.small[:])
	}
	return c.err
}

func (m *Member) runSmall(signature uint32) error {
	c, r, size := &m.call, &m.team.blocking, m.call.Send.Size()
	c.Send.Pack(r.smallData(m.slot, size), 0)
	if m.meetSmall(signature, c.Combine, size); c.err == nil {
		c.Recv.Unpack(r.small[:size], 0)
	}
	return c.err
}

func (m *Member) meetSmall(signature uint32, combine reduce.Func, size int) {
	r := &m.team.blocking
	switch last, agree := r.arrive(signature); {
	case !last:
		m.task.Wait(&m.waiting)
	case agree:
		r.foldSmall(combine, size)
		r.end(m.waiting.before)
	default:
		r.perform(m.task, &m.waiting, signature)
	}
	m.waiting.before++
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
