package coll

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
)

// mismatch compares the calls themselves, since the work reads their arguments and signatures can collide.
func (r *round) mismatch() error {
	inter, first := r.comm.inter(), r.calls[0]
	id := first.identity(inter)
	other := slices.IndexFunc(r.calls, func(c *Call) bool { return c.identity(inter) != id })
	if other < 0 {
		return r.mismatchOfRoots()
	}
	class := abi.ErrOther
	if r.calls[other].hash == first.hash {
		class = map[bool]int{true: abi.ErrCount, false: abi.ErrRoot}[first.Kind == Allreduce]
	}
	return mpierr.New(class, "the ranks are in different collectives: rank %d called %s, and rank %d called %s",
		r.worldRank(0), first, r.worldRank(other), r.calls[other])
}

// mismatchOfRoots checks a collective between two groups. Only the root's own group may have ranks that take no part.
func (r *round) mismatchOfRoots() error {
	t := r.comm
	if !t.inter() || !r.calls[0].Kind.hasRoot() {
		return nil
	}
	ranks, root := t.local().ranks, r.root()
	for slot, rank := range ranks {
		var right bool
		switch given := r.calls[slot].Root; {
		case root == NoRoot: // it is on another node, and in the one group that this node has
			right = t.facing(rank) == t.facing(ranks[0])
		case rank != root && t.facing(rank) == t.facing(root):
			right = given == NoRoot
		default:
			right = given == root
		}
		if !right {
			return mpierr.New(abi.ErrRoot, "rank %d's root does not fit the others': on an intercommunicator the root gives MPI_ROOT, "+
				"the rest of its group MPI_PROC_NULL, and the other group the root's rank", r.worldRank(slot))
		}
	}
	return nil
}
