package binding

import (
	"math"
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/simulate"
)

// win is a rank's view of a window.
type win struct {
	attached int // regions of a dynamic window
	object
	*rma.Handle
	comm      *comm                 // the window's own, for its collective calls
	lentTo    map[job.Rank]struct{} // the targets of unfinished operations, if the rank is observed
	loans     windowLoans           // if its memory is checked
	flavor    int
	base      memory.Ptr
	segment   *memory.Segment  // that it lies in, if any
	origin    memory.Ptr       // where that segment is mapped
	values    memory.Ptr       // of its predefined attributes, once asked for
	times     *simulate.Window // nil unless the run is seeded
	origins   []job.Rank       // of its exposure epoch, if the run is seeded
	transfers int              // operations, since it was last taken off the short cut
	listed    []int            // its entries in the guest's short cut
}

const (
	// maxShared is more than a rank's memory can map.
	maxShared = math.MaxUint32
	// maxShortcutRanks is the most ranks whose allocated windows are mapped into each other.
	maxShortcutRanks = 1024
)

func (r *Rank) win(h handle) *win {
	w := r.wins.get(r, h)
	r.own(&w.object)
	return w
}

// newWindow is the arguments of the calls that make one.
type newWindow struct {
	flavor int
	shape  rma.Shape
	base   memory.Ptr // MPI_Win_create
}

func (r *Rank) mpiWinCreate(base memory.Ptr, size, unit int, info handle, c *comm, result out) {
	r.checkSize(size)
	if size > 0 && !r.holds(base, size) {
		r.fail(abi.ErrBase, "the window's %d bytes at %#x are not in this rank's memory", size, base)
	}
	r.createWindow(c, newWindow{abi.WinFlavorCreate, rma.Shape{Size: size, Unit: unit}, base}, info, result)
}

func (r *Rank) mpiWinCreateDynamic(info handle, c *comm, result out) {
	r.createWindow(c, newWindow{flavor: abi.WinFlavorDynamic, shape: rma.Shape{Unit: 1}}, info, result)
}

func (r *Rank) allocateWindow(c *comm, flavor, size, unit int, info handle, base, result out) {
	r.checkSize(size)
	shape := rma.Shape{Size: size, Unit: unit, Align: alignment(r.hints(info))}
	base.set(int(r.createWindow(c, newWindow{flavor: flavor, shape: shape}, info, result).base))
}

func (r *Rank) mpiWinAllocate(size, unit int, info handle, c *comm, base, result out) {
	r.allocateWindow(c, abi.WinFlavorAllocate, size, unit, info, base, result)
}

func (r *Rank) mpiWinAllocateShared(size, unit int, info handle, c *comm, base, result out) {
	if nodes := r.node.countNodes(c); nodes > 1 && !r.node.spec.ShareAcrossHosts {
		r.fail(abi.ErrRmaShared, "the communicator's ranks are on %d hosts, which share no memory: split it with "+
			"MPI_Comm_split_type(MPI_COMM_TYPE_SHARED) for an array a host, or run with --share-across-hosts for one array", nodes)
	}
	r.allocateWindow(c, abi.WinFlavorShared, size, unit, info, base, result)
}

func (r *Rank) createWindow(c *comm, n newWindow, infoHandle handle, result out) *win {
	r.checkIntra(c)
	hints := r.hints(infoHandle)
	if n.shape.Unit <= 0 {
		r.fail(abi.ErrDisp, "the displacement unit is %d: it must be at least 1", n.shape.Unit)
	}
	shared := n.flavor == abi.WinFlavorShared
	shortcut := n.flavor == abi.WinFlavorAllocate && r.shortcut.available(r)
	w := r.tryWindow(c, n, shared || shortcut)
	if w == nil && !shared {
		w = r.tryWindow(c, n, false)
	}
	if w == nil {
		r.fail(abi.ErrNoMem, "the window does not fit in the memory of every rank; this one asked for %d bytes", n.shape.Size)
	}
	w.info = hints.Clone()
	w.errhandler = errorsAreFatal
	w.handle = r.wins.add(r, w)
	if w.Mirrored() {
		r.mirrors = append(r.mirrors, w)
	}
	result.setHandle(w.handle)
	return w
}

// tryWindow makes a window, in a shared segment if all ranks want that. It returns nil on every rank if one fails.
func (r *Rank) tryWindow(c *comm, n newWindow, wantSegment bool) *win {
	context := c.childContext()
	shared := share(r, c, []int{min(n.shape.Size, tooLarge), n.shape.Unit, n.shape.Align, toInt(wantSegment)}, func(all []numbers) *rma.Window {
		shapes, want := make([]rma.Shape, len(all)), true
		for i, theirs := range all {
			shapes[i] = rma.Shape{Size: theirs.at(0), Unit: theirs.at(1), Align: theirs.at(2)}
			want = want && theirs.at(3) != 0
		}
		w := r.node.windows.Create(context, n.flavor, c.group, shapes)
		if n.flavor == abi.WinFlavorShared {
			w.Share(c.context, maxShared, r.guardBytes())
		} else if want && len(all)/c.member.Nodes() <= maxShortcutRanks && !memory.MappingsShort() {
			w.Share(c.context, r.optionalRoom(), 0)
		}
		return w
	})
	w := &win{comm: r.join(context, c.group, nil), flavor: n.flavor, base: n.base}
	ok := r.findMemory(w, shared, n.shape)
	var bytes []byte
	if ok && w.segment == nil && n.shape.Size > 0 {
		bytes = r.memory.Bytes()[w.base:][:n.shape.Size]
	}
	w.Handle = shared.Open(c.rank, r.task, &r.accumulates, &r.scratch, bytes)
	if ok {
		r.hook.exposed(w)
	}
	if !r.everyone(c, ok) {
		r.closeWindow(w, ok)
		return nil
	}
	shared.Seal()
	return w
}

// findMemory maps or allocates the rank's part of a window, and reports whether it could.
func (r *Rank) findMemory(w *win, shared *rma.Window, shape rma.Shape) (ok bool) {
	switch at, placed := shared.Placement(w.comm.rank); {
	case placed:
		ok = r.mapSegment(at.Segment, w.flavor == abi.WinFlavorAllocate)
		if ok {
			w.segment = at.Segment
			w.origin = r.mappings[at.Segment].at
			w.base = w.origin + memory.Ptr(at.Offset)
		}
		return ok
	case w.flavor == abi.WinFlavorAllocate:
		w.base, ok = r.allocateGuarded(shape.Size, shape.Align)
		return ok
	}
	return w.flavor != abi.WinFlavorShared
}

func (r *Rank) closeWindow(w *win, hasMemory bool) {
	if hasMemory {
		r.hook.concealed(w)
	}
	if w.segment != nil {
		r.unmapSegment(w.segment)
	} else if w.flavor == abi.WinFlavorAllocate && hasMemory {
		r.guest.Free(w.base)
	}
	if w.values != 0 {
		r.guest.Free(w.values)
	}
	w.Close()
	r.leave(w.comm)
}

func (r *Rank) mpiWinFree(variable out) {
	w := r.win(variable.handle())
	r.shortcut.forget(w)
	r.must(w.Quiet())
	r.deleteAttributes(&w.attributes, w.handle)
	r.win(w.handle) // an attribute's function may have freed it
	r.barrier(w.comm)
	r.checkUnused(&w.object)
	r.shortcut.forget(w)
	r.mirrors = slices.DeleteFunc(r.mirrors, func(other *win) bool { return other == w })
	r.closeWindow(w, true)
	r.hold(-w.attached * entryBytes)
	r.wins.remove(w.handle)
	variable.set(abi.WinNull)
}

// address returns where a rank's part is in this rank's memory, if it is there.
func (w *win) address(rank int) (memory.Ptr, bool) {
	if at, ok := w.Placement(rank); ok {
		return w.origin + memory.Ptr(at.Offset), true
	}
	return w.base, rank == w.comm.rank
}

func (r *Rank) mpiWinSharedQuery(w *win, rank int, size, unit, base out) {
	if w.flavor == abi.WinFlavorDynamic {
		r.fail(abi.ErrRmaFlavor, "a dynamic window has no memory to query")
	}
	if rank == abi.ProcNull {
		for rank = 0; rank < w.comm.group.Size() && w.Shape(rank).Size == 0; {
			rank++
		}
		rank %= w.comm.group.Size()
	}
	r.checkRank(w.comm.group, rank, "rank")
	shape := w.Shape(rank)
	p, here := w.address(rank)
	// Whether the short cut has mapped a window must not show.
	if !here || w.flavor != abi.WinFlavorShared && rank != w.comm.rank {
		p = 0
		shape.Size = 0
	}
	// The parts lie side by side all the same, but a program that says they need not expects no address for nothing.
	if apart, _ := w.info.Get("alloc_shared_noncontig"); apart == "true" && shape.Size == 0 {
		p = 0
	}
	size.set(shape.Size)
	unit.set(shape.Unit)
	base.set(int(p))
}

func (r *Rank) mpiWinGetGroup(w *win, g out) { r.mpiCommGroup(w.comm, g) }

func (r *Rank) mpiWinAttach(w *win, base memory.Ptr, size int) {
	r.checkSize(size)
	if size > 0 && !r.holds(base, size) {
		r.badPointer(base, size, "base")
	}
	r.must(w.Attach(r.memory.Bytes(), int(base), size))
	w.attached++
	r.hold(entryBytes)
	if size > 0 {
		r.hook.attached(w, regionAt(base, size))
	}
}

func (r *Rank) mpiWinDetach(w *win, base memory.Ptr) {
	hadBytes, err := w.Detach(int(base))
	r.must(err)
	w.attached--
	r.hold(-entryBytes)
	if hadBytes {
		r.hook.detached(w, regionAt(base, 0))
	}
}

// publish sends the rank's batched puts, and its stores to windows that are shared across hosts.
// Every call that orders it before another rank does so first.
func (r *Rank) publish() {
	r.task.RunDeferred()
	for _, w := range r.mirrors {
		w.Publish()
	}
}
