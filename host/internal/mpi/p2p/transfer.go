// Package p2p matches and moves point-to-point messages, between the ranks of a node and between nodes.
//
// Whoever comes second, sender or receiver, copies the data, so neither needs the other to be in an MPI call.
package p2p

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Envelope is what a receive matches. In a receive, Source and Tag may be wildcards.
type Envelope struct {
	Context     wire.Context
	Source, Tag int32
}

func (pattern Envelope) matches(e Envelope) bool {
	return pattern.Context == e.Context &&
		(pattern.Source == e.Source || pattern.Source == abi.AnySource) &&
		(pattern.Tag == e.Tag || pattern.Tag == abi.AnyTag)
}

// Transfer is a send, a receive, or a message that waits at its receiver. As a sched.Condition it is ready
// when complete; until then it belongs to this package.
type Transfer struct {
	sched.Flag
	Cancelled bool
	Receiving bool
	Peer      job.Rank // the other side; in a receive from any source, -1 until it is matched
	Envelope           // of a complete receive: the message's own
	Size      int      // of the message: more than the buffer's means truncation
	Number    uint64   // counts its sender's messages, from 1
	Task      *sched.Task
	Buffer    datatype.Buffer

	prev, next *Transfer
	entry      *entry
	queued     bool

	from     job.Rank
	buffered bool        // a copy, charged to the sender's allowance
	ticket   wire.Ticket // of a send whose data is still on its own node
	recalled bool        // a Cancel has gone to another node
	copy     *Transfer   // of a send that completed by leaving one on this node
	moved    int         // bytes that have come from another node
}

func (t *Transfer) complete() { t.Raise(t.Task) }

// Received returns the number of bytes that a complete receive stored. Of a message that is too long it stores none.
func (t *Transfer) Received() int {
	if t.Size > t.Buffer.Size() {
		return 0
	}
	return t.Size
}

// take makes the receive t describe the message m.
func (t *Transfer) take(m *Transfer) {
	t.Envelope, t.Size, t.Number, t.Peer = m.Envelope, m.Size, m.Number, m.from
}

// Explain says what an incomplete transfer waits for.
func (t *Transfer) Explain(w *job.Wait) {
	w.Call = "any tag"
	if t.Tag != abi.AnyTag {
		w.Call = fmt.Sprintf("tag %d", t.Tag)
	}
	switch {
	case !t.Receiving:
		w.For = fmt.Sprintf("waits for rank %d to receive", t.Peer)
	case t.Peer < 0:
		w.For = "waits for any rank to send"
	default:
		w.For = fmt.Sprintf("waits for rank %d to send", t.Peer)
	}
}
