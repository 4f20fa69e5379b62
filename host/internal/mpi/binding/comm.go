package binding

import (
	"hash/crc64"
	"slices"

	"wrun/abi"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/topology"
	"wrun/host/internal/transport/wire"
)

// comm is a rank's view of a communicator.
type comm struct {
	object
	context   wire.Context
	group     *group.Group
	remote    *group.Group // nil in an intracommunicator
	peers     *group.Group // whom its calls name: remote, or else group
	rank      int
	member    *coll.Member
	charged   int    // of the rank's account, for the member
	rounds    uint64 // blocking collectives
	isUntimed bool   // the present one is the simulator's own

	topology topology.Topology
	pool     bufferPool
	contexts contexts
	// A rank may send to itself, so it counts these apart from its receives.
	partitionedSends contexts
}

const (
	worldContext wire.Context = iota + 1
	selfContext
	finalizeContext
)

// What a derived context is for.
const (
	forChild uint64 = iota
	forGroup
	forLeaders
	forNeighbors
	forPartitions
)

// derive hashes a context from another. Ranks that derive alike agree on it without a word;
// with 64 bits, two of a job's contexts are all but certain to differ.
func derive(parent wire.Context, parts ...uint64) wire.Context {
	return wire.Context(group.Mix(uint64(parent), group.Mix(parts...)))
}

func hashText(text string) uint64 { return crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ISO)) }

// contexts counts how often a rank has derived a context in each way.
type contexts map[wire.Context]uint64

// next returns a new context. The nth call with the same arguments gives the same one on every rank.
func (c *contexts) next(parent wire.Context, parts ...uint64) wire.Context {
	if *c == nil {
		*c = contexts{}
	}
	key := derive(parent, parts...)
	(*c)[key]++
	return derive(key, (*c)[key])
}

// childContext returns the context of the next thing that all of c's ranks make together.
func (c *comm) childContext() wire.Context { return c.contexts.next(c.context, forChild) }

// join returns a communicator that has no handle. Every rank of its groups must join it.
func (r *Rank) join(context wire.Context, local, remote *group.Group) *comm {
	c := &comm{context: context, group: local, remote: remote, peers: local, rank: local.Find(r.id)}
	c.errhandler = errorsAreFatal
	if remote != nil {
		c.peers = remote
	}
	first, second := c.ordered()
	c.member = r.node.collectives.Join(context, first, second, r.id, r.task)
	return c
}

// leave undoes join.
func (r *Rank) leave(c *comm) {
	c.member.Leave()
	r.hold(-c.charged)
}

// ordered returns the groups in an order that both sides of an intercommunicator agree on.
func (c *comm) ordered() (first, second *group.Group) {
	if c.remote != nil && c.remote.At(0) < c.group.At(0) {
		return c.remote, c.group
	}
	return c.group, c.remote
}

// firstJointRank returns where one of c's groups starts in that order.
func (c *comm) firstJointRank(g *group.Group) int {
	if first, _ := c.ordered(); first != g {
		return first.Size()
	}
	return 0
}

// addComm gives a new communicator its handle and its error handler. It joins the session of the call's owner.
func (r *Rank) addComm(c *comm, e *errhandler) handle {
	c.errhandler = e
	c.session = r.owner.session
	c.handle = r.comms.add(r, c)
	return c.handle
}

// comm looks up the communicator that the current call is on.
func (r *Rank) comm(h handle) *comm {
	c := r.otherComm(h)
	r.own(&c.object)
	return c
}

// otherComm looks up a communicator whose error handler has no say in the current call.
func (r *Rank) otherComm(h handle) *comm {
	if h != abi.CommWorld && h != abi.CommSelf {
		return r.comms.get(r, h)
	}
	if !r.Unfinalized() {
		r.checkRunning()
	}
	if h == abi.CommWorld {
		return r.world
	}
	return r.self
}

func (r *Rank) checkIntra(c *comm) {
	if c.remote != nil {
		r.fail(abi.ErrComm, "it is not defined on an intercommunicator")
	}
}

func (r *Rank) checkInter(c *comm) {
	if c.remote == nil {
		r.fail(abi.ErrComm, "the communicator is not an intercommunicator")
	}
}

// barrier synchronises c's ranks on behalf of the current call.
func (r *Rank) barrier(c *comm) {
	r.runCollective(c, r.mpiBarrier(c))
}

// share gives all of c's ranks the result of build on every rank's numbers. It runs once a node, so the
// result must not be changed. On an intercommunicator the ranks are in the order of c.ordered.
func share[T any](r *Rank, c *comm, mine []int, build func(all []numbers) T) T {
	value := make([]byte, 0, 8*len(mine))
	for _, n := range mine {
		value = le.AppendUint64(value, uint64(n))
	}
	r.publish()
	c.rounds++
	done := r.hook.arriving(c, blocking, r.prepare(c, coll.Barrier))
	result, err := coll.Share(c.member, r.call.Label, value, func(values [][]byte) T {
		all := make([]numbers, len(values))
		for i, v := range values {
			all[i] = v
		}
		return build(all)
	})
	done.ended()
	r.must(err)
	return result
}

// numbers is what one rank gave to share.
type numbers []byte

func (n numbers) len() int { return len(n) / 8 }

// at returns a number, or 0 past the end.
func (n numbers) at(i int) int {
	if i >= n.len() {
		return 0
	}
	return int(le.Uint64(n[8*i:]))
}

// everyone reports whether ok holds on all of c's ranks.
func (r *Rank) everyone(c *comm, ok bool) bool {
	return share(r, c, []int{toInt(ok)}, func(all []numbers) bool {
		return !slices.ContainsFunc(all, func(n numbers) bool { return n.at(0) == 0 })
	})
}

func (r *Rank) mpiCommRank(c *comm, rank out) {
	rank.set(c.rank)
	r.shortcut.listComm(r, c)
}

func (r *Rank) mpiCommSize(c *comm, size out) {
	size.set(c.group.Size())
	r.shortcut.listComm(r, c)
}

func (r *Rank) mpiCommGroup(c *comm, g out) { g.setHandle(r.addGroup(c.group, c.session)) }

func (r *Rank) mpiCommTestInter(c *comm, flag out) { flag.setBool(c.remote != nil) }

func (r *Rank) mpiCommRemoteSize(c *comm, size out) {
	r.checkInter(c)
	size.set(c.remote.Size())
}

func (r *Rank) mpiCommRemoteGroup(c *comm, g out) {
	r.checkInter(c)
	g.setHandle(r.addGroup(c.remote, c.session))
}

func (r *Rank) mpiCommCompare(a *comm, other handle, result out) {
	switch b := r.otherComm(other); {
	case a == b:
		result.set(abi.Ident)
	case (a.remote == nil) != (b.remote == nil):
		result.set(abi.Unequal)
	default: // the constants rise from MPI_IDENT to MPI_UNEQUAL
		result.set(max(abi.Congruent, group.Compare(a.group, b.group), group.Compare(a.peers, b.peers)))
	}
}

// mpiCommGetParent finds none, since no rank is ever spawned.
func (r *Rank) mpiCommGetParent(parent out) { parent.set(abi.CommNull) }

func (r *Rank) mpiCommFree(variable out) {
	c := r.comm(variable.handle())
	if c == r.world || c == r.self {
		r.fail(abi.ErrComm, "%s cannot be freed", c.name)
	}
	r.deleteAttributes(&c.attributes, c.handle)
	r.freeComm(c.handle)
	variable.set(abi.CommNull)
}

// freeComm looks its communicator up again, since an attribute's function may have freed it.
func (r *Rank) freeComm(h handle) {
	c := r.comms.get(r, h)
	c.pool.drain(r)
	r.leave(c)
	r.comms.remove(h)
	r.shortcut.forgetComms()
}

func (r *Rank) mpiCommDisconnect(variable out) {
	if c := r.comm(variable.handle()); c != r.world && c != r.self {
		r.barrier(c)
	}
	r.mpiCommFree(variable)
}
