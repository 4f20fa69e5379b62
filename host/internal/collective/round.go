package collective

import (
	"fmt"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpierr"
	"wrun/host/internal/sched"
)

// round is one collective on one node. Since no rank leaves a blocking collective before all have come,
// a team needs only one round for them all.
type round struct {
	// arrived counts calls in its low half and sums their signatures in its high half,
	// so that the last rank sees that all agree without reading theirs.
	arrived  atomic.Uint64
	finished atomic.Uint64
	_        [48]byte

	team    *team
	key     uint64 // 0 for the blocking round
	calls   []*Call
	tasks   []*sched.Task
	scratch []byte
	teller  *waiter // whose explanation lists the team's ranks
}

func (r *round) init(t *team, key uint64) {
	n := len(t.local().ranks)
	r.team, r.key, r.calls, r.tasks = t, key, make([]*Call, n), make([]*sched.Task, n)
}

// arrive counts a call, and reports whether it is the last and whether all agree.
func (r *round) arrive(signature uint32) (last, agree bool) {
	sum := r.arrived.Add(uint64(signature)<<32 | 1)
	n := uint32(len(r.calls))
	return uint32(sum) == n, uint32(sum>>32) == n*signature
}

// perform does the node's work on behalf of the call in a slot, and lets the ranks go.
func (r *round) perform(task *sched.Task, slot int, signature uint32, agree bool) {
	var err error
	if agree {
		x := execution{round: r, task: task, slot: slot, signature: signature}
		err = x.run()
	} else {
		err = r.mismatch()
	}
	if err != nil {
		for _, c := range r.calls {
			c.err = err
		}
	}
	r.arrived.Store(0)
	r.finished.Add(1)
	sched.WakeAll(r.tasks)
}

func (r *round) mismatch() error {
	t, first := r.team, r.calls[0]
	other := 1
	for r.calls[other].signature(t.inter()) == first.signature(t.inter()) {
		other++
	}
	class := abi.ErrOther
	if r.calls[other].hash == first.hash {
		class = abi.ErrRoot
	}
	return mpierr.New(class, "the ranks are in different collectives: rank %d called %s, and rank %d called %s",
		r.worldRank(0), first, r.worldRank(other), r.calls[other])
}

func (r *round) worldRank(slot int) job.Rank { return r.team.group.At(r.team.local().ranks[slot]) }

// waiter is a rank's wait for the end of a round.
type waiter struct {
	round  *round
	slot   int
	before uint64
}

func (w *waiter) Ready() bool { return w.round.finished.Load() != w.before }

// Explain names the round, so that the report can tell which ranks have not come to it.
func (w *waiter) Explain(wait *job.Wait) {
	r := w.round
	wait.Group = fmt.Sprintf("%x/%x/%x", r.team.context, r.number(), r.calls[w.slot].signature(r.team.inter()))
	if r.teller == nil || r.teller == w || r.tasks[r.teller.slot].Awaiting() != sched.Condition(r.teller) {
		r.teller, wait.Members = w, r.team.group.Ranks()
	}
}

// number tells a team's rounds apart, the same way on every node.
func (r *round) number() uint64 {
	if r.key != 0 {
		return r.key<<1 | 1
	}
	return r.finished.Load() << 1
}

// Prepare returns the member's blocking call, cleared, to be filled in and given to Run or copied for Start.
func (m *Member) Prepare(kind Kind, label Label) *Call {
	m.call = Call{Kind: kind, Label: label, Root: NoRoot}
	return &m.call
}

// Run takes part in the blocking collective that Prepare returned.
func (m *Member) Run() error {
	r := &m.team.blocking
	signature := m.call.signature(m.team.inter())
	if last, agree := r.arrive(signature); last {
		r.perform(m.task, m.slot, signature, agree)
	} else {
		m.task.Wait(&m.waiting)
	}
	m.waiting.before++
	return m.call.err
}

// Share gives every rank the result of build on all ranks' values, in the team's order.
// One rank's build runs, once a node, and its ranks share the result.
func Share[T any](m *Member, label Label, value []byte, build func(values [][]byte) T) (T, error) {
	c := m.Prepare(share, label)
	c.Value, c.Build = value, func(values [][]byte) any { return build(values) }
	err := m.Run()
	result, _ := c.result.(T)
	*c = Call{}
	return result, err
}

// Pending is a collective that has been started. It is a sched.Condition.
type Pending struct {
	waiter
	call Call
}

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

// Start takes part in a collective without waiting. It goes on while the ranks compute.
func (m *Member) Start(key Key, c Call) *Pending {
	t := m.team
	t.mu.Lock()
	r := t.started[uint64(key)]
	if r == nil {
		if t.started == nil {
			t.started = map[uint64]*round{}
		}
		r = new(round)
		r.init(t, uint64(key))
		t.started[r.key] = r
	}
	p := &Pending{waiter{round: r, slot: m.slot}, c}
	r.calls[m.slot], r.tasks[m.slot] = &p.call, m.task
	signature := c.signature(t.inter())
	last, agree := r.arrive(signature)
	if last {
		delete(t.started, r.key)
	}
	t.mu.Unlock()
	switch {
	case !last:
	case len(t.nodes) == 1 && !t.inter(): // nothing to wait for
		r.perform(m.task, m.slot, signature, agree)
	default:
		t.hub.net.Scheduler.Go(func(helper *sched.Task) { r.perform(helper, m.slot, signature, agree) })
	}
	return p
}
