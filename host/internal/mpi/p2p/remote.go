package p2p

import (
	"bytes"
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

func (o *Office) sendRemote(t *Transfer, synchronous bool) {
	node := o.net.Placement[t.Peer]
	record := &wire.Message{Context: t.Context, From: t.from, To: t.Peer, Source: t.Source, Tag: t.Tag, Size: t.Size, Number: t.Number}
	if synchronous || !o.charge(t) {
		t.ticket = o.sends.Issue(t)
		record.Ticket = t.ticket
		o.net.Send(node, record, nil)
		return
	}
	o.net.Send(node, record, t.Buffer.Packed())
	t.complete()
}

// refund returns a received copy's room to its sender, in batches if that is on another node.
func (o *Office) refund(sender job.Rank, size int) {
	if box := o.boxes[sender]; box != nil {
		box.buffered.Add(-int64(size))
	} else if o.owed[sender].Add(int64(size)) >= int64(allowance/4/o.net.Nodes) {
		o.net.Send(o.net.Placement[sender], &wire.Credit{Rank: sender, Bytes: int(o.owed[sender].Swap(0))}, nil)
	}
}

// accept asks another node for the data of m.
func (o *Office) accept(t, m *Transfer) {
	t.take(m)
	record := &wire.Accept{Send: m.ticket, Size: t.Received()}
	if record.Size > 0 {
		record.Receive = o.receives.Issue(t)
	}
	o.net.Send(o.net.Placement[m.from], record, nil)
	if record.Size == 0 {
		t.complete()
	}
}

// OnMessage matches or queues a message from another node.
func (o *Office) OnMessage(from job.NodeID, r *wire.Message, body []byte) error {
	eager := r.Ticket == 0
	if !o.net.IsOn(r.From, from) || !o.net.IsOn(r.To, o.net.Self) || r.Source < 0 || r.Tag < 0 || eager && r.Size != len(body) {
		return errStranger
	}
	m := &Transfer{Envelope: Envelope{r.Context, r.Source, r.Tag}, Size: r.Size, from: r.From, buffered: eager, ticket: r.Ticket, Number: r.Number}
	box := o.boxes[r.To]
	box.mu.Lock()
	receive := box.match(m.Envelope)
	if receive == nil {
		m.Buffer = datatype.Raw(bytes.Clone(body))
		box.keep(m)
	}
	box.mu.Unlock()
	if receive != nil {
		m.Buffer = datatype.Raw(body)
		o.ReceiveMatched(receive, m)
	}
	return nil
}

// OnAccept sends the data of a matched message, in a task of its own so that the sender need not be in MPI.
func (o *Office) OnAccept(from job.NodeID, r *wire.Accept) error {
	t, ok := o.sends.Redeem(r.Send)
	if !ok || r.Size > t.Size {
		return errTicket
	}
	if r.Size == 0 {
		t.Cancelled = r.Cancelled
		t.complete()
		return nil
	}
	o.net.Scheduler.Go(func(courier *sched.Task) {
		for offset := 0; offset < r.Size; offset += wire.MaxBody {
			o.net.WaitRoom(courier, from)
			o.net.Send(from, &wire.Data{Receive: r.Receive}, t.Buffer.Part(offset, min(wire.MaxBody, r.Size-offset)))
		}
		t.complete()
	})
	return nil
}

// OnData stores the next part of a message.
func (o *Office) OnData(from job.NodeID, r *wire.Data, body []byte) error {
	t, ok := o.receives.Find(r.Receive)
	if !ok || !o.net.IsOn(t.Peer, from) || t.moved+len(body) > t.Received() {
		return errTicket
	}
	t.Buffer.Unpack(body, t.moved)
	if t.moved += len(body); t.moved == t.Received() {
		o.receives.Redeem(r.Receive)
		t.complete()
	}
	return nil
}

// OnCredit takes back part of a rank's allowance.
func (o *Office) OnCredit(r *wire.Credit) error {
	if !o.net.IsOn(r.Rank, o.net.Self) {
		return errStranger
	}
	o.refund(r.Rank, r.Bytes)
	return nil
}
