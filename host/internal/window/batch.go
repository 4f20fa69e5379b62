package window

import (
	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/wire"
)

const (
	largestBatched = 256 // bytes of one put
	batchBytes     = 16 << 10
)

// batch is small puts to one target on another node, which travel as one record. It goes before anything
// else that the handle sends, and at the latest when the rank next yields or waits.
type batch struct {
	target   int
	runs     []datatype.Run
	data     []byte
	record   wire.Access
	deferred bool
	send     func() // what is deferred, made once
}

// PutFar starts a small put to a target on another node, and reports whether it did.
// For anything else, right or wrong, it does nothing.
func (h *Handle) PutFar(target, disp int, data []byte) bool {
	if uint(target) >= uint(len(h.targets)) || disp < 0 || len(data) > largestBatched || h.flavor == abi.WinFlavorDynamic {
		return false
	}
	t, b := &h.targets[target], &h.batch
	at := disp * t.Unit
	if t.local != nil || h.mirror != nil || at+len(data) > t.Size || h.admit(target) != nil {
		return false
	}
	if b.target != target || len(b.data) >= batchBytes || len(b.runs) == wire.MaxRuns {
		h.sendBatch()
	}
	if len(b.runs) == 0 {
		h.beginBatch(target)
	}
	if last := len(b.runs) - 1; last >= 0 && b.runs[last].Addr+b.runs[last].Len == at {
		b.runs[last].Len += len(data)
	} else {
		b.runs = append(b.runs, datatype.Run{Addr: at, Len: len(data), Count: 1})
	}
	b.data = append(b.data, data...)
	return true
}

func (h *Handle) beginBatch(target int) {
	b := &h.batch
	h.table.net.WaitRoom(h.task, h.targets[target].node)
	if b.target = target; b.send == nil {
		b.send = func() {
			b.deferred = false
			h.sendBatch()
		}
	}
	if !b.deferred {
		b.deferred = true
		h.task.Defer(b.send)
	}
}

func (h *Handle) sendBatch() {
	b := &h.batch
	if len(b.runs) == 0 {
		return
	}
	l, r := h.link(h.targets[b.target].node), &b.record
	*r = wire.Access{Window: h.id, Origin: h.rank, Target: b.target, Action: wire.Put, Runs: b.runs}
	h.table.net.Send(l.node, r, b.data)
	l.unconfirmed, b.runs, b.data = true, b.runs[:0], b.data[:0]
}
