package coll

import (
	"encoding/binary"

	"wrun/host/internal/mpi/datatype"
)

// In a gather, a scatter or an all-to-all among few ranks, each stages the blocks that it gives, and then takes those
// that are for it. A rank's stage starts with where each of its blocks ends, in 2 bytes.

// maxExchanging bounds the ranks of a staged exchange, since each reads every other's stage.
const maxExchanging = 16

func (k Kind) isExchange() bool {
	return k == Gather || k == Scatter || k == Allgather || k == Alltoall
}

// isPersonal reports whether a rank gives each peer a block of its own.
func (k Kind) isPersonal() bool { return k == Scatter || k == Alltoall }

// runStagedExchange leaves the work to the last rank after all, if any rank's data is too large to stage.
func (m *Member) runStagedExchange(w *blockingWait) error {
	r, c := w.round, &m.call
	var marks roundState
	if c.Kind != Scatter || c.Root == m.slot {
		marks = m.stageBlocks(r, c)
	}
	state := m.arrive(c, marks)
	switch {
	case !m.isLast(state):
		m.task.Wait(w)
		m.ended = m.begun
	case state&allMarks == 0 && state.agreesWith(w.signature):
		r.stagedBytes.Store(0)
		m.end()
	default:
		r.stagedBytes.Store(notStaged)
		r.work(m.task, &w.waiter)
		m.end()
	}
	if c.err != nil || r.stagedBytes.Load() == notStaged || c.Kind == Gather && c.Root != m.slot {
		return c.err
	}
	if c.Kind == Scatter {
		return m.takeBlock(r, c, c.Root)
	}
	for source := range r.calls {
		if err := m.takeBlock(r, c, source); err != nil {
			c.err = err
		}
	}
	return c.err
}

// stageBlocks returns oneMark if they do not fit. A rank's block for itself is not staged.
func (m *Member) stageBlocks(r *round, c *Call) roundState {
	from, blocks := &c.Send, 1
	if c.Kind.isPersonal() {
		blocks = len(r.calls)
	}
	if c.Kind == Alltoall && c.InPlace {
		from = &c.Recv
	}
	stage, end := m.ownStage(r, maxStaged), 2*blocks
	for i := range blocks {
		if block := from.At(i); i != m.slot || !c.Kind.isPersonal() {
			if block.Size() > maxStaged-end {
				return oneMark
			}
			block.Pack(stage[end:][:block.Size()], 0)
			end += block.Size()
		}
		binary.LittleEndian.PutUint16(stage[2*i:], uint16(end))
	}
	return 0
}

// takeBlock stores the block that a source has for this rank.
func (m *Member) takeBlock(r *round, c *Call, source int) error {
	mine, blocks := 0, 1
	if c.Kind.isPersonal() {
		mine = m.slot
		blocks = len(r.calls)
	}
	var data datatype.Buffer
	switch {
	case source == m.slot && c.InPlace:
		return nil
	case source == m.slot:
		data = c.Send.At(mine)
	default:
		stage, start := r.stage(source, maxStaged), 2*blocks
		if mine > 0 {
			start = int(binary.LittleEndian.Uint16(stage[2*mine-2:]))
		}
		// Signatures can collide, so the stage may hold anything.
		end := min(int(binary.LittleEndian.Uint16(stage[2*mine:])), maxStaged)
		data = datatype.Raw(stage[min(start, end):end])
	}
	room := c.Recv.At(source)
	if data.Size() > room.Size() {
		return truncated(m.comm.group.At(source), data.Size(), room.Size())
	}
	datatype.Copy(&room, &data, data.Size())
	return nil
}
