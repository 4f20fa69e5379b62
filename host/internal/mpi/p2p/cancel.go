package p2p

import (
	"cmp"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Cancel completes t as cancelled, unless it has been matched. It belongs to the rank at.
// A send that has completed by leaving a copy can still be cancelled, and is not ready until that is settled.
func (o *Office) Cancel(at job.Rank, t *Transfer) {
	if !t.Receiving {
		at = t.Peer
	}
	box := o.boxes[at]
	if box == nil {
		o.cancelRemote(t)
		return
	}
	box.mu.Lock()
	defer box.mu.Unlock()
	switch waiting := cmp.Or(t.copy, t); {
	case !waiting.queued:
		return
	case t.Receiving:
		box.receives.remove(t)
	default:
		o.withdraw(box, waiting)
	}
	t.Cancelled = true
	t.complete()
}

func (o *Office) withdraw(box *mailbox, m *Transfer) {
	if box.messages.remove(m); m.buffered {
		o.refund(m.from, m.Size+overhead)
	}
}

func (o *Office) cancelRemote(t *Transfer) {
	if t.recalled || t.Number == 0 {
		return
	}
	record := &wire.Cancel{From: t.from, To: t.Peer, Number: t.Number}
	if t.recalled = true; t.ticket == 0 {
		t.Flag = sched.Flag{}
		record.Send = o.sends.Issue(t)
	}
	o.net.Send(o.net.Placement[t.Peer], record, nil)
}

// OnCancel withdraws a message, if it still waits.
func (o *Office) OnCancel(from job.NodeID, r *wire.Cancel) error {
	if !o.net.IsOn(r.From, from) || !o.net.IsOn(r.To, o.net.Self) {
		return errStranger
	}
	box, answer := o.boxes[r.To], &wire.Accept{Send: r.Send}
	box.mu.Lock()
	defer box.mu.Unlock()
	for m := box.messages.tail; m != nil; m = m.prev {
		if m.from == r.From && m.Number == r.Number {
			answer.Send, answer.Cancelled = cmp.Or(m.ticket, r.Send), true
			o.withdraw(box, m)
			break
		}
	}
	if answer.Send != 0 {
		o.net.Send(from, answer, nil)
	}
	return nil
}
