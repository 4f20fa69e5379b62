package rma

import (
	"wrun/abi"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/transport/wire"
)

const (
	largestBatched = 256 // bytes of one operation
	batchBytes     = 16 << 10
)

// batch is small puts, or accumulates of one kind, to one target on another node, which travel as one record. It goes before anything
// else that the rank sends through a window, and at the latest when it next yields or waits.
type batch struct {
	handle   *Handle // nil while it is empty
	kind     batchKind
	runs     []datatype.Run
	data     []byte
	record   wire.Access
	deferred bool
	whenDue  func() // what is deferred, made once
}

// batchKind is what the operations of a batch have in common.
type batchKind struct {
	target      int
	action      wire.Action
	op, element int32
}

// mayBatch reports whether an access to another node is small, has no gaps and fetches nothing.
func (h *Handle) mayBatch(a *Access) bool {
	return a.Result.Type == nil && a.Data.Type != nil && a.Size <= largestBatched &&
		h.flavor != abi.WinFlavorDynamic && a.There.Type.Contiguous(a.There.Count)
}

// batch adds such an access to the rank's batch. The target applies them in order.
func (h *Handle) batch(a *Access) {
	b := &h.scratch.batch
	kind := batchKind{target: a.Target, action: a.Action}
	if a.Action == wire.Accumulate {
		kind.op = a.Op
		kind.element = a.There.Type.Element().ID()
	}
	if b.handle != h || b.kind != kind || len(b.data) >= batchBytes || len(b.runs) == wire.MaxRuns {
		b.begin(h, kind)
	}
	at := a.There.Addr + a.There.Type.TrueLB()
	data := h.outgoing(&a.Data, 0, a.Size)
	if last := len(b.runs) - 1; last >= 0 && b.runs[last].Addr+b.runs[last].Len == at {
		b.runs[last].Len += len(data)
	} else {
		b.runs = append(b.runs, datatype.Run{Addr: at, Len: len(data), Count: 1})
	}
	b.data = append(b.data, data...)
}

func (b *batch) begin(h *Handle, kind batchKind) {
	h.table.net.WaitRoom(h.task, h.targets[kind.target].node)
	b.send()
	b.handle = h
	b.kind = kind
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
	l := h.link(h.targets[b.kind.target].node)
	b.record = wire.Access{
		Window: h.id, Origin: h.rank, Target: b.kind.target,
		Action: b.kind.action, Op: b.kind.op, Element: b.kind.element, Runs: b.runs,
	}
	h.table.net.Send(l.node, &b.record, b.data)
	l.unconfirmed = true
	b.handle = nil
	b.runs = b.runs[:0]
	b.data = b.data[:0]
}
