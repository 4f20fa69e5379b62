// Package p2p matches and moves point-to-point messages, between the ranks of a node and between nodes.
//
// A small message is copied when it is sent. Any other is copied by whichever side comes second,
// so neither needs the other to be in an MPI call.
package p2p

import (
	"fmt"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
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

// header is all of a message but its data.
type header struct {
	Envelope
	from   job.Rank
	size   int
	number uint64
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
	// Moment is for a seeded run: when the transfer started or the message arrived, and then when it is complete.
	Moment simulate.Moment

	prev, next *Transfer
	entry      *entry
	queued     bool

	from     job.Rank
	isCopy   bool        // of a message whose send has completed; it counts against the sender's allowance
	ticket   wire.Ticket // of a send whose data is still on its own node
	recalled bool        // a Cancel has gone to another node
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

// header is that of a send or a waiting message.
func (t *Transfer) header() header { return header{t.Envelope, t.from, t.Size, t.Number} }

// describe makes t a waiting message.
func (t *Transfer) describe(h header) {
	t.take(h)
	t.from = h.from
}

// take notes which message the receive t has matched.
func (t *Transfer) take(h header) {
	t.Envelope = h.Envelope
	t.Peer = h.from
	t.Size = h.size
	t.Number = h.number
}

// store completes the receive t with a message whose data is at hand.
func (t *Transfer) store(h header, data []byte) {
	t.take(h)
	t.Buffer.Unpack(data[:t.Received()], 0)
	t.complete()
}

// differences says why a message does not match the receive t.
func (t *Transfer) differences(message *Transfer) (all []string) {
	if message.Context != t.Context {
		all = append(all, "on another communicator")
	} else if t.Source != abi.AnySource && t.Source != message.Source {
		all = append(all, "that is another source")
	}
	if t.Tag != abi.AnyTag && t.Tag != message.Tag {
		all = append(all, fmt.Sprintf("with tag %d", message.Tag))
	}
	return all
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
