package rma

import (
	"slices"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

const (
	// maxFetching bounds the replies that a handle has asked for. A target's node queues them without waiting.
	maxFetching = 2 << 20
	// fetchOverhead is what each counts as besides its data.
	fetchOverhead = 256
)

// Request counts answers that are still to come. It is a sched.Condition.
type Request struct{ pending atomic.Int32 }

// Ready reports whether all have come.
func (r *Request) Ready() bool { return r.pending.Load() == 0 }

// link is a handle's traffic with another node.
type link struct {
	Request
	node        job.NodeID
	unconfirmed bool // records have gone there since the last one with a ticket
	listed      bool // in Handle.unsettled
}

// answer is what to do with a Reply.
type answer struct {
	from    job.NodeID
	task    *sched.Task
	counted [2]*Request

	fetching *atomic.Int64
	result   datatype.Buffer
	offset   int
	size     int
}

// expect issues a ticket whose Reply counts down the requests of a.
func (t *Table) expect(a answer) wire.Ticket {
	for _, r := range a.counted {
		if r != nil {
			r.pending.Add(1)
		}
	}
	return t.tickets.Issue(a)
}

// OnReply stores fetched data and wakes the rank that waits for it.
func (t *Table) OnReply(from job.NodeID, r *wire.Reply, body []byte) error {
	a, ok := t.tickets.Redeem(r.Ticket)
	if !ok || a.from != from || len(body) != a.size && len(body) != 0 {
		return errRecord
	}
	if a.size > 0 {
		a.result.Unpack(body, a.offset)
		a.fetching.Add(-int64(a.size + fetchOverhead))
	}
	for _, request := range a.counted {
		if request != nil {
			request.pending.Add(-1)
		}
	}
	a.task.Wake()
	return nil
}

func (h *Handle) link(node job.NodeID) *link {
	l := h.links[node]
	if l == nil {
		if h.links == nil {
			h.links = map[job.NodeID]*link{}
		}
		l = &link{node: node}
		h.links[node] = l
	}
	if !l.listed {
		l.listed = true
		h.unsettled = append(h.unsettled, l)
	}
	return l
}

// ask issues a ticket on a link. Records arrive in order, so its Reply confirms all that went before.
func (h *Handle) ask(l *link) wire.Ticket {
	l.unconfirmed = false
	return h.table.expect(answer{from: l.node, task: h.task, counted: [2]*Request{&l.Request}})
}

// verify has a dynamic window's target check the whole of an access that takes several records,
// so that a wrong one does not write its first part.
func (h *Handle) verify(a *Access) error {
	if h.flavor != abi.WinFlavorDynamic || h.cut(&a.There, 0, a.Size, 1) == a.Size {
		return nil
	}
	h.send(&Access{Action: wire.Verify, Target: a.Target, Size: a.Size, There: a.There})
	return h.settle(h.targets[a.Target].node, true)
}

// send passes an access to the target's node, in as many records as it takes.
func (h *Handle) send(a *Access) {
	net, node := h.table.net, h.targets[a.Target].node
	unit, element := 1, int32(0)
	if a.Action >= wire.Accumulate {
		element = a.There.Type.Element().ID()
		unit = a.There.Type.Element().Size()
	}
	for offset := 0; offset < a.Size; {
		net.WaitRoom(h.task, node)
		if h.fetching.Load() > maxFetching {
			h.task.Wait(sched.Func(func() bool { return h.fetching.Load() <= maxFetching/2 }))
		}
		// Only now, since other threads may have used the scratch and the link during those waits.
		h.scratch.batch.send()
		l, r := h.link(node), &h.scratch.record
		*r = wire.Access{Window: h.id, Origin: h.rank, Target: a.Target, Action: a.Action, Op: a.Op, Element: element}
		n := h.cut(&a.There, offset, a.Size, unit)
		if a.Result.Type != nil {
			h.fetching.Add(int64(n + fetchOverhead))
			r.Ticket = h.table.expect(answer{l.node, h.task, [2]*Request{&l.Request, a.Request}, &h.fetching, a.Result, offset, n})
		}
		body := h.outgoing(&a.Data, offset, n)
		if a.Action == wire.Swap {
			compare, _ := a.Compare.Bytes()
			body = slices.Concat(body, compare)
		}
		r.Runs = h.scratch.runs
		net.Send(l.node, r, body)
		offset += n
		// A change to a mirrored window is complete only once it has reached the other copies.
		l.unconfirmed = a.Result.Type == nil || h.mirror != nil && (l.unconfirmed || a.Data.Type != nil)
	}
}

// anyNode makes settle wait for every node.
const anyNode job.NodeID = -1

// settle completes the handle's operations on a node, and returns the error, if any, that a target found in one.
func (h *Handle) settle(node job.NodeID, atTarget bool) error {
	h.finish(node, atTarget)
	if h.fault.Load() != nil {
		return h.fault.Swap(nil)
	}
	return nil
}

// finish returns when the handle's operations on a node are complete: at the target too, or else only here.
func (h *Handle) finish(node job.NodeID, atTarget bool) {
	if atTarget {
		h.Sync()
	}
	h.scratch.batch.send()
	if len(h.unsettled) == 0 {
		return
	}
	for _, l := range h.unsettled {
		if atTarget && l.unconfirmed && (node == anyNode || node == l.node) {
			h.table.net.Send(l.node, &wire.Flush{Window: h.id, Publish: h.mirror != nil, Ticket: h.ask(l)}, nil)
		}
	}
	// Other threads may change the list during a wait.
	var room [8]*link
	for _, l := range append(room[:0], h.unsettled...) {
		if node == anyNode || node == l.node {
			h.task.Wait(l)
		}
	}
	h.unsettled = slices.DeleteFunc(h.unsettled, func(l *link) bool {
		l.listed = l.unconfirmed || !l.Ready()
		return !l.listed
	})
}
