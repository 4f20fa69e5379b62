package binding

import (
	"math"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
)

// publishAttributes writes the values of predefined attributes, which the user reads through
// pointers, to a block of the guest's memory that it allocates on first use.
func (r *Rank) publishAttributes(block *memory.Ptr, width int, values ...int) {
	if *block == 0 {
		*block = r.allocate(width*len(values), width)
	}
	r.setInts(array{*block, width, "the attribute"}, values)
}

// publishEnvironment lists its values in the order of their keys, from MPI_TAG_UB on.
func (r *Rank) publishEnvironment() {
	r.publishAttributes(&r.environmentValues, 4, math.MaxInt32, abi.AnySource, abi.ProcNull, toInt(r.node.net.Nodes == 1),
		r.node.spec.ProgramOf(r.id), r.codes.Last(), r.node.world.Size())
}

func (r *Rank) mpiCommGetAttr(c *comm, key int, value, flag out) {
	if key < abi.TagUb || key > abi.UniverseSize {
		c.attributes.get(r.keyval(commKind, key), value, flag)
		return
	}
	r.publishEnvironment()
	value.set(int(r.environmentValues) + 4*(key-abi.TagUb))
	flag.setBool(true)
}

func (r *Rank) mpiWinGetAttr(w *win, key int, value, flag out) {
	switch key {
	case abi.WinBase:
		value.set(int(w.base))
	case abi.WinDispUnit, abi.WinSize, abi.WinCreateFlavor, abi.WinModel:
		shape := w.Shape(w.comm.rank)
		// The size is an MPI_Aint. The others are ints, which are the first half of a wider value.
		r.publishAttributes(&w.values, r.pointerSize, shape.Unit, shape.Size, w.flavor, abi.WinUnified)
		value.set(int(w.values) + r.pointerSize*(key-abi.WinDispUnit))
	default:
		w.attributes.get(r.keyval(winKind, key), value, flag)
		return
	}
	flag.setBool(true)
}

func (r *Rank) mpiTypeGetAttr(h handle, key int, value, flag out) {
	r.dataType(h).attributes.get(r.keyval(typeKind, key), value, flag)
}

func (r *Rank) mpiCommCreateKeyval(copyFn, deleteFn memory.Ptr, result out, state memory.Ptr) {
	r.createKeyval(commKind, copyFn, deleteFn, state, result)
}

func (r *Rank) mpiCommFreeKeyval(variable out) { r.freeKeyval(commKind, variable) }

func (r *Rank) mpiCommSetAttr(c *comm, key int, value memory.Ptr) {
	r.setAttribute(&c.attributes, c.handle, r.keyval(commKind, key), value)
}

func (r *Rank) mpiCommDeleteAttr(c *comm, key int) {
	r.deleteAttribute(&c.attributes, c.handle, r.keyval(commKind, key))
}

func (r *Rank) mpiWinCreateKeyval(copyFn, deleteFn memory.Ptr, result out, state memory.Ptr) {
	r.createKeyval(winKind, copyFn, deleteFn, state, result)
}

func (r *Rank) mpiWinFreeKeyval(variable out) { r.freeKeyval(winKind, variable) }

func (r *Rank) mpiWinSetAttr(w *win, key int, value memory.Ptr) {
	r.setAttribute(&w.attributes, w.handle, r.keyval(winKind, key), value)
}

func (r *Rank) mpiWinDeleteAttr(w *win, key int) {
	r.deleteAttribute(&w.attributes, w.handle, r.keyval(winKind, key))
}

func (r *Rank) mpiTypeCreateKeyval(copyFn, deleteFn memory.Ptr, result out, state memory.Ptr) {
	r.createKeyval(typeKind, copyFn, deleteFn, state, result)
}

func (r *Rank) mpiTypeFreeKeyval(variable out) { r.freeKeyval(typeKind, variable) }

func (r *Rank) mpiTypeSetAttr(h handle, key int, value memory.Ptr) {
	r.setAttribute(&r.dataType(h).attributes, h, r.keyval(typeKind, key), value)
}

func (r *Rank) mpiTypeDeleteAttr(h handle, key int) {
	r.deleteAttribute(&r.dataType(h).attributes, h, r.keyval(typeKind, key))
}
