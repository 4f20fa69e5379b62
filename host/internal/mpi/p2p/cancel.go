package p2p

import (
	"cmp"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Cancel completes t as cancelled, unless it has been matched. It belongs to the rank at.
// A send that has completed by leaving a copy can still be cancelled, and is not ready until that is settled.
func (r *Router) Cancel(at job.Rank, t *Transfer) {
	if r.timing != nil && !t.Receiving {
		r.awaitArrival(t)
	}
	var cancelled bool
	switch {
	case t.Receiving:
		cancelled = r.matchers[at].withdrawReceive(t)
	case r.matchers[t.Peer] != nil:
		cancelled = r.matchers[t.Peer].withdrawMessage(t.from, t.Number) != nil
	default:
		r.cancelRemote(t)
	}
	if cancelled {
		t.Cancelled = true
		t.complete()
	}
}

func (m *matcher) withdrawReceive(t *Transfer) (wasPosted bool) {
	m.lock()
	defer m.mu.Unlock()
	if !t.queued {
		return false
	}
	m.posted.remove(t)
	return true
}

// withdrawMessage removes and returns a sender's message with a number, or nil if it has been matched.
func (m *matcher) withdrawMessage(from job.Rank, number uint64) *Transfer {
	m.lock()
	defer m.mu.Unlock()
	message := m.unexpected.tail
	for message != nil && (message.from != from || message.Number != number) {
		message = message.prev
	}
	if message == nil {
		return nil
	}
	m.unexpected.remove(message)
	if message.isCopy {
		m.router.refund(from, message.Size)
	}
	return message
}

func (r *Router) cancelRemote(t *Transfer) {
	if t.recalled || t.Number == 0 {
		return
	}
	t.recalled = true
	record := &wire.Cancel{From: t.from, To: t.Peer, Number: t.Number}
	if t.ticket == 0 { // it was complete, and now waits for the answer
		t.Flag = sched.Flag{}
		record.Send = r.sends.Issue(t)
	}
	r.net.Send(r.net.Placement[t.Peer], record, nil)
}

// OnCancel withdraws a message, if it still waits.
func (r *Router) OnCancel(from job.NodeID, record *wire.Cancel) error {
	if !r.net.IsOn(record.From, from) || !r.net.IsOn(record.To, r.net.Self) {
		return errStranger
	}
	answer := &wire.Accept{Send: record.Send}
	if message := r.matchers[record.To].withdrawMessage(record.From, record.Number); message != nil {
		answer.Send = cmp.Or(message.ticket, record.Send)
		answer.Cancelled = true
	}
	if answer.Send != 0 {
		r.net.Send(from, answer, nil)
	}
	return nil
}
