package coll

import (
	"encoding/binary"

	"wrun/host/internal/mpi/datatype"
)

// In a gather, a scatter or an all-to-all among few ranks, each stages the blocks that it gives, and then takes those
// that are for it. A rank's stage starts with where each of its blocks ends, in 2 bytes.
// If all of that is tiny, it travels with the round's state. Otherwise the tiny stage starts with inWideStage.

const inWideStage = 1<<16 - 1

// maxExchanging bounds the ranks of a staged exchange, since each reads every other's stage.
const maxExchanging = 16

func (k Kind) isExchange() bool {
	return k == Gather || k == Scatter || k == Allgather || k == Alltoall
}

// isPersonal reports whether a rank gives each peer a block of its own.
func (k Kind) isPersonal() bool { return k == Scatter || k == Alltoall }

// runStagedExchange leaves the work to the last rank after all, if any rank's data is too large to stage.
// A rank that takes nothing from the others may go once it has staged its blocks.
func (m *Member) runStagedExchange(w *blockingWait) error {
	r, c := w.round, &m.call
	var marks roundState
	if c.Kind != Scatter || c.Root == m.slot {
		marks = m.stageBlocks(r, c)
	}
	onlyGives := c.Kind == Gather && c.Root != m.slot || c.Kind == Scatter && c.Root == m.slot
	leaves := onlyGives && marks == 0 && !m.comm.table.synchronous
	if leaves {
		c = m.keepCall()
	}
	if leaves && c.Kind == Gather {
		c.Send = Blocks{Buffer: datatype.Raw(r.stagedBlock(m.slot, 0, 1))}
	}
	state := m.arrive(c, marks)
	switch {
	case !m.isLast(state) && leaves && c.Kind == Scatter:
		return m.takeBlock(r, c, m.slot)
	case !m.isLast(state) && leaves:
		return nil
	case !m.isLast(state):
		m.task.Wait(w)
		m.ended = m.begun
	case state&allMarks == 0 && state.agreesWith(w.signature):
		if r.stagedBytes.Load() != 0 { // a store would have to win the line back from the ranks that wait
			r.stagedBytes.Store(0)
		}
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
	sizeOf := func(i int) int {
		if i == m.slot && c.Kind.isPersonal() {
			return 0
		}
		block := from.At(i)
		return block.Size()
	}
	size := 2 * blocks
	for i := range blocks {
		size += sizeOf(i)
	}
	if size > maxStaged {
		return oneMark
	}
	if size > tinyBytes {
		binary.LittleEndian.PutUint16(r.stage(m.slot, tinyBytes), inWideStage)
	}
	stage, end := m.ownStage(r, size), 2*blocks
	for i := range blocks {
		if size := sizeOf(i); size > 0 {
			block := from.At(i)
			block.Pack(stage[end:][:size], 0)
			end += size
		}
		binary.LittleEndian.PutUint16(stage[2*i:], uint16(end))
	}
	return 0
}

// stagedBlock returns one of the blocks that a source has staged. Signatures can collide, so its stage may hold anything.
func (r *round) stagedBlock(source, i, blocks int) []byte {
	stage := r.stage(source, tinyBytes)
	if 2*blocks > tinyBytes || binary.LittleEndian.Uint16(stage) == inWideStage {
		stage = r.stage(source, maxStaged)
	}
	start := 2 * blocks
	if i > 0 {
		start = int(binary.LittleEndian.Uint16(stage[2*i-2:]))
	}
	end := min(int(binary.LittleEndian.Uint16(stage[2*i:])), len(stage))
	return stage[min(start, end):end]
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
		data = datatype.Raw(r.stagedBlock(source, mine, blocks))
	}
	room := c.Recv.At(source)
	if data.Size() > room.Size() {
		return truncated(m.comm.group.At(source), data.Size(), room.Size())
	}
	datatype.Copy(&room, &data, data.Size())
	return nil
}
