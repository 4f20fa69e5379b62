package p2p

import (
	"sync"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

const (
	// eagerLimit is the largest message that a standard send copies so as to return before it is received.
	eagerLimit = wire.MaxBody
	// allowance bounds the bytes of such copies that one sender has waiting. Past it, its sends wait.
	allowance = 8 << 20
	// overhead is what a waiting copy costs besides its data.
	overhead = 192
)

// Office holds the mailboxes of a node's ranks.
type Office struct {
	net      *wire.Network
	boxes    []*mailbox // by world rank; nil for the ranks of other nodes
	owed     []atomic.Int64
	sends    wire.Tickets[*Transfer]
	receives wire.Tickets[*Transfer]
}

type mailbox struct {
	hand hand

	mu       sync.Mutex
	receives queue
	messages queue
	prober   *Transfer
	_        [48]byte

	buffered atomic.Int64 // the part of this rank's allowance that is in use
	_        [56]byte
}

// NewOffice returns the office of one node.
func NewOffice(net *wire.Network) *Office {
	o := &Office{net: net, boxes: make([]*mailbox, len(net.Placement)), owed: make([]atomic.Int64, len(net.Placement))}
	for rank, node := range net.Placement {
		if node == net.Self {
			o.boxes[rank] = new(mailbox)
		}
	}
	return o
}

// Send starts t, which has its Task, Peer, Envelope, Number and Buffer set. A synchronous send completes only once matched.
func (o *Office) Send(from job.Rank, t *Transfer, synchronous bool) {
	t.from, t.Size = from, t.Buffer.Size()
	box := o.boxes[t.Peer]
	if box == nil {
		o.sendRemote(t, synchronous)
		return
	}
	box.mu.Lock()
	receive := box.match(t.Envelope)
	if receive == nil {
		if synchronous || !o.charge(t) {
			box.keep(t)
			box.mu.Unlock()
			return
		}
		t.copy = &Transfer{Envelope: t.Envelope, Size: t.Size, Number: t.Number, Buffer: datatype.Raw(t.Buffer.Snapshot()), from: from, buffered: true}
		box.keep(t.copy)
	}
	box.mu.Unlock()
	if receive != nil {
		fill(receive, t, receive.Task, from < t.Peer)
	}
	t.complete()
}

// charge takes room for a copy of t from its sender's allowance, and reports whether there was any.
func (o *Office) charge(t *Transfer) bool {
	used := &o.boxes[t.from].buffered
	if t.Size > eagerLimit || used.Load() > allowance {
		return false
	}
	used.Add(int64(t.Size + overhead))
	return true
}

// match removes and returns the receive that a message goes to, or nil. The caller holds the lock.
func (b *mailbox) match(e Envelope) *Transfer {
	if b.receives.head == nil {
		return b.hand.take(e)
	}
	receive := b.receives.firstReceive(e)
	if receive != nil {
		b.receives.remove(receive)
	}
	return receive
}

// keep queues a message that no receive has matched. The caller holds the lock.
func (b *mailbox) keep(m *Transfer) {
	b.messages.add(m)
	if p := b.prober; p != nil && p.matches(m.Envelope) {
		b.prober = nil
		p.complete()
	}
}

// fill stores a message. other is the task of the side that does not do so, if it is on this node and may help.
func fill(receive, m *Transfer, other *sched.Task, lowerRank bool) {
	receive.take(m)
	defer receive.complete()
	n := receive.Received()
	if n >= togetherFrom && other != nil {
		dst, dense := receive.Buffer.Bytes()
		if src, alsoDense := m.Buffer.Bytes(); dense && alsoDense {
			copyTogether(dst, src, other, lowerRank)
			return
		}
	}
	datatype.Copy(receive.Buffer, m.Buffer, n)
}

// Receive starts t, which has its Task, Peer, Envelope and Buffer set.
func (o *Office) Receive(at job.Rank, t *Transfer) {
	t.Receiving = true
	box := o.boxes[at]
	box.mu.Lock()
	m := box.messages.firstMessage(t.Envelope)
	if m == nil {
		box.receives.add(t)
		box.mu.Unlock()
		return
	}
	box.messages.remove(m)
	box.mu.Unlock()
	o.ReceiveMatched(t, m)
}

// ReceiveMatched starts the receive t of a message m that Probe has claimed.
func (o *Office) ReceiveMatched(t, m *Transfer) {
	t.Receiving = true
	switch {
	case m.buffered:
		fill(t, m, nil, false)
		o.refund(m.from, m.Size+overhead)
	case o.boxes[m.from] == nil:
		o.accept(t, m)
	default:
		fill(t, m, m.Task, m.Peer < m.from)
		m.complete()
	}
}

// Probe looks for a message that matches probe, and if there is one, copies its Envelope and Size there.
// With claim, it takes the message out of matching. With wait, it parks probe.Task until there is one.
func (o *Office) Probe(at job.Rank, probe *Transfer, claim, wait bool) *Transfer {
	probe.Receiving = true
	box := o.boxes[at]
	for {
		box.mu.Lock()
		m := box.messages.firstMessage(probe.Envelope)
		if m != nil {
			probe.take(m)
			if claim {
				box.messages.remove(m)
			}
		} else if wait {
			probe.Flag = sched.Flag{}
			box.prober = probe
		}
		box.mu.Unlock()
		if m != nil || !wait {
			return m
		}
		probe.Task.Wait(probe)
	}
}

// Buffered returns the bytes of a rank's messages that have been copied and wait to be received.
func (o *Office) Buffered(sender job.Rank) int { return int(o.boxes[sender].buffered.Load()) }
