package coll

import (
	"encoding/binary"
	"slices"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

const (
	// maxAhead bounds what a communicator sends a node before it waits to hear that the node has got that far.
	// In a loop of broadcasts nothing else would hold the root back.
	maxAhead = 4 << 20
	// pieceOverhead is what a waiting parcel counts as besides its data.
	pieceOverhead = 1 << 10
)

type inboxKey struct {
	context wire.Context
	round   uint64
	from    job.NodeID
	receipt bool
}

// inbox holds what one node has sent for one round. The table's lock guards it.
type inbox struct {
	parcels []parcel
	partial []byte
	reader  *reader
}

// parcel is the data of one send, put together from its pieces.
type parcel struct {
	data      []byte
	signature uint32
	confirm   bool
}

// reader is a wait for the next parcel.
type reader struct {
	sched.Flag
	task *sched.Task
	*waiter
}

func (h *Table) inbox(key inboxKey) *inbox {
	box := h.inboxes[key]
	if box == nil {
		box = new(inbox)
		h.inboxes[key] = box
	}
	return box
}

// OnPiece keeps a piece from another node until its round asks for it.
func (h *Table) OnPiece(from job.NodeID, p *wire.Piece, body []byte) {
	const trusted = 256 << 20 // how much room a piece's word alone reserves
	h.mu.Lock()
	defer h.mu.Unlock()
	box := h.inbox(inboxKey{p.Context, p.Round, from, p.Receipt})
	if box.partial == nil {
		box.partial = make([]byte, 0, len(body)+min(p.Left, trusted))
	}
	box.partial = append(box.partial, body...)
	if p.Left > 0 {
		return
	}
	box.parcels = append(box.parcels, parcel{box.partial, p.Signature, p.Confirm})
	box.partial = nil
	if r := box.reader; r != nil {
		box.reader = nil
		r.Raise(r.task)
	}
}

func (x *execution) piece() *wire.Piece {
	return &wire.Piece{Context: x.comm.context, Round: x.last.number, Signature: x.last.signature}
}

func (x *execution) send(place int, data []byte) {
	net := x.comm.table.net
	to := x.comm.nodes[place]
	p := x.piece()
	if to.ahead.Add(int64(len(data)+pieceOverhead)) > maxAhead {
		to.ahead.Store(0)
		p.Confirm = true
		x.receipts = append(x.receipts, place)
	}
	for more := true; more; more = p.Left > 0 {
		body := data[:min(len(data), wire.MaxBody)]
		data = data[len(body):]
		p.Left = len(data)
		net.WaitRoom(x.task, to.id)
		net.Send(to.id, p, body)
	}
}

func (x *execution) receive(place int) []byte {
	from := x.comm.nodes[place]
	got := x.take(from.id, false)
	if got.confirm {
		receipt := x.piece()
		receipt.Receipt = true
		x.comm.table.net.Send(from.id, receipt, nil)
	}
	if got.signature != x.last.signature {
		x.fail(mpierr.New(abi.ErrOther, "the ranks are in different collectives: rank %d called %s, and rank %d did not",
			x.worldRank(x.last.slot), x.calls[x.last.slot], x.comm.group.At(from.ranks[0])))
	}
	return got.data
}

func (x *execution) awaitReceipts() {
	for _, place := range x.receipts {
		x.take(x.comm.nodes[place].id, true)
	}
}

func (x *execution) take(from job.NodeID, receipt bool) parcel {
	h := x.comm.table
	key := inboxKey{x.comm.context, x.last.number, from, receipt}
	h.mu.Lock()
	box := h.inbox(key)
	if len(box.parcels) == 0 {
		r := &reader{task: x.task, waiter: x.last}
		box.reader = r
		h.mu.Unlock()
		x.task.Wait(r)
		h.mu.Lock()
	}
	defer h.mu.Unlock()
	got := box.parcels[0]
	box.parcels = slices.Delete(box.parcels, 0, 1)
	if len(box.parcels) == 0 && box.partial == nil {
		delete(h.inboxes, key)
	}
	return got
}

func appendLength(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// split cuts data into the parts that follow their lengths.
func (x *execution) split(data []byte) [][]byte {
	var parts [][]byte
	for len(data) > 0 {
		size, n := binary.Uvarint(data)
		if !x.expect(n > 0 && size <= uint64(len(data)-n)) {
			break
		}
		parts = append(parts, data[n:][:size:size])
		data = data[n+int(size):]
	}
	return parts
}

// expect fails the round unless another node's data has the shape that this one's arguments call for.
func (x *execution) expect(fits bool) bool {
	if !fits {
		x.fail(mpierr.New(abi.ErrOther, "the ranks on another node gave %s arguments that do not match", x.calls[x.last.slot].Name))
	}
	return x.err == nil
}
