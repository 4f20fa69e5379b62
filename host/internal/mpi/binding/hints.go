package binding

import (
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/info"
)

// A rank has only ordinary memory, which is what the standard's two kinds are.
const memoryKinds, allKinds = "mpi_memory_alloc_kinds", "mpi,system"

// The hints that the standard reserves, with their defaults. Others are not reported back.
var (
	commHints = info.Of("mpi_assert_no_any_tag", "false", "mpi_assert_no_any_source", "false",
		"mpi_assert_exact_length", "false", "mpi_assert_allow_overtaking", "false",
		"mpi_assert_strict_persistent_collective_ordering", "false")
	winHints = info.Of("no_locks", "false", "accumulate_ordering", "rar,raw,war,waw", "accumulate_ops", "same_op_no_op",
		"mpi_accumulate_granularity", "0", "same_size", "false", "same_disp_unit", "false", "alloc_shared_noncontig", "false")
)

// overlay returns base with the values that given has for its keys.
func overlay(base, given *info.Info) *info.Info {
	result := base.Clone()
	for _, key := range base.Keys() {
		if value, ok := given.Get(key); ok {
			result.Set(key, value)
		}
	}
	return result
}

// setHints changes the hints that an info object names, and keeps the others.
func (r *Rank) setHints(o *object, defaults *info.Info, h handle) {
	o.info = overlay(overlay(defaults, o.info), r.hints(h))
}

// reportHints returns defaults as a new info object, with the values that o was given for their keys.
func (r *Rank) reportHints(o *object, defaults *info.Info, result out) {
	used := overlay(defaults, o.info)
	used.Set(memoryKinds, allKinds)
	r.addInfo(used, result)
}

func (r *Rank) mpiCommSetInfo(c *comm, h handle) { r.setHints(&c.object, commHints, h) }

func (r *Rank) mpiCommGetInfo(c *comm, result out) { r.reportHints(&c.object, commHints, result) }

func (r *Rank) mpiWinSetInfo(w *win, h handle) { r.setHints(&w.object, winHints, h) }

func (r *Rank) mpiWinGetInfo(w *win, result out) { r.reportHints(&w.object, winHints, result) }

// objectName is a name as the standard stores it: cut to fit, and without trailing spaces.
func objectName(name string) string {
	return strings.Clone(strings.TrimRight(name[:min(len(name), abi.MaxObjectName-1)], " "))
}

func (r *Rank) getName(name string, buffer memory.Ptr, length out) {
	length.set(r.setString(buffer, abi.MaxObjectName, name, "the name"))
}

func (r *Rank) mpiCommSetName(c *comm, name string) { c.name = objectName(name) }

func (r *Rank) mpiCommGetName(h handle, buffer memory.Ptr, length out) {
	name := commKind.nullAs
	if h != abi.CommNull {
		name = r.comm(h).name
	}
	r.getName(name, buffer, length)
}

func (r *Rank) mpiWinSetName(w *win, name string) { w.name = objectName(name) }

func (r *Rank) mpiWinGetName(h handle, buffer memory.Ptr, length out) {
	name := winKind.nullAs
	if h != abi.WinNull {
		name = r.win(h).name
	}
	r.getName(name, buffer, length)
}

func (r *Rank) mpiTypeSetName(h handle, name string) { r.dataType(h).name = objectName(name) }

func (r *Rank) mpiTypeGetName(h handle, buffer memory.Ptr, length out) {
	name := typeKind.nullAs
	if h != abi.DatatypeNull {
		name = r.dataType(h).name
	}
	r.getName(name, buffer, length)
}
