package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/transport/wire"
)

// newAccess returns the one-sided operation of the current call, cleared.
func (r *Rank) newAccess() *rma.Access {
	r.oneSided = rma.Access{}
	return &r.oneSided
}

// aim checks the target's side of an access.
func (r *Rank) aim(a *rma.Access, w *win, action wire.Action, target, disp, count int, t handle) {
	if target != abi.ProcNull {
		r.checkRank(w.comm.group, target, "target")
	}
	a.Action = action
	a.Target = target
	a.Disp = disp
	a.There.Type = r.checkedType(count, t)
	a.There.Count = count
	if w.flavor == abi.WinFlavorDynamic && r.is32Bit() {
		// An address of 2 GiB or more is negative as such a guest's MPI_Aint.
		lo, _, _ := a.There.Type.Span(count)
		a.Disp = int(uint32(disp+lo)) - lo
	}
}

// access does an operation whose buffers are set. As in a message, the receiving side may be the larger.
// It returns the ending of the operation's request, should it have one.
func (r *Rank) access(w *win, a *rma.Access) ending {
	there := a.There.Count * a.There.Type.Size()
	a.Size = there
	if a.Data.Type != nil {
		a.Size = a.Data.Size()
	}
	switch {
	case a.Target == abi.ProcNull:
		a.Size = 0
	case a.Size > there:
		r.fail(abi.ErrType, "the origin gives %d bytes, and the target's count and datatype hold %d", a.Size, there)
	case a.Result.Type != nil && a.Result.Size() < a.Size:
		r.fail(abi.ErrType, "the target gives %d bytes, and the origin's count and datatype hold %d", a.Size, a.Result.Size())
	}
	r.must(w.Check(a))
	requestEnd, heldBack := r.hook.accessing(w, a)
	if heldBack {
		return requestEnd
	}
	r.must(w.Do(a))
	// An epoch with one operation would gain nothing from the short cut.
	w.transfers++
	if w.segment != nil && a.Size > 0 && w.transfers > 1 {
		class := rma.NotAtomic
		if a.Action >= wire.Accumulate && a.There.Count == 1 {
			class = rma.AtomicClassOf(a.There.Type)
		}
		r.shortcut.list(r, w, a.Target, class)
	}
	return requestEnd
}

// startAccess is access with a request, which completes when the origin's buffers may be used again.
func (r *Rank) startAccess(w *win, a *rma.Access, request out) {
	op := r.spare.accesses.get()
	a.Request = &op.Request
	op.ending = r.access(w, a)
	r.addRequest(request, &w.object, op)
}

type startedAccess struct {
	rma.Request
	ending
}

func (a *startedAccess) Ready() bool { return a.Request.Ready() && a.isDue() }

func (a *startedAccess) finish(_ *Rank, s status) error {
	a.ended()
	s.set(abi.AnySource, abi.AnyTag, 0, false)
	return nil
}

// setOp checks that an access's types are made of one predefined type, on which op is defined.
func (r *Rank) setOp(a *rma.Access, op handle) {
	a.Op = int32(op)
	if a.There.Count*a.There.Type.Size() == 0 && predefinedOp(op) {
		return
	}
	element := a.There.Type.Element()
	if element == nil {
		r.fail(abi.ErrType, "the target's datatype, %s, must be made of one predefined type", a.There.Type)
	}
	r.checkElement(&a.Data, element)
	r.checkElement(&a.Result, element)
	r.kernel(op, element)
}

func (r *Rank) checkElement(b *datatype.Buffer, element *datatype.Type) {
	if b.Type == nil || b.Type == element || b.Size() == 0 {
		return
	}
	// Types such as MPI_INT and MPI_INT32_T are the same to the machine, and programs mix them.
	if e := b.Type.Element(); e == nil || e != element && (e.Size() != element.Size() || e.Class() != element.Class()) {
		r.fail(abi.ErrType, "the origin's datatype is %s, and the target's is made of %s", b.Type, element)
	}
}

func (r *Rank) put(a *rma.Access, p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win) *rma.Access {
	r.aim(a, w, wire.Put, target, disp, targetCount, targetType)
	r.setBuffer(&a.Data, p, count, t)
	return a
}

func (r *Rank) mpiPut(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win) {
	r.access(w, r.put(r.newAccess(), p, count, t, target, disp, targetCount, targetType, w))
}

func (r *Rank) mpiRput(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win, request out) {
	r.startAccess(w, r.put(r.newAccess(), p, count, t, target, disp, targetCount, targetType, w), request)
}

func (r *Rank) get(a *rma.Access, p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win) *rma.Access {
	r.aim(a, w, wire.Get, target, disp, targetCount, targetType)
	r.setBuffer(&a.Result, p, count, t)
	return a
}

func (r *Rank) mpiGet(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win) {
	r.access(w, r.get(r.newAccess(), p, count, t, target, disp, targetCount, targetType, w))
}

func (r *Rank) mpiRget(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType handle, w *win, request out) {
	r.startAccess(w, r.get(r.newAccess(), p, count, t, target, disp, targetCount, targetType, w), request)
}

// accumulate describes an atomic access. a has its Result set if it fetches.
func (r *Rank) accumulate(a *rma.Access, p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType, op handle, w *win) *rma.Access {
	r.aim(a, w, wire.Accumulate, target, disp, targetCount, targetType)
	if op != abi.NoOp {
		r.setBuffer(&a.Data, p, count, t)
	} else if a.Result.Type == nil {
		r.fail(abi.ErrOp, "MPI_NO_OP is only for the calls that fetch")
	}
	r.setOp(a, op)
	return a
}

func (r *Rank) mpiAccumulate(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType, op handle, w *win) {
	r.access(w, r.accumulate(r.newAccess(), p, count, t, target, disp, targetCount, targetType, op, w))
}

func (r *Rank) mpiRaccumulate(p memory.Ptr, count int, t handle, target, disp, targetCount int, targetType, op handle, w *win, request out) {
	r.startAccess(w, r.accumulate(r.newAccess(), p, count, t, target, disp, targetCount, targetType, op, w), request)
}

func (r *Rank) mpiGetAccumulate(p memory.Ptr, count int, t handle, result memory.Ptr, resultCount int, resultType handle,
	target, disp, targetCount int, targetType, op handle, w *win) {
	a := r.newAccess()
	r.setBuffer(&a.Result, result, resultCount, resultType)
	r.access(w, r.accumulate(a, p, count, t, target, disp, targetCount, targetType, op, w))
}

func (r *Rank) mpiRgetAccumulate(p memory.Ptr, count int, t handle, result memory.Ptr, resultCount int, resultType handle,
	target, disp, targetCount int, targetType, op handle, w *win, request out) {
	a := r.newAccess()
	r.setBuffer(&a.Result, result, resultCount, resultType)
	r.startAccess(w, r.accumulate(a, p, count, t, target, disp, targetCount, targetType, op, w), request)
}

func (r *Rank) mpiFetchAndOp(p, result memory.Ptr, t handle, target, disp int, op handle, w *win) {
	if r.predefined(t) == nil {
		r.committed(t)
		r.fail(abi.ErrType, "the datatype must be a predefined one")
	}
	a := r.newAccess()
	r.setBuffer(&a.Result, result, 1, t)
	r.access(w, r.accumulate(a, p, 1, t, target, disp, 1, t, op, w))
}

func (r *Rank) mpiCompareAndSwap(p, compare, result memory.Ptr, t handle, target, disp int, w *win) {
	a := r.newAccess()
	r.aim(a, w, wire.Swap, target, disp, 1, t)
	if class := a.There.Type.Class(); class != datatype.Signed && class != datatype.Unsigned && class != datatype.Logical {
		r.fail(abi.ErrType, "it compares integers, logicals and bytes, and not %s", a.There.Type)
	}
	r.setBuffer(&a.Data, p, 1, t)
	r.setBuffer(&a.Result, result, 1, t)
	r.setBuffer(&a.Compare, compare, 1, t)
	r.access(w, a)
}
