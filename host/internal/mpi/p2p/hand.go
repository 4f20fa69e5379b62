package p2p

import (
	"runtime"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// hand is where a rank that blocks in its only receive takes a small message. All that the two sides exchange
// is in one cache line, so the message costs two transfers between cores, where the queue costs six.
type hand struct {
	state    atomic.Int32
	size     int32 // the room, and then what the message has
	envelope Envelope
	task     *sched.Task
	data     [32]byte

	receive *Transfer // for a message that does not fit the hand
	_       [56]byte
}

// The states of a hand. A sender that holds it has it for a few instructions.
const (
	closed int32 = iota
	open
	held
	full
)

// Hand gives data to a rank of this node that holds its hand out for it, and reports whether there is one.
func (o *Office) Hand(to job.Rank, e Envelope, data []byte) bool {
	box := o.boxes[to]
	if box == nil || len(data) > len(box.hand.data) {
		return false
	}
	h := &box.hand
	if !h.state.CompareAndSwap(open, held) {
		return false
	}
	if !h.envelope.matches(e) || len(data) > int(h.size) {
		h.state.Store(open)
		return false
	}
	task := h.task
	h.envelope, h.size = e, int32(copy(h.data[:], data))
	h.state.Store(full)
	task.Wake()
	return true
}

// take closes the hand and returns its receive, if that matches a message. The caller holds the mailbox's lock.
func (h *hand) take(e Envelope) *Transfer {
	for !h.state.CompareAndSwap(open, held) {
		if state := h.state.Load(); state == closed || state == full {
			return nil
		}
		runtime.Gosched()
	}
	if !h.envelope.matches(e) {
		h.state.Store(open)
		return nil
	}
	receive := h.receive
	h.state.Store(closed)
	return receive
}

// handWait is the wait of a receive whose hand is out.
type handWait hand

func (w *handWait) Ready() bool { return w.state.Load() == full || w.receive.Ready() }

func (w *handWait) Explain(wait *job.Wait) { w.receive.Explain(wait) }

// ReceiveAndWait is Receive, and returns when t is complete. t.Peer and t.Number may stay unset.
func (o *Office) ReceiveAndWait(at job.Rank, t *Transfer) {
	t.Receiving = true
	box := o.boxes[at]
	h := &box.hand
	box.mu.Lock()
	if box.receives.head != nil || box.messages.firstMessage(t.Envelope) != nil {
		box.mu.Unlock()
		o.Receive(at, t)
		t.Task.Wait(t)
		return
	}
	if h.receive != t {
		h.receive = t
	}
	h.envelope, h.task, h.size = t.Envelope, t.Task, int32(min(t.Buffer.Size(), len(h.data)))
	h.state.Store(open)
	box.mu.Unlock()
	if t.Task.Wait((*handWait)(h)); !t.Ready() {
		t.Envelope, t.Size = h.envelope, int(h.size)
		t.Buffer.Unpack(h.data[:t.Size], 0)
	}
}
