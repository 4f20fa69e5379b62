package rma

import (
	"math/bits"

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
	Count  int
	Type   *datatype.Type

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

// Check returns the target's side of an access, once the epoch and the window allow it.
func (h *Handle) Check(a *Access) (datatype.Buffer, error) {
	if err := h.admit(a.Target); err != nil || a.Size == 0 {
		return datatype.Buffer{}, err
	}
	return h.locate(a)
}

// Do checks an access, and does or sends it.
func (h *Handle) Do(a *Access) error {
	there, err := h.Check(a)
	if err != nil || a.Size == 0 {
		return err
	}
	t := &h.targets[a.Target]
	switch atomic := a.Action >= wire.Accumulate; {
	case there.Mem == nil || atomic && t.local == nil:
		if err := h.verify(a, there); err != nil {
			return err
		}
		h.send(a, there)
	case atomic:
		h.update(a, there, t.local.owner)
	case a.Action == wire.Put:
		datatype.Copy(there, a.Data, a.Size)
	default:
		datatype.Copy(a.Result, there, a.Size)
	}
	return nil
}

// Near returns size bytes at a displacement of a target on this node, if the epoch and the window allow that.
// For anything else, right or wrong, it returns nil.
func (h *Handle) Near(target, disp, size int) []byte {
	if uint(target) >= uint(len(h.targets)) {
		return nil
	}
	t := &h.targets[target]
	at, inside := t.offsetOf(disp, size)
	if !inside || t.local == nil || h.admit(target) != nil {
		return nil
	}
	return t.local.bytes[at : at+size]
}

// offsetOf returns where a displacement is in the target's part, and reports whether size bytes there lie within it.
func (t *target) offsetOf(disp, size int) (at int, inside bool) {
	high, low := bits.Mul64(uint64(disp), uint64(t.Unit))
	return int(low), high == 0 && size <= t.Size && low <= uint64(t.Size-size)
}

// UpdateNear fetches and changes one element that Near finds, and reports whether it did. data is nil for no change.
func (h *Handle) UpdateNear(target, disp int, element *datatype.Type, kernel reduce.Func, data, result []byte) bool {
	there := h.Near(target, disp, len(result))
	if there != nil {
		h.targets[target].local.owner.fetchElement(there, element, kernel, data, result)
	}
	return there != nil
}

// locate returns the target's side of an access. Its Mem is nil if that is on another node.
func (h *Handle) locate(a *Access) (datatype.Buffer, error) {
	t := &h.targets[a.Target]
	addr, fits := datatype.Displace(0, a.Disp, t.Unit)
	there := datatype.Buffer{Addr: addr, Count: a.Count, Type: a.Type}
	lo, hi, bounded := a.Type.Bounds(addr, a.Count)
	switch dynamic := h.flavor == abi.WinFlavorDynamic; {
	case a.Disp < 0 && !dynamic:
		return there, mpierr.New(abi.ErrDisp, "the target displacement is %d", a.Disp)
	case !fits || !bounded:
		return there, mpierr.New(abi.ErrRmaRange, "%d of %s at displacement %d with unit %d reach past any memory",
			a.Count, a.Type, a.Disp, t.Unit)
	case dynamic:
		return t.locateDynamic(there, a.Target, lo, hi)
	case lo < 0 || hi > t.Size:
		return there, mpierr.New(abi.ErrRmaRange, "displacement %d with unit %d means bytes %d to %d, and target %d's window has %d bytes",
			a.Disp, t.Unit, lo, hi-1, a.Target, t.Size)
	}
	if t.local != nil {
		there.Mem = t.local.bytes
	} else if h.mirror != nil {
		there.Mem = h.mapped(a.Target)
	}
	return there, nil
}

func (t *target) locateDynamic(there datatype.Buffer, rank, lo, hi int) (datatype.Buffer, error) {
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
		return there, notAttached(rank, lo, hi)
	}
	return there, nil
}

// update does an atomic access on this node.
func (h *Handle) update(a *Access, there datatype.Buffer, owner *Owner) {
	c := change{element: a.Type.Element()}
	if a.Action == wire.Accumulate {
		c.kernel = reduce.Lookup(a.Op, c.element)
	} else {
		c.compare, _ = a.Compare.Bytes()
	}
	if a.Size <= wire.MaxBody {
		target, dense := there.Bytes()
		if c.data, c.result = together(a.Data, a.Size, &dense), together(a.Result, a.Size, &dense); dense {
			owner.applyBlock(target[:a.Size], &c)
			return
		}
	}
	for offset := 0; offset < a.Size; {
		n := h.cut(there, offset, a.Size, c.element.Size())
		c.data, c.result = h.outgoing(a.Data, offset, n), nil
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
func together(b datatype.Buffer, n int, dense *bool) []byte {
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
func (h *Handle) cut(there datatype.Buffer, offset, end, unit int) int {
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
func (h *Handle) outgoing(b datatype.Buffer, offset, n int) []byte {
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
