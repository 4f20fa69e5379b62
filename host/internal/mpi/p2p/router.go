package p2p

import (
	"fmt"
	"strings"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

const (
	// eagerLimit is the largest message that a standard send copies so as to return before it is received.
	eagerLimit = wire.MaxBody
	// allowance bounds the bytes of such copies that one sender has waiting. Past it, its sends wait.
	allowance = 8 << 20
	// overhead is what a waiting copy costs besides its data.
	overhead = 192
	// spareBytes is how much room for copies a node keeps for reuse, among all its ranks.
	spareBytes = 8 << 20
)

// Router takes the messages of a node's ranks to their receivers' matchers, here or on another node.
type Router struct {
	net      *wire.Network
	matchers []*matcher     // by world rank; nil for the ranks of other nodes
	owed     []atomic.Int64 // by world rank: allowance to give back to a sender on another node
	sends    wire.Tickets[*Transfer]
	receives wire.Tickets[*Transfer]
	timing   *timing // nil in an ordinary run
}

// NewRouter returns the router of one node.
func NewRouter(net *wire.Network) *Router {
	ranks := len(net.Placement)
	r := &Router{net: net, matchers: make([]*matcher, ranks), owed: make([]atomic.Int64, ranks)}
	for rank, node := range net.Placement {
		if node == net.Self {
			r.matchers[rank] = &matcher{router: r, spareRoom: spareBytes / ranks}
		}
	}
	return r
}

// Attach names the task of a rank of this node. Call it for each before any runs.
func (r *Router) Attach(rank job.Rank, task *sched.Task) {
	m := r.matchers[rank]
	m.task = task
	task.SetInbox(m)
}

// Send starts t, which has its Task, Peer, Envelope, Number and Buffer set. A synchronous send completes only once matched.
func (r *Router) Send(from job.Rank, t *Transfer, synchronous bool) {
	t.from = from
	t.Size = t.Buffer.Size()
	eager := !synchronous && r.CopiesAtOnce(from, t.Size)
	switch m := r.matchers[t.Peer]; {
	case m == nil:
		r.sendRemote(t, eager)
	case r.timing != nil:
		r.sendTimed(m, t, eager)
	case eager && from != t.Peer && m.post(t):
		t.complete()
	default:
		r.sendDirect(m, t, eager)
	}
}

// sendDirect has the sender do the matching.
func (r *Router) sendDirect(m *matcher, t *Transfer, eager bool) {
	m.lock()
	receive := m.takeReceive(t.Envelope)
	switch {
	case receive == nil && eager:
		m.keep(m.copyOf(t.header(), &t.Buffer))
	case receive == nil:
		m.keep(t)
	}
	m.mu.Unlock()
	if receive != nil {
		fill(receive, t, t.Task)
	}
	if receive != nil || eager {
		t.complete()
	}
}

// fill stores a send of this node in its receive, and completes that. by is the task of the side that calls.
func fill(receive, send *Transfer, by *sched.Task) {
	receive.take(send.header())
	size := receive.Received()
	if size < sched.SharedFrom {
		datatype.Copy(&receive.Buffer, &send.Buffer, size)
	} else {
		copyTogether(receive, send, by)
	}
	receive.complete()
}

// copyTogether copies a large message. The rank on its other side helps if it is waiting.
func copyTogether(receive, send *Transfer, by *sched.Task) {
	// In the order of their ranks, so that each half of a buffer that goes to and fro stays in one core's cache.
	both := []*sched.Task{send.Task, receive.Task}
	if send.Peer < send.from {
		both = []*sched.Task{receive.Task, send.Task}
	}
	by.Share(both, send.Size, 1, func(lo, hi int) { datatype.CopyPart(&receive.Buffer, &send.Buffer, lo, hi) })
}

// Receive starts t, which has its Task, Peer, Envelope and Buffer set.
func (r *Router) Receive(at job.Rank, t *Transfer) {
	t.Receiving = true
	m := r.matchers[at]
	m.mu.Lock() // what is still in the inbox counts as not yet here
	message := m.unexpected.firstMessage(t.Envelope)
	switch {
	case message == nil:
		m.posted.add(t)
		m.mu.Unlock()
	case message.isCopy:
		m.unexpected.remove(message)
		r.ReceiveMatched(t, message)
		m.recycle(message)
		m.mu.Unlock()
	default:
		m.unexpected.remove(message)
		m.mu.Unlock()
		r.ReceiveMatched(t, message)
	}
}

// ReceiveMatched starts the receive t of a message that is in no queue, such as one that Probe has claimed.
func (r *Router) ReceiveMatched(t, message *Transfer) {
	t.Receiving = true
	switch {
	case r.timing != nil:
		r.receiveTimed(t, message)
	case message.isCopy:
		t.store(message.header(), message.Buffer.Mem)
		r.refund(message.from, message.Size)
	case r.matchers[message.from] == nil:
		r.accept(t, message.header(), message.ticket)
	default:
		fill(t, message, t.Task)
		message.complete()
	}
}

// Probe looks for a message that matches probe, and if there is one, copies its Envelope and Size there.
// With claim, it takes the message out of matching. With wait, it parks probe.Task until there is one.
func (r *Router) Probe(at job.Rank, probe *Transfer, claim, wait bool) *Transfer {
	probe.Receiving = true
	m := r.matchers[at]
	for {
		m.lock()
		message := m.unexpected.firstMessage(probe.Envelope)
		switch {
		case message != nil:
			probe.take(message.header())
			probe.Moment = message.Moment
			if claim {
				m.unexpected.remove(message)
			}
		case wait:
			probe.Flag = sched.Flag{}
			m.probers = append(m.probers, probe)
		}
		m.mu.Unlock()
		if message != nil || !wait {
			return message
		}
		probe.Task.Wait(probe)
	}
}

// NearMiss describes the waiting message that comes closest to matching a receive, or gives "" if none waits.
// Call it only while the scheduler is idle.
func (r *Router) NearMiss(at job.Rank, receive *Transfer) string {
	const looked = 1000
	var nearest []string
	var sender job.Rank
	message := r.matchers[at].unexpected.head
	for i := 0; message != nil && i < looked; i++ {
		if differences := receive.differences(message); nearest == nil || len(differences) < len(nearest) {
			nearest = differences
			sender = message.from
		}
		message = message.next
	}
	if nearest == nil {
		return ""
	}
	return fmt.Sprintf("a message from rank %d is waiting, but %s", sender, strings.Join(nearest, " and "))
}

// WatchQuiet sets word to 1 if no message waits for a rank, and has the next that comes set it to 0.
func (r *Router) WatchQuiet(at job.Rank, word *uint32) {
	m := r.matchers[at]
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unexpected.length > 0 {
		return
	}
	atomic.StoreUint32(word, 1)
	m.quiet.Store(word)
	// A sender writes to the inbox and then looks for the word, so one of the two sides sees the other.
	if in := m.inbox.Load(); in != nil && in.head.Load() != in.tail.Load() {
		m.endQuiet()
	}
}

// CopiesAtOnce reports whether a rank's next standard send of size bytes will be complete as soon as it has started.
func (r *Router) CopiesAtOnce(sender job.Rank, size int) bool {
	return size <= eagerLimit && r.Buffered(sender) <= allowance
}

// Buffered returns the bytes of a rank's messages that have been copied and wait to be received.
func (r *Router) Buffered(sender job.Rank) int { return int(r.matchers[sender].buffered.Load()) }
