// Package coll runs MPI's collectives.
//
// The ranks of a node hand in their arguments, and the last to come does the whole node's work: it copies
// and combines straight between their memories, and speaks for them all to the other nodes.
// So a collective crosses the network once a node, and a reduction's order depends on the placement alone.
//
// Within one node, small data is staged in the round, and large data is shared out among the ranks that wait.
package coll

import (
	"slices"
	"sync"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Table holds a node's communicators, and what other nodes have sent them.
type Table struct {
	net         *wire.Network
	synchronous bool // no rank leaves a blocking collective before all on its node have come

	mu      sync.Mutex
	tasks   []*sched.Task // by world rank
	comms   map[wire.Context]*communicator
	inboxes map[inboxKey]*inbox
}

// NewTable returns the table of one node.
func NewTable(net *wire.Network, synchronous bool) *Table {
	return &Table{
		net: net, synchronous: synchronous, tasks: make([]*sched.Task, len(net.Placement)),
		comms: map[wire.Context]*communicator{}, inboxes: map[inboxKey]*inbox{},
	}
}

// communicator is a node's share of a communicator. Its ranks are joint ranks: in an intercommunicator,
// they number both groups in turn.
type communicator struct {
	table   *Table
	context wire.Context
	group   *group.Group
	split   int // the size of the first group; of the whole communicator in an intracommunicator
	nodes   []*node
	here    int  // this node's place in nodes
	blocks  bool // each node's ranks are consecutive
	members int  // local ones that have not left; guarded by table.mu

	tasks []*sched.Task // by slot, which is the place among the communicator's ranks on this node
	ring  []atomic.Pointer[round]
	_     [64]byte // all of the above is only read

	scratch []byte // of the blocking rounds
	mu      sched.Mutex
	started map[uint64]*round // by key, until the last rank has come
	spare   atomic.Pointer[round]
}

type node struct {
	id    job.NodeID
	ranks []int        // ascending
	ahead atomic.Int64 // bytes sent there since the last receipt was asked for
}

// span is the joint ranks from lo up to, but not including, hi.
type span struct{ lo, hi int }

// within returns the node's ranks in s, and the position of the first among all its ranks.
func (n *node) within(s span) (ranks []int, first int) {
	first, _ = slices.BinarySearch(n.ranks, s.lo)
	last, _ := slices.BinarySearch(n.ranks, s.hi)
	return n.ranks[first:last], first
}

func (t *communicator) local() *node { return t.nodes[t.here] }

func (t *communicator) inter() bool { return t.split < t.group.Size() }

// isAlone reports whether a round has nothing to wait for once the node's ranks have come.
func (t *communicator) isAlone() bool { return len(t.nodes) == 1 && !t.inter() }

// sides returns each group with the one that it sends to.
func (t *communicator) sides() [][2]span {
	first := span{0, t.split}
	second := span{t.split, t.group.Size()}
	if t.inter() {
		return [][2]span{{first, second}, {second, first}}
	}
	return [][2]span{{first, first}}
}

// facing returns the group that a rank exchanges data with.
func (t *communicator) facing(rank int) span {
	if t.inter() && rank < t.split {
		return span{t.split, t.group.Size()}
	}
	return span{0, t.split}
}

// nodeOf returns the place in nodes of a rank's node.
func (t *communicator) nodeOf(rank int) int {
	id := t.table.net.Placement[t.group.At(rank)]
	return slices.IndexFunc(t.nodes, func(n *node) bool { return n.id == id })
}

// Member is one rank's part in a communicator.
type Member struct {
	_          [64]byte // ranks write their own members all the time
	comm       *communicator
	slot       int // among the communicator's ranks on this node
	task       *sched.Task
	started    uint64 // nonblocking and persistent collectives
	begun      uint64 // blocking ones
	ended      uint64 // how many of those are known to have ended
	stagesWide bool   // it has staged more than tinyBytes
	isBusy     bool   // a thread is in a blocking call
	wait       blockingWait
	call       Call
	kept       []*Call // see keepCall
	_          [64]byte
}

// Join makes rank a member of the communicator of a context. Every member must join, with the same groups.
// An intracommunicator has no second group.
func (h *Table) Join(context wire.Context, first, second *group.Group, rank job.Rank, task *sched.Task) *Member {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tasks[rank] = task
	t := h.comms[context]
	if t == nil {
		t = h.newCommunicator(context, first, second)
		h.comms[context] = t
	}
	m := &Member{comm: t, task: task}
	m.slot, _ = slices.BinarySearch(t.local().ranks, t.group.Find(rank))
	// Every rank joins the world before any runs, so a later communicator has all its tasks from the start.
	if t.tasks[m.slot] == nil {
		t.tasks[m.slot] = task
	}
	return m
}

func (h *Table) newCommunicator(context wire.Context, first, second *group.Group) *communicator {
	t := &communicator{table: h, context: context, group: first, split: first.Size(), blocks: true}
	if second != nil {
		t.group = group.Concat(first, second)
	}
	places := map[job.NodeID]int{}
	for rank := range t.group.Size() {
		id := h.net.Placement[t.group.At(rank)]
		place, seen := places[id]
		if !seen {
			place = len(t.nodes)
			places[id] = len(t.nodes)
			t.nodes = append(t.nodes, &node{id: id})
		}
		t.blocks = t.blocks && place == len(t.nodes)-1
		t.nodes[place].ranks = append(t.nodes[place].ranks, rank)
	}
	t.here = places[h.net.Self]
	t.members = len(t.local().ranks)
	for _, rank := range t.local().ranks {
		t.tasks = append(t.tasks, h.tasks[t.group.At(rank)])
	}
	t.ring = make([]atomic.Pointer[round], ringSize(t.members))
	return t
}

// Leave gives up the member's part. Collectives that it has started go on.
func (m *Member) Leave() {
	m.Settle()
	t := m.comm
	t.table.mu.Lock()
	defer t.table.mu.Unlock()
	t.members--
	if t.members == 0 {
		delete(t.table.comms, t.context)
	}
}

// Nodes returns the number of nodes that the communicator's ranks are on.
func (m *Member) Nodes() int { return len(m.comm.nodes) }
