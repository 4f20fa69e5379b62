package binding

import (
	"slices"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/info"
)

// duplicate makes a copy of c without waiting for its other ranks.
func (r *Rank) duplicate(c *comm, hints *info.Info, result out) {
	dup := r.join(c.childContext(), c.group, c.remote)
	dup.topology, dup.info = c.topology, hints.Clone()
	h := r.addComm(dup, c.errhandler)
	if err := r.copyAttributes(&dup.attributes, c.attributes, h, c.handle); err != nil {
		r.freeComm(h)
		result.set(abi.CommNull)
		r.must(err)
	}
	result.setHandle(h)
}

func (r *Rank) mpiCommDup(c *comm, result out) { r.mpiCommDupWithInfo(c, abi.InfoNull, result) }

func (r *Rank) mpiCommDupWithInfo(c *comm, infoHandle handle, result out) {
	hints := r.hints(infoHandle)
	r.barrier(c)
	r.duplicate(c, hints, result)
}

func (r *Rank) mpiCommIdup(c *comm, result, request out) {
	r.mpiCommIdupWithInfo(c, abi.InfoNull, result, request)
}

func (r *Rank) mpiCommIdupWithInfo(c *comm, infoHandle handle, result, request out) {
	r.duplicate(c, r.hints(infoHandle), result)
	r.startCollective(c, plan{Call: r.prepare(c, coll.Barrier)}, request)
}

func (r *Rank) mpiCommSplit(c *comm, color, key int, result out) {
	if color < 0 && color != abi.Undefined {
		r.fail(abi.ErrArg, "the color is %d: it must be MPI_UNDEFINED or at least 0", color)
	}
	result.setHandle(r.addChild(c, r.split(c, color, key)))
}

// addChild gives a handle to a communicator made from parent. A rank that is left out has nil.
func (r *Rank) addChild(parent, child *comm) handle {
	if child == nil {
		return abi.CommNull
	}
	return r.addComm(child, parent.errhandler)
}

// split joins the communicator of the ranks that give the same color, or returns nil for MPI_UNDEFINED.
func (r *Rank) split(c *comm, color, key int) *comm {
	first, second := c.ordered()
	sides := share(r, c, []int{color, key}, func(all []numbers) [2]map[int]*group.Group {
		return [2]map[int]*group.Group{byColor(first, all[:first.Size()]), byColor(second, all[first.Size():])}
	})
	context := derive(c.childContext(), uint64(color))
	local, remote := sides[0][color], sides[1][color]
	if first != c.group {
		local, remote = remote, local
	}
	if local == nil || c.remote != nil && remote == nil {
		return nil
	}
	return r.join(context, local, remote)
}

// byColor sorts the ranks of g, with their colors and keys, into groups.
func byColor(g *group.Group, choices []numbers) map[int]*group.Group {
	members := map[int][]int{}
	for i, choice := range choices {
		if color := choice.at(0); color != abi.Undefined {
			members[color] = append(members[color], i)
		}
	}
	groups := make(map[int]*group.Group, len(members))
	for color, list := range members {
		slices.SortStableFunc(list, func(a, b int) int { return choices[a].at(1) - choices[b].at(1) })
		ranks := make([]job.Rank, len(list))
		for i, member := range list {
			ranks[i] = g.At(member)
		}
		groups[color] = group.Of(ranks)
	}
	return groups
}

func (r *Rank) mpiCommSplitType(c *comm, splitType, key int, infoHandle handle, result out) {
	hints, color := r.hints(infoHandle), abi.Undefined
	resource, _ := hints.Get("mpi_hw_resource_type")
	pset, _ := hints.Get("mpi_pset_name")
	switch guided := splitType == abi.CommTypeHwGuided || splitType == abi.CommTypeResourceGuided; {
	case splitType == abi.CommTypeShared || guided && resource == "mpi_shared_memory":
		color = int(r.node.spec.Placement[r.id])
		if r.node.spec.ShareAcrossHosts {
			color = 0
		}
	case splitType == abi.CommTypeHwUnguided && r.node.countNodes(c) > 1 && !r.node.spec.ShareAcrossHosts:
		// The info object hears what the ranks were split by.
		color = int(r.node.spec.Placement[r.id])
		if r.infos.find(infoHandle) != nil {
			r.mpiInfoSet(infoHandle, "mpi_hw_resource_type", "mpi_shared_memory")
		}
	case splitType == abi.CommTypeResourceGuided && pset == "mpi://WORLD":
		color = 0
	case splitType == abi.CommTypeResourceGuided && pset == "mpi://SELF":
		color = int(r.id)
	case !guided && splitType != abi.CommTypeHwUnguided && splitType != abi.Undefined:
		r.fail(abi.ErrArg, "%d is no split type", splitType)
	}
	result.setHandle(r.addChild(c, r.split(c, color, key)))
}

// subgroup looks up a group whose ranks must all be in c.
func (r *Rank) subgroup(c *comm, h handle) *group.Group {
	g := r.group(h)
	if c.group == r.node.world {
		return g
	}
	for i := range g.Size() {
		if c.group.Find(g.At(i)) < 0 {
			r.fail(abi.ErrGroup, "world rank %d is in the group, and not in the communicator", g.At(i))
		}
	}
	return g
}

func (r *Rank) mpiCommCreate(c *comm, h handle, result out) {
	g := r.subgroup(c, h)
	color, key := abi.Undefined, g.Find(r.id)
	if key >= 0 && c.remote == nil {
		color = int(g.At(0)) // ranks may give different groups that do not overlap
	} else if key >= 0 {
		color = 0
	}
	result.setHandle(r.addChild(c, r.split(c, color, key)))
}

func (r *Rank) mpiCommCreateGroup(c *comm, h handle, tag int, result out) {
	r.checkIntra(c)
	r.checkTag(tag)
	var child *comm
	if g := r.subgroup(c, h); g.Find(r.id) >= 0 {
		child = r.join(c.contexts.next(c.context, forGroup, g.Hash(), uint64(tag)), g, nil)
		r.barrier(child)
	}
	result.setHandle(r.addChild(c, child))
}

// futureHandler looks up the error handler for a communicator that has no parent. The current call answers to it too.
func (r *Rank) futureHandler(handler handle) *errhandler {
	e := r.errhandlerFor(commKind, handler)
	r.own(&object{handle: abi.CommNull, errhandler: e})
	return e
}

func (r *Rank) mpiCommCreateFromGroup(h handle, tag string, infoHandle handle, e *errhandler, result out) {
	r.owner.session = r.heldGroup(h).session
	g, hints := r.group(h), r.hints(infoHandle)
	if g.Find(r.id) < 0 {
		result.set(abi.CommNull)
		return
	}
	c := r.join(r.contexts.next(worldContext, forGroup, g.Hash(), hashText(tag)), g, nil)
	c.info = hints.Clone()
	r.barrier(c)
	result.setHandle(r.addComm(c, e))
}
