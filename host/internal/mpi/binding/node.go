package binding

import (
	"errors"
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/check"
	"wrun/host/internal/tools/memcheck"
	"wrun/host/internal/tools/trace"
	"wrun/host/internal/transport/wire"
)

// Node is the MPI state that the ranks of one node share.
type Node struct {
	spec        *job.Spec
	net         *wire.Network
	world       *group.Group
	router      *p2p.Router
	collectives *coll.Table
	windows     *rma.Table
	relay       *check.Relay // nil unless the job is checked
	gaps        memcheck.Post
	simulated   *simulate.World // nil unless the run is seeded
	delays      []*rma.Delay    // by rank, if it is
	tracer      *trace.Recorder // nil unless it is traced
	parsers     []wire.Parser   // by sending node
	guests      sync.Map        // a Guest of each program that runs here, by the program's index
}

// NewNode returns the state of a node. link is nil in a job of one process, and simulated unless the job is seeded.
func NewNode(spec *job.Spec, id job.NodeID, s *sched.Scheduler, link job.Link, simulated *simulate.World) *Node {
	net := &wire.Network{Self: id, Nodes: len(spec.Hosts), Placement: spec.Placement, Scheduler: s, Link: link}
	if simulated != nil {
		net.Nodes = 1
		net.Placement = make([]job.NodeID, len(spec.Placement))
	}
	n := &Node{spec: spec, net: net, world: group.Range(0, len(spec.Placement)), router: p2p.NewRouter(net), simulated: simulated}
	if simulated != nil {
		n.router.Simulate(simulated)
	}
	// A program must not rely on a collective's returning early, and these runs are there to find out if it does.
	n.collectives = coll.NewTable(net, spec.Check || simulated != nil)
	n.windows = rma.NewTable(net, n.place)
	if spec.Check {
		n.relay = check.NewRelay(net, n.place)
	}
	if spec.Trace {
		n.tracer = trace.NewRecorder(net, trace.MaxEvents)
	}
	if link != nil {
		n.parsers = make([]wire.Parser, net.Nodes)
		s.SetPoll(link.Poll)
	}
	return n
}

// place returns the source line of any rank's call, if its program runs on this node too.
func (n *Node) place(rank job.Rank, site job.Site) string {
	if g, ok := n.guests.Load(n.spec.ProgramOf(rank)); ok {
		return g.(Guest).Place(site)
	}
	return ""
}

// countNodes returns how many nodes, real or simulated, a communicator's ranks are on.
func (n *Node) countNodes(c *comm) int {
	if n.simulated == nil || len(n.spec.Hosts) == 1 {
		return c.member.Nodes()
	}
	nodes := map[job.NodeID]bool{}
	for place := range c.group.Size() {
		nodes[n.spec.Placement[c.group.At(place)]] = true
	}
	return len(nodes)
}

// Receive applies a record from another node. It is a job.Receiver.
func (n *Node) Receive(from job.NodeID, record []byte) error {
	parsed, body, err := n.parsers[from].Parse(record)
	switch r := parsed.(type) {
	case *wire.Message:
		return n.router.OnMessage(from, r, body)
	case *wire.Accept:
		return n.router.OnAccept(from, r)
	case *wire.Data:
		return n.router.OnData(from, r, body)
	case *wire.Cancel:
		return n.router.OnCancel(from, r)
	case *wire.Credit:
		return n.router.OnCredit(r)
	case *wire.Piece:
		n.collectives.OnPiece(from, r, body)
	case *wire.Access:
		return n.windows.OnAccess(from, r, body)
	case *wire.Reply:
		return n.windows.OnReply(from, r, body)
	case *wire.Flush:
		return n.windows.OnFlush(from, r)
	case *wire.Lock:
		return n.windows.OnLock(from, r)
	case *wire.Signal:
		return n.windows.OnSignal(from, r)
	case *wire.Fault:
		n.windows.OnFault(r, body)
	case *wire.Update:
		return n.windows.OnUpdate(from, r, body)
	case *wire.Clock:
		if n.tracer == nil {
			return errors.New("a question for the time, in a job that is not traced")
		}
		n.tracer.OnClock(from, r)
	case *wire.Gaps:
		return n.onGaps(r, body)
	case *wire.Observation:
		if n.relay == nil {
			return errors.New("an event for the checker, in a job that has none")
		}
		return n.relay.OnObservation(from, r, body)
	}
	return err
}

// RemoteWaits says whom ranks of other nodes wait for at this node's locks, which their own nodes cannot know.
// Each has only Rank and For, which replaces that of the rank's own Wait.
func (n *Node) RemoteWaits() []job.Wait { return n.windows.RemoteWaits() }

// Findings returns what the checker has found, on the one node that has it.
func (n *Node) Findings() []job.Finding {
	if n.relay == nil {
		return nil
	}
	return n.relay.Findings()
}

// Close gives back what the ranks left allocated. The ranks and the link must have stopped.
func (n *Node) Close() {
	n.windows.Close()
}
