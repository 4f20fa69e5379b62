package coll

import (
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
)

// localMove is the part of a move that stays within the node: a block for each pair of a destination and a source.
type localMove struct {
	calls                  []*Call
	from, to               span
	sources, dests         []int
	firstSource, firstDest int // their slots
}

// find sets the room and the data of a pair. It reports false if the data is already in place.
func (m *localMove) find(dest, source int, room, data *datatype.Buffer) bool {
	giver, taker := m.calls[m.firstSource+source], m.calls[m.firstDest+dest]
	if giver == taker && giver.InPlace {
		return false
	}
	taker.Recv.find(m.sources[source]-m.from.lo, room)
	giver.Send.find(m.dests[dest]-m.to.lo, data)
	return true
}

func (m *localMove) meanBlock() int {
	peers, bytes := m.from.hi-m.from.lo, 0
	for _, c := range m.calls[m.firstDest:][:len(m.dests)] {
		bytes += c.Recv.size(peers)
	}
	return bytes / (peers * len(m.dests))
}

// run copies small blocks as it checks them, and shares large ones out among the ranks that wait.
func (m *localMove) run(x *execution) {
	mean := m.meanBlock()
	total := mean * len(m.dests) * len(m.sources)
	isShared := mean >= maxStaged && total >= sched.SharedFrom
	var room, data datatype.Buffer
	for dest := range m.dests {
		for source, rank := range m.sources {
			isDue := m.find(dest, source, &room, &data)
			if !isDue || !x.checkRoom(m.firstDest+dest, rank, &room, &data) || isShared {
				continue
			}
			datatype.Copy(&room, &data, data.Size())
			x.task.Worked(data.Size())
		}
	}
	if isShared {
		shared := *m // so that only a large move allocates
		x.inPieces(total, 1, func(lo, hi int) { shared.copyRange(mean, lo, hi) })
	}
}

// copyRange takes the blocks to lie in a row, by destination, each stretched to the mean size.
// A rank that helps so tends to fill its own buffer.
func (m *localMove) copyRange(mean, lo, hi int) {
	var room, data datatype.Buffer
	for pair := lo / mean; pair*mean < hi; pair++ {
		isDue := m.find(pair/len(m.sources), pair%len(m.sources), &room, &data)
		if !isDue || data.Size() > room.Size() {
			continue
		}
		datatype.CopyPart(&room, &data, stretch(lo-pair*mean, mean, data.Size()), stretch(hi-pair*mean, mean, data.Size()))
	}
}

// stretch maps a place in a range of mean bytes to one of size bytes. A place outside goes to the nearer end.
func stretch(at, mean, size int) int {
	return int(uint64(min(max(at, 0), mean)) * uint64(size) / uint64(mean))
}
