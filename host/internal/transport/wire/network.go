package wire

import (
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// Network is a node's view of the job: where each rank is, and the way to the other nodes.
type Network struct {
	Self      job.NodeID
	Nodes     int
	Placement []job.NodeID // by rank
	Scheduler *sched.Scheduler
	Link      job.Link // nil on one node
}

var writers = sync.Pool{New: func() any { return new(codec) }}

// IsOn reports whether rank exists and runs on a node.
func (n *Network) IsOn(rank job.Rank, node job.NodeID) bool {
	return rank >= 0 && int(rank) < len(n.Placement) && n.Placement[rank] == node
}

// Send queues a record without waiting. It is for answers and other traffic whose amount is bounded.
func (n *Network) Send(to job.NodeID, r Record, body []byte) {
	c := writers.Get().(*codec)
	c.bytes = c.bytes[:0]
	c.write(r)
	n.Link.Send(to, c.bytes, body)
	writers.Put(c)
}

// WaitRoom parks t while the queue to a node is full.
func (n *Network) WaitRoom(t *sched.Task, to job.NodeID) {
	for !n.Link.Room(to, nil) {
		drained := new(sched.Flag)
		if n.Link.Room(to, func() { drained.Raise(t) }) {
			return
		}
		t.Wait(drained)
	}
}

// Tickets holds the requests of a node that await an answer.
type Tickets[T any] struct {
	mu      sync.Mutex
	last    Ticket
	pending map[Ticket]T
}

// Issue stores a request under a new ticket, which is never 0.
func (t *Tickets[T]) Issue(request T) Ticket {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending == nil {
		t.pending = map[Ticket]T{}
	}
	t.last++
	t.pending[t.last] = request
	return t.last
}

// Find returns the request of a ticket and keeps it.
func (t *Tickets[T]) Find(ticket Ticket) (T, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request, ok := t.pending[ticket]
	return request, ok
}

// Redeem returns the request of a ticket and forgets it.
func (t *Tickets[T]) Redeem(ticket Ticket) (T, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	request, ok := t.pending[ticket]
	delete(t.pending, ticket)
	return request, ok
}
