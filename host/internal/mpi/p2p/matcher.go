package p2p

import (
	"slices"
	"sync/atomic"

	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/sched"
)

// matcher pairs the messages to one rank with its receives. Any task may do so, under the lock.
//
// While the rank has a core, senders leave small messages in its inbox, and it matches them itself when it next waits.
// The lock and the queues then stay in that core's cache.
type matcher struct {
	// Senders read these.
	router *Router
	task   *sched.Task
	inbox  atomic.Pointer[inbox]  // nil until a sender has a use for it
	quiet  atomic.Pointer[uint32] // see Router.WatchQuiet
	_      [32]byte

	mu         sched.Mutex
	posted     queue       // receives that no message has matched
	unexpected queue       // messages that no receive has matched
	probers    []*Transfer // that wait: one for each of the rank's threads at most
	spare      []*Transfer // copies that have been received, for reuse
	spareRoom  int         // how many more bytes they may take
	_          [80]byte

	buffered atomic.Int64 // the part of this rank's own allowance that is in use
	_        [56]byte
}

// lock takes the lock, and matches all that is in the inbox, since that came before whatever the caller brings.
func (m *matcher) lock() {
	m.mu.Lock()
	if in := m.inbox.Load(); in != nil {
		for end := in.tail.Load(); in.head.Load() < end; {
			m.match(in, in.awaitFirst())
		}
	}
}

// post leaves a message in the inbox, and reports whether that was possible and worth while.
func (m *matcher) post(t *Transfer) bool {
	if t.Size > inboxLimit || !m.task.HasCore() {
		return false
	}
	if m.inbox.Load() == nil {
		m.inbox.CompareAndSwap(nil, new(inbox))
	}
	// A rank that is receiving makes room in a moment, and that costs far less than matching all of its inbox for it.
	const tries = 16
	if in := m.inbox.Load(); !in.put(t) && !sched.Retry(tries, func() bool { return in.put(t) }) {
		return false
	}
	m.endQuiet()
	// The rank looks at its inbox after it has said that it parks, so one of the two sides sees the other.
	if m.task.IsParked() {
		m.lock()
		m.mu.Unlock()
	}
	return true
}

// endQuiet follows the arrival of a message.
func (m *matcher) endQuiet() {
	if word := m.quiet.Load(); word != nil {
		m.quiet.Store(nil)
		atomic.StoreUint32(word, 0)
	}
}

// Pending implements sched.Inbox.
func (m *matcher) Pending() bool {
	in := m.inbox.Load()
	return in != nil && in.first() != nil
}

// Deliver implements sched.Inbox. After the first message it stops at one that has no receive yet:
// the rank may be about to post that, which spares a copy.
func (m *matcher) Deliver() {
	in := m.inbox.Load()
	m.mu.Lock()
	c := in.first()
	for c != nil {
		m.match(in, c)
		c = in.first()
		if c != nil && m.posted.firstReceive(c.Envelope) == nil {
			break
		}
	}
	m.mu.Unlock()
}

// match takes the first message from the inbox. The caller holds the lock.
func (m *matcher) match(in *inbox, first *cell) {
	h, data := first.header(), in.data(first)
	if receive := m.takeReceive(h.Envelope); receive != nil {
		receive.store(h, data)
	} else {
		m.keep(m.copyOf(h, new(datatype.Raw(data))))
	}
	in.drop(first)
}

// takeReceive removes and returns the receive that a message goes to, or nil. The caller holds the lock.
func (m *matcher) takeReceive(e Envelope) *Transfer {
	receive := m.posted.firstReceive(e)
	if receive != nil {
		m.posted.remove(receive)
	}
	return receive
}

// keep queues a message that no receive has matched. The caller holds the lock.
func (m *matcher) keep(message *Transfer) {
	m.unexpected.add(message)
	m.endQuiet()
	if len(m.probers) == 0 {
		return
	}
	m.probers = slices.DeleteFunc(m.probers, func(p *Transfer) bool {
		matches := p.matches(message.Envelope)
		if matches {
			p.complete()
		}
		return matches
	})
}

// copyOf returns a message whose send does not wait. It counts against its sender's allowance. The caller holds the lock.
func (m *matcher) copyOf(h header, data *datatype.Buffer) *Transfer {
	message := m.newCopy(h.size)
	message.describe(h)
	data.Pack(message.Buffer.Mem, 0)
	if sender := m.router.matchers[h.from]; sender != nil { // one on another node has counted it already
		sender.buffered.Add(int64(h.size + overhead))
	}
	return message
}

func (m *matcher) newCopy(size int) *Transfer {
	var message *Transfer
	if last := len(m.spare) - 1; last >= 0 {
		message = m.spare[last]
		m.spare[last] = nil
		m.spare = m.spare[:last]
		m.spareRoom += cap(message.Buffer.Mem) + overhead
	} else {
		message = &Transfer{isCopy: true}
	}
	// Room that is far too large would be held without being counted.
	room := message.Buffer.Mem
	if cap(room) < size || cap(room) > 2*size+overhead {
		room = make([]byte, size)
	}
	message.Buffer = datatype.Raw(room[:size])
	return message
}

// recycle keeps a copy that has been received. The caller holds the lock.
func (m *matcher) recycle(message *Transfer) {
	if bytes := cap(message.Buffer.Mem) + overhead; bytes <= m.spareRoom {
		m.spareRoom -= bytes
		m.spare = append(m.spare, message)
	}
}
