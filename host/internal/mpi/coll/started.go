package coll

import "wrun/host/internal/sched"

// Pending is a nonblocking or persistent collective that has been started. It is a sched.Condition.
type Pending struct {
	waiter
	call Call
}

// Ready reports whether the collective is complete.
func (p *Pending) Ready() bool { return p.call.done.Ready() }

// Err returns the outcome of a collective that is ready.
func (p *Pending) Err() error { return p.call.err }

// Key is the place of a nonblocking or persistent collective among those of its communicator.
type Key uint64

// NextKey returns the key of the member's next such collective.
func (m *Member) NextKey() Key {
	m.started++
	return Key(m.started)
}

// Again returns the key of a persistent collective's next start.
func (k Key) Again() Key { return k + 1<<36 }

// Footprint estimates what the host holds until a started call is complete. With other nodes to wait for,
// that is a task and a copy of the rank's data.
func (m *Member) Footprint(c *Call) int {
	const taskBytes = 8 << 10
	if m.comm.isAlone() {
		return 0
	}
	data := &c.Send
	if c.Kind == Alltoall && c.InPlace {
		data = &c.Recv
	}
	return taskBytes + data.size(m.comm.group.Size())
}

// Start takes part in a collective without waiting, and describes that in p. It goes on while the ranks compute.
func (m *Member) Start(p *Pending, key Key, c *Call) {
	t := m.comm
	p.call = *c
	p.waiter = waiter{slot: m.slot, number: uint64(key)<<1 | 1, signature: c.signature(t)}
	switch isLast := t.enter(p, uint64(key)); {
	case !isLast:
	case t.isAlone():
		p.complete(m.task)
	default:
		t.table.net.Scheduler.Go(p.complete)
	}
}

// enter adds a call to the round of a key, and reports whether it is the last.
func (t *communicator) enter(p *Pending, key uint64) (isLast bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.started[key]
	if r == nil {
		r = t.spareRound()
		r.key = key
		t.started[key] = r
	}
	p.round = r
	r.calls[p.slot] = &p.call
	isLast = r.arrive(p.signature, 0).calls() == len(r.calls)
	if isLast {
		delete(t.started, key)
	}
	return isLast
}

// spareRound needs t.mu.
func (t *communicator) spareRound() *round {
	if t.started == nil {
		t.started = map[uint64]*round{}
	}
	if r := t.spare.Swap(nil); r != nil {
		return r
	}
	return &round{comm: t, calls: make([]*Call, len(t.tasks)), scratch: new([]byte)}
}

// complete does the work of the round that p was the last to enter. Once a call is done, its rank may reuse it.
func (p *Pending) complete(task *sched.Task) {
	r := p.round
	r.work(task, &p.waiter)
	for slot, c := range r.calls {
		r.calls[slot] = nil
		c.done.Raise(r.comm.tasks[slot])
	}
	r.state.Store(0)
	r.teller = nil
	r.comm.spare.Store(r)
}
