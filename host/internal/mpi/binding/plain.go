package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/bulk"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/mpi/rma"
)

// The functions here do the commonest calls, on a predefined type, with less work.
// Each reports false, having done nothing, unless all is plainly right. The general path then does the call,
// and it alone reports errors.

// plain returns count elements of a predefined type without gaps at p, or nil.
func (r *Rank) plain(p memory.Ptr, count int, t handle) []byte {
	mem, i := r.memory.Bytes(), uint32(t-abi.DatatypeNull)
	if i >= datatype.PredefinedHandles || uint(count) > maxData || p < r.lowest {
		return nil
	}
	end := p + memory.Ptr(count*int(r.predefinedTypes.PlainSizes[i]))
	if end > p && end <= memory.Ptr(len(mem)) {
		return mem[p:end]
	}
	return nil
}

// unwatched reports whether nothing has to hear of the rank's calls, or hold them back.
func (r *Rank) unwatched() bool { return r.seen == nil && r.delay == nil && len(r.mirrors) == 0 }

func (r *Rank) plainTransfer(w *win, put bool, p memory.Ptr, count int, t handle, target, disp int) bool {
	here := r.plain(p, count, t)
	if here == nil || !r.unwatched() {
		return false
	}
	there := w.Near(target, disp, len(here))
	if there == nil {
		return put && w.PutFar(target, disp, here)
	} else if put {
		bulk.Copy(there, here)
	} else {
		bulk.Copy(here, there)
	}
	// An epoch with one operation would gain nothing from the listing.
	if w.transfers++; w.segment != nil && w.transfers > 1 {
		r.shortcut.list(r, w, target, false)
	}
	return true
}

// plainFetch is MPI_Fetch_and_op.
func (r *Rank) plainFetch(w *win, p, result memory.Ptr, t handle, target, disp int, op handle) bool {
	data, old := r.plain(p, 1, t), r.plain(result, 1, t)
	if op == abi.NoOp {
		data = nil
	}
	if old == nil || data == nil && op != abi.NoOp || !r.unwatched() {
		return false
	}
	element := r.predefined(t)
	kernel := reduce.Lookup(int32(op), element)
	if kernel == nil || !w.UpdateNear(target, disp, element, kernel, data, old) {
		return false
	}
	if w.segment != nil {
		r.shortcut.list(r, w, target, rma.GuestAtomic(element))
	}
	return true
}

// plainSend is MPI_Send of a few bytes to a rank that waits for them.
func (r *Rank) plainSend(c *comm, p memory.Ptr, count int, t handle, dest, tag int) bool {
	data := r.plain(p, count, t)
	return (data != nil || count == 0 && r.predefined(t) != nil) && tag >= 0 && uint(dest) < uint(c.peers.Size()) && r.unwatched() &&
		r.node.office.Hand(c.peers.At(dest), p2p.Envelope{Context: c.context, Source: int32(c.rank), Tag: int32(tag)}, data)
}

// plainAllreduce is the blocking MPI_Allreduce of a few bytes.
func (r *Rank) plainAllreduce(c *comm, from, to memory.Ptr, count int, t, op handle) bool {
	if from == abi.InPlace {
		from = to
	}
	data, result := r.plain(from, count, t), r.plain(to, count, t)
	if data == nil || result == nil || !c.member.IsSmall(len(data)) || r.call.Name != "MPI_Allreduce" || !r.unwatched() {
		return false
	}
	kernel := reduce.Lookup(int32(op), r.predefined(t))
	if kernel == nil || op == abi.OpReplace || op == abi.NoOp {
		return false
	}
	r.must(c.member.AllreduceSmall(r.call.Label, kernel, data, result))
	return true
}
