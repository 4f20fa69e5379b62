package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/tools/memcheck"
)

// transfer is a send or a receive, as an operation.
type transfer struct {
	p2p.Transfer
	ending
	nowhere    bool             // to or from MPI_PROC_NULL
	unbuffered bool             // a standard send that the checker makes wait for its receive
	original   *datatype.Buffer // that Buffer is a copy of, if the rank is observed
	gaps       *memcheck.Gaps   // of that copy, if the rank is checked
}

// sendMode is how a send may complete. A ready send is a standard one.
type sendMode int

const (
	standard sendMode = iota
	synchronous
	buffered
)

func (r *Rank) checkRank(g *group.Group, rank int, role string) {
	if uint(rank) >= uint(g.Size()) {
		r.fail(abi.ErrRank, "the %s is %d, and the ranks go from 0 to %d", role, rank, g.Size()-1)
	}
}

func (r *Rank) checkTag(tag int) {
	if tag < 0 {
		r.fail(abi.ErrTag, "the tag is %d: it must be at least 0", tag)
	}
}

// prepareTransfer clears t, and gives it a checked buffer.
func (r *Rank) prepareTransfer(t *transfer, p memory.Ptr, count int, typeHandle handle) *transfer {
	*t = transfer{}
	r.setBuffer(&t.Buffer, p, count, typeHandle)
	return t
}

// transferOf returns a new transfer with a buffer that has been checked.
func transferOf(b datatype.Buffer) *transfer {
	t := new(transfer)
	t.Buffer = b
	return t
}

// address gives t its rank's task and its envelope.
func (r *Rank) address(t *transfer, c *comm, source, tag int) {
	t.Task = r.task
	t.Context = c.context
	t.Source = int32(source)
	t.Tag = int32(tag)
}

// copyOf returns one start of a persistent send or receive.
func (r *Rank) copyOf(model *transfer) *transfer {
	t := r.spare.transfers.get()
	*t = *model
	return t
}

// outgoing checks a send and adds it to t, which has only its buffer.
func (r *Rank) outgoing(t *transfer, c *comm, dest, tag int) *transfer {
	r.checkTag(tag)
	r.address(t, c, c.rank, tag)
	t.nowhere = dest == abi.ProcNull
	if !t.nowhere {
		r.checkRank(c.peers, dest, "destination")
		t.Peer = c.peers.At(dest)
	}
	return t
}

// incoming checks a receive or a probe and adds it to t, which has only its buffer.
func (r *Rank) incoming(t *transfer, c *comm, source, tag int) *transfer {
	if tag == abi.AnyTag {
		r.hook.matchingAny("MPI_ANY_TAG")
	} else {
		r.checkTag(tag)
	}
	r.address(t, c, source, tag)
	t.nowhere = source == abi.ProcNull
	t.Peer = -1
	if source == abi.AnySource {
		r.hook.matchingAny("MPI_ANY_SOURCE")
	} else if !t.nowhere {
		r.checkRank(c.peers, source, "source")
		t.Peer = c.peers.At(source)
	}
	return t
}

// startSend starts a send. One in buffered mode has been copied aside, unless the router will do that.
func (r *Rank) startSend(t *transfer, mode sendMode) {
	if t.nowhere {
		t.Raise(r.task)
		return
	}
	r.sent++
	t.Number = r.sent
	r.hook.sending(t, mode)
	r.publish()
	r.node.router.Send(r.id, &t.Transfer, mode == synchronous || t.unbuffered)
}

// copyAside makes a send independent of its buffer. It uses room, which may be nil, if that is large enough.
func (r *Rank) copyAside(t *transfer, room []byte) *transfer {
	r.hook.copyingAside(t)
	size := t.Buffer.Size()
	r.guest.Need(size)
	if cap(room) < size {
		room = make([]byte, size)
	}
	t.Buffer.Pack(room[:size], 0)
	t.Buffer = datatype.Raw(room[:size])
	return t
}

func (t *transfer) Explain(w *job.Wait) {
	t.Transfer.Explain(w)
	if t.unbuffered {
		w.Receiver = new(t.Peer)
	}
}

// send starts a send on c in any mode.
func (r *Rank) send(c *comm, t *transfer, mode sendMode) operation {
	if mode == buffered && !t.nowhere {
		pool := r.poolOf(c)
		pool.checkRoom(r, t.Buffer.Size())
		if !r.node.router.CopiesAtOnce(r.id, t.Buffer.Size()) {
			return &bufferedSend{copy: pool.send(r, *t)}
		}
	}
	r.startSend(t, mode)
	return t
}

func (r *Rank) startReceive(t *transfer) *transfer {
	if t.nowhere {
		t.Raise(r.task)
		return t
	}
	r.listen(t)
	r.node.router.Receive(r.id, &t.Transfer)
	return t
}

// listen comes before a receive, which orders its rank before the end of a synchronous send.
func (r *Rank) listen(t *transfer) {
	r.publish()
	r.hook.receiving(t)
}

func (t *transfer) finish(_ *Rank, s status) error {
	t.ended()
	switch {
	case t.nowhere:
		s.set(abi.ProcNull, abi.AnyTag, 0, false)
	case t.Cancelled || !t.Receiving:
		s.set(abi.AnySource, abi.AnyTag, 0, t.Cancelled)
	default:
		s.set(int(t.Source), int(t.Tag), t.Received(), false)
		if t.Size > t.Received() {
			return mpierr.New(abi.ErrTruncate, "rank %d sent %d bytes with tag %d, and the buffer holds %d (%d of %s)",
				t.Peer, t.Size, t.Tag, t.Buffer.Size(), t.Buffer.Count, t.Buffer.Type)
		}
	}
	return nil
}

func (t *transfer) cancel(r *Rank) {
	if !t.nowhere {
		r.node.router.Cancel(r.id, &t.Transfer)
	}
}
