package rma

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/transport/wire"
)

const (
	largestBatched = 256 // bytes of one put
	batchBytes     = 16 << 10
)

// batch is small puts to one target on another node, which travel as one record. It goes before anything
// else that the rank sends through a window, and at the latest when it next yields or waits.
type batch struct {
	handle   *Handle // nil while it is empty
	target   int
	runs     []datatype.Run
	data     []byte
	record   wire.Access
	deferred bool
	whenDue  func() // what is deferred, made once
}

// mayBatch reports whether an access to another node is a small put without gaps.
func (h *Handle) mayBatch(a *Access) bool {
	return a.Action == wire.Put && a.Size <= largestBatched && h.flavor != abi.WinFlavorDynamic && a.There.Type.Contiguous(a.There.Count)
}

// batch adds such a put to the rank's batch.
func (h *Handle) batch(a *Access) {
	b, target := &h.scratch.batch, a.Target
	at, data := a.There.Addr+a.There.Type.TrueLB(), h.outgoing(&a.Data, 0, a.Size)
	if b.handle != h || b.target != target || len(b.data) >= batchBytes || len(b.runs) == wire.MaxRuns {
		b.send()
		b.begin(h, target)
	}
	if last := len(b.runs) - 1; last >= 0 && b.runs[last].Addr+b.runs[last].Len == at {
		b.runs[last].Len += len(data)
	} else {
		b.runs = append(b.runs, datatype.Run{Addr: at, Len: len(data), Count: 1})
	}
	b.data = append(b.data, data...)
}

func (b *batch) begin(h *Handle, target int) {
	h.table.net.WaitRoom(h.task, h.targets[target].node)
	b.handle, b.target = h, target
	if b.whenDue == nil {
		b.whenDue = func() {
			b.deferred = false
			b.send()
		}
	}
	if !b.deferred {
		b.deferred = true
		h.task.Defer(b.whenDue)
	}
}

func (b *batch) send() {
	h := b.handle
	if h == nil {
		return
	}
	l := h.link(h.targets[b.target].node)
	b.record = wire.Access{Window: h.id, Origin: h.rank, Target: b.target, Action: wire.Put, Runs: b.runs}
	h.table.net.Send(l.node, &b.record, b.data)
	l.unconfirmed, b.handle, b.runs, b.data = true, nil, b.runs[:0], b.data[:0]
}
