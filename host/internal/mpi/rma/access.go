package rma

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/reduce"
	"wrun/host/internal/transport/wire"
)

// Access is a one-sided operation whose origin buffers and types have been checked.
type Access struct {
	Action wire.Action
	Op     int32 // Accumulate
	Target int
	Disp   int
	There  datatype.Buffer // the target's side. Check adds its Addr, and its Mem if that is on this node.

	Data    datatype.Buffer // what goes to the target; no Type if nothing does
	Result  datatype.Buffer // where the target's old data goes; no Type if nowhere
	Compare datatype.Buffer // Swap
	Size    int             // bytes to move
	Request *Request        // optional: completes when Result is there
}

// Scratch is a rank's room for data that does not lie together. Its windows share it, as it may have thousands.
type Scratch struct {
	record       wire.Access
	runs         []datatype.Run
	data, result []byte
	batch        batch
}

// Check sets a.There, once the epoch and the window allow the access.
func (h *Handle) Check(a *Access) error {
	if err := h.admit(a.Target); err != nil || a.Size == 0 {
		return err
	}
	return h.locate(a)
}

// Do does or sends an access that has been checked. This is the one place that chooses its route.
func (h *Handle) Do(a *Access) error {
	if a.Size == 0 {
		return nil
	}
	local := h.targets[a.Target].local
	switch atomic := a.Action >= wire.Accumulate; {
	case a.There.Mem == nil && h.mayBatch(a):
		h.batch(a)
	case a.There.Mem == nil || atomic && local == nil:
		if err := h.verify(a); err != nil {
			return err
		}
		h.send(a)
	case atomic:
		h.update(a, local.owner)
	case a.Action == wire.Put:
		datatype.Copy(&a.There, &a.Data, a.Size)
	default:
		datatype.Copy(&a.Result, &a.There, a.Size)
	}
	return nil
}

// locate sets the target's side of an access.
func (h *Handle) locate(a *Access) error {
	t, there := &h.targets[a.Target], &a.There
	addr, fits := datatype.Displace(0, a.Disp, t.Unit)
	lo, hi, bounded := there.Type.Bounds(addr, there.Count)
	there.Addr = addr
	switch dynamic := h.flavor == abi.WinFlavorDynamic; {
	case a.Disp < 0 && !dynamic:
		return mpierr.New(abi.ErrDisp, "the target displacement is %d", a.Disp)
	case !fits || !bounded:
		return mpierr.New(abi.ErrRmaRange, "%d of %s at displacement %d with unit %d reach past any memory",
			there.Count, there.Type, a.Disp, t.Unit)
	case dynamic:
		return t.locateDynamic(there, a.Target, lo, hi)
	case lo < 0 || hi > t.Size:
		return mpierr.New(abi.ErrRmaRange, "displacement %d with unit %d means bytes %d to %d, and target %d's window has %d bytes",
			a.Disp, t.Unit, lo, hi-1, a.Target, t.Size)
	case t.local != nil:
		there.Mem = t.local.bytes
	case h.mirror != nil:
		there.Mem = h.mapped(a.Target)
	}
	return nil
}

func (t *target) locateDynamic(there *datatype.Buffer, rank, lo, hi int) error {
	attached := lo >= 0 && hi <= memory.MaxSize
	if t.local != nil {
		r := t.local.dynamic
		r.mu.RLock()
		defer r.mu.RUnlock()
		there.Mem = r.memory
		if attached && !r.covers(lo, hi) {
			there.Runs(0, there.Size(), func(run datatype.Run) { attached = attached && r.coversRun(run) })
		}
	}
	if !attached {
		return notAttached(rank, lo, hi)
	}
	return nil
}

// update does an atomic access on this node.
func (h *Handle) update(a *Access, owner *Owner) {
	there := &a.There
	c := change{element: a.There.Type.Element()}
	if a.Action == wire.Accumulate {
		c.kernel = reduce.Lookup(a.Op, c.element)
	} else {
		c.compare, _ = a.Compare.Bytes()
	}
	if a.Size <= wire.MaxBody {
		target, dense := there.Bytes()
		c.data = together(&a.Data, a.Size, &dense)
		c.result = together(&a.Result, a.Size, &dense)
		if dense {
			owner.applyBlock(target[:a.Size], &c)
			return
		}
	}
	for offset := 0; offset < a.Size; {
		n := h.cut(there, offset, a.Size, c.element.Size())
		c.data = h.outgoing(&a.Data, offset, n)
		c.result = nil
		if a.Result.Type != nil {
			h.scratch.result = grown(h.scratch.result, n)
			c.result = h.scratch.result
		}
		owner.applyRuns(there.Mem, h.scratch.runs, &c)
		if c.result != nil {
			a.Result.Unpack(c.result, offset)
		}
		offset += n
	}
}

// together returns the first n bytes of an optional buffer, or clears dense if they do not lie together.
func together(b *datatype.Buffer, n int, dense *bool) []byte {
	if b.Type == nil {
		return nil
	}
	bytes, ok := b.Bytes()
	if !ok {
		*dense = false
		return nil
	}
	return bytes[:n]
}

// cut leaves in scratch.runs the next part of there's packed stream that fits one record, and returns its size.
func (h *Handle) cut(there *datatype.Buffer, offset, end, unit int) int {
	s := h.scratch
	for most := wire.MaxBody; ; most /= 4 {
		n := min(end-offset, most/unit*unit)
		s.runs = s.runs[:0]
		there.Runs(offset, n, func(run datatype.Run) { s.runs = append(s.runs, run) })
		if len(s.runs) <= wire.MaxRuns {
			return n
		}
	}
}

// outgoing returns part of an optional buffer's packed stream, valid until the next call.
func (h *Handle) outgoing(b *datatype.Buffer, offset, n int) []byte {
	if b.Type == nil {
		return nil
	}
	if bytes, ok := b.Bytes(); ok {
		return bytes[offset:][:n]
	}
	h.scratch.data = grown(h.scratch.data, n)
	b.Pack(h.scratch.data, offset)
	return h.scratch.data
}

func grown(b []byte, n int) []byte {
	if cap(b) < n {
		return make([]byte, n)
	}
	return b[:n]
}
