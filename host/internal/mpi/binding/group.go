package binding

import (
	"wrun/abi"
	"wrun/host/internal/mpi/group"
)

// heldGroup is the object of an MPI_Group.
type heldGroup struct {
	*group.Group
	session *session // that it derives from, if any
}

var emptyGroup = &heldGroup{Group: group.Empty}

func (r *Rank) heldGroup(h handle) *heldGroup {
	if h == abi.GroupEmpty {
		return emptyGroup
	}
	return r.groups.get(r, h)
}

func (r *Rank) group(h handle) *group.Group { return r.heldGroup(h).Group }

func (r *Rank) addGroup(g *group.Group, s *session) handle {
	if g.Size() == 0 {
		return abi.GroupEmpty
	}
	return r.groups.add(r, &heldGroup{g, s})
}

func (r *Rank) mpiGroupFree(variable out) {
	r.group(variable.handle())
	r.groups.remove(variable.handle())
	variable.set(abi.GroupNull)
}

func (r *Rank) mpiGroupSize(h handle, size out) { size.set(r.group(h).Size()) }

func (r *Rank) mpiGroupRank(h handle, rank out) { rank.set(orUndefined(r.group(h).Find(r.id))) }

func orUndefined(position int) int {
	if position < 0 {
		return abi.Undefined
	}
	return position
}

func (r *Rank) mpiGroupCompare(a, b handle, result out) {
	result.set(group.Compare(r.group(a), r.group(b)))
}

func (r *Rank) mpiGroupTranslateRanks(fromHandle handle, n int, given array, toHandle handle, result array) {
	from := r.group(fromHandle)
	to := r.group(toHandle)
	ranks := r.ints(given, r.length(n, "n"))
	for i, rank := range ranks {
		if rank != abi.ProcNull {
			r.checkRank(from, rank, "rank to translate")
			ranks[i] = orUndefined(to.Find(from.At(rank)))
		}
	}
	r.setInts(result, ranks)
}

func (r *Rank) combineGroups(first, second handle, combine func(a, b *group.Group) *group.Group, result out) {
	a := r.heldGroup(first)
	result.setHandle(r.addGroup(combine(a.Group, r.group(second)), a.session))
}

func (r *Rank) mpiGroupUnion(a, b handle, result out) { r.combineGroups(a, b, group.Union, result) }

func (r *Rank) mpiGroupIntersection(a, b handle, result out) {
	r.combineGroups(a, b, group.Intersection, result)
}

func (r *Rank) mpiGroupDifference(a, b handle, result out) {
	r.combineGroups(a, b, group.Difference, result)
}

func (r *Rank) selectRanks(h handle, ranks []int, choose func(*group.Group, []int) (*group.Group, error), result out) {
	from := r.heldGroup(h)
	g, err := choose(from.Group, ranks)
	r.must(err)
	result.setHandle(r.addGroup(g, from.session))
}

func (r *Rank) mpiGroupIncl(h handle, n int, ranks array, result out) {
	r.selectRanks(h, r.ints(ranks, r.length(n, "n")), (*group.Group).Include, result)
}

func (r *Rank) mpiGroupExcl(h handle, n int, ranks array, result out) {
	r.selectRanks(h, r.ints(ranks, r.length(n, "n")), (*group.Group).Exclude, result)
}

func (r *Rank) expandRanges(h handle, n int, ranges array) []int {
	ranks, err := r.group(h).Expand(r.ints(ranges, 3*r.length(n, "n")))
	r.must(err)
	return ranks
}

func (r *Rank) mpiGroupRangeIncl(h handle, n int, ranges array, result out) {
	r.selectRanks(h, r.expandRanges(h, n, ranges), (*group.Group).Include, result)
}

func (r *Rank) mpiGroupRangeExcl(h handle, n int, ranges array, result out) {
	r.selectRanks(h, r.expandRanges(h, n, ranges), (*group.Group).Exclude, result)
}
