package p2p

import (
	"errors"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

var (
	errStranger = errors.New("a message between ranks that are not on these nodes")
	errTicket   = errors.New("an answer that fits no message")
)

// sendRemote sends an eager message whole. Of any other, only the envelope goes until a receive accepts it.
func (r *Router) sendRemote(t *Transfer, eager bool) {
	node := r.net.Placement[t.Peer]
	record := &wire.Message{Context: t.Context, From: t.from, To: t.Peer, Source: t.Source, Tag: t.Tag, Size: t.Size, Number: t.Number}
	if !eager {
		t.ticket = r.sends.Issue(t)
		record.Ticket = t.ticket
		r.net.Send(node, record, nil)
		return
	}
	r.matchers[t.from].buffered.Add(int64(t.Size + overhead))
	r.net.Send(node, record, t.Buffer.Packed())
	t.complete()
}

// refund returns the room of a copy of size bytes to its sender, in batches if that is on another node.
func (r *Router) refund(sender job.Rank, size int) {
	bytes := int64(size + overhead)
	if m := r.matchers[sender]; m != nil {
		m.buffered.Add(-bytes)
		return
	}
	owed := r.owed[sender].Add(bytes)
	if owed >= int64(allowance/4/r.net.Nodes) {
		credit := &wire.Credit{Rank: sender, Bytes: int(r.owed[sender].Swap(0))}
		r.net.Send(r.net.Placement[sender], credit, nil)
	}
}

// accept has the receive t ask another node for the data of a message.
func (r *Router) accept(t *Transfer, h header, send wire.Ticket) {
	t.take(h)
	record := &wire.Accept{Send: send, Size: t.Received()}
	if record.Size > 0 {
		record.Receive = r.receives.Issue(t)
	}
	r.net.Send(r.net.Placement[h.from], record, nil)
	if record.Size == 0 {
		t.complete()
	}
}

// OnMessage matches or queues a message from another node.
func (r *Router) OnMessage(from job.NodeID, record *wire.Message, body []byte) error {
	eager := record.Ticket == 0
	if !r.net.IsOn(record.From, from) || !r.net.IsOn(record.To, r.net.Self) ||
		record.Source < 0 || record.Tag < 0 || eager && record.Size != len(body) {
		return errStranger
	}
	h := header{Envelope{record.Context, record.Source, record.Tag}, record.From, record.Size, record.Number}
	m := r.matchers[record.To]
	m.lock()
	receive := m.takeReceive(h.Envelope)
	switch {
	case receive == nil && eager:
		m.keep(m.copyOf(h, new(datatype.Raw(body))))
	case receive == nil:
		message := &Transfer{ticket: record.Ticket}
		message.describe(h)
		m.keep(message)
	}
	m.mu.Unlock()
	switch {
	case receive == nil:
	case eager:
		receive.store(h, body)
		r.refund(h.from, h.size)
	default:
		r.accept(receive, h, record.Ticket)
	}
	return nil
}

// OnAccept sends the data of a matched message, in a task of its own so that the sender need not be in MPI.
func (r *Router) OnAccept(from job.NodeID, record *wire.Accept) error {
	t, ok := r.sends.Redeem(record.Send)
	if !ok || record.Size > t.Size {
		return errTicket
	}
	if record.Size == 0 {
		t.Cancelled = record.Cancelled
		t.complete()
		return nil
	}
	size := record.Size
	data := &wire.Data{Receive: record.Receive}
	r.net.Scheduler.Go(func(helper *sched.Task) {
		for offset := 0; offset < size; offset += wire.MaxBody {
			r.net.WaitRoom(helper, from)
			r.net.Send(from, data, t.Buffer.Part(offset, min(wire.MaxBody, size-offset)))
		}
		t.complete()
	})
	return nil
}

// OnData stores the next part of a message.
func (r *Router) OnData(from job.NodeID, record *wire.Data, body []byte) error {
	t, ok := r.receives.Find(record.Receive)
	if !ok || !r.net.IsOn(t.Peer, from) || t.moved+len(body) > t.Received() {
		return errTicket
	}
	t.Buffer.Unpack(body, t.moved)
	t.moved += len(body)
	if t.moved == t.Received() {
		r.receives.Redeem(record.Receive)
		t.complete()
	}
	return nil
}

// OnCredit takes back part of a rank's allowance.
func (r *Router) OnCredit(record *wire.Credit) error {
	if !r.net.IsOn(record.Rank, r.net.Self) {
		return errStranger
	}
	r.matchers[record.Rank].buffered.Add(-int64(record.Bytes))
	return nil
}
