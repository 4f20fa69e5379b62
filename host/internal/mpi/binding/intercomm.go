package binding

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/group"
)

func (r *Rank) mpiIntercommCreate(c *comm, leader int, peerHandle handle, remoteLeader, tag int, result out) {
	r.checkIntra(c)
	r.checkRank(c.group, leader, "local leader")
	var theirs []int
	if c.rank == leader {
		theirs = r.swapGroups(r.otherComm(peerHandle), remoteLeader, tag, c.group)
	}
	remote := share(r, c, theirs, func(all []numbers) *group.Group { return r.disjointGroup(all[leader], c.group) })
	if remote == nil {
		r.fail(abi.ErrComm, "the two groups overlap, or the ranks do not agree on their leader")
	}
	result.setHandle(r.addComm(r.connect(c.group, remote, 0), c.errhandler))
}

// swapGroups sends the world ranks of g to the other leader, and returns those of its group.
func (r *Rank) swapGroups(peer *comm, leader, tag int, g *group.Group) []int {
	r.checkRank(peer.peers, leader, "remote leader")
	r.checkTag(tag)
	mine := make([]byte, 0, 4*g.Size())
	for _, rank := range g.Ranks() {
		mine = le.AppendUint32(mine, uint32(rank))
	}
	room := make([]byte, 4*r.node.world.Size())
	send := r.outgoing(transferOf(datatype.Raw(mine)), peer, leader, tag)
	receive := r.incoming(transferOf(datatype.Raw(room)), peer, leader, tag)
	send.Context = derive(peer.context, forLeaders)
	receive.Context = send.Context
	r.await(r.sendrecv(send, receive), nil)
	theirs := make([]int, receive.Received()/4)
	for i := range theirs {
		theirs[i] = int(le.Uint32(room[4*i:]))
	}
	return theirs
}

// disjointGroup returns the group of some world ranks, or nil if there are none or local has one of them.
func (r *Rank) disjointGroup(list numbers, local *group.Group) *group.Group {
	ranks := make([]job.Rank, list.len())
	for i := range ranks {
		ranks[i] = job.Rank(list.at(i))
		if local.Find(ranks[i]) >= 0 || r.node.world.Find(ranks[i]) < 0 {
			return nil
		}
	}
	if len(ranks) == 0 {
		return nil
	}
	return group.Of(ranks)
}

// connect joins a new intercommunicator between two groups.
func (r *Rank) connect(local, remote *group.Group, tag uint64) *comm {
	a, b := local.Hash(), remote.Hash()
	c := r.join(r.contexts.next(worldContext, forLeaders, min(a, b), max(a, b), tag), local, remote)
	r.barrier(c)
	return c
}

func (r *Rank) mpiIntercommCreateFromGroups(localHandle handle, leader int, remoteHandle handle, remoteLeader int,
	tag string, infoHandle handle, e *errhandler, result out) {
	r.owner.session = r.heldGroup(localHandle).session
	local, hints := r.group(localHandle), r.hints(infoHandle)
	if local.Find(r.id) < 0 || remoteHandle == abi.GroupEmpty {
		result.set(abi.CommNull)
		return
	}
	r.checkRank(local, leader, "local leader")
	// Only the leader need know the remote group.
	c := r.join(r.contexts.next(worldContext, forGroup, local.Hash(), hashText(tag)), local, nil)
	defer r.leave(c)
	var theirs []int
	if c.rank == leader {
		g := r.group(remoteHandle)
		r.checkRank(g, remoteLeader, "remote leader")
		for _, rank := range g.Ranks() {
			theirs = append(theirs, int(rank))
		}
	}
	remote := share(r, c, theirs, func(all []numbers) *group.Group { return r.disjointGroup(all[leader], local) })
	if remote == nil {
		r.fail(abi.ErrGroup, "the two groups overlap, or the ranks do not agree on their leader")
	}
	inter := r.connect(local, remote, hashText(tag))
	inter.info = hints.Clone()
	result.setHandle(r.addComm(inter, e))
}

func (r *Rank) mpiIntercommMerge(c *comm, high bool, result out) {
	r.checkInter(c)
	first, second := c.ordered()
	merged := share(r, c, []int{toInt(high)}, func(all []numbers) *group.Group {
		if all[0].at(0) > all[first.Size()].at(0) {
			return group.Concat(second, first)
		}
		return group.Concat(first, second)
	})
	result.setHandle(r.addChild(c, r.join(c.childContext(), merged, nil)))
}
