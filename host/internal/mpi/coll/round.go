package coll

import (
	"fmt"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// round is one collective on one node. Since no rank leaves a blocking collective before all have come,
// a team needs only one round for them all.
type round struct {
	// state counts the calls that have come, and the rounds that have ended. It also sums the calls' signatures,
	// so that the last rank sees that all agree without reading theirs.
	state atomic.Uint64
	// A small allreduce passes through the same cache line: its result, and the data of two ranks.
	small [56]byte

	team    *team
	key     uint64 // 0 for the blocking round
	calls   []*Call
	tasks   []*sched.Task
	scratch []byte
	rest    []byte  // the data of a small allreduce among more
	teller  *waiter // whose explanation lists the team's ranks
}

// The parts of a round's state.
const (
	arrivedMask = 1<<24 - 1
	endedShift  = 24 // for 8 bits
	sumShift    = 32
)

func (r *round) init(t *team, key uint64) {
	n := len(t.local().ranks)
	if key == 0 && n*maxSmall > len(r.small)-maxSmall {
		r.rest = make([]byte, n*maxSmall)
	}
	r.team, r.key, r.calls, r.tasks = t, key, make([]*Call, n), make([]*sched.Task, n)
}

// arrive counts a call, and reports whether it is the last and whether all agree.
func (r *round) arrive(signature uint32) (last, agree bool) {
	state, n := r.state.Add(uint64(signature)<<sumShift|1), uint32(len(r.calls))
	return uint32(state&arrivedMask) == n, uint32(state>>sumShift) == n*signature
}

// end lets the ranks go. before is how many rounds had ended until now.
func (r *round) end(before uint64) {
	r.state.Store(uint64(uint8(before+1)) << endedShift)
	sched.WakeAll(r.tasks)
}

// perform does the node's work on behalf of the last rank, and lets them all go.
func (r *round) perform(task *sched.Task, last *waiter, signature uint32) {
	err := r.mismatch()
	if err == nil {
		x := execution{round: r, task: task, slot: last.slot, number: last.number(), signature: signature}
		err = x.run()
	}
	if err != nil {
		for _, c := range r.calls {
			c.err = err
		}
	}
	r.end(last.before)
}

// root returns the team rank of the root, or NoRoot on a node where no rank takes part.
func (r *round) root() int {
	for _, c := range r.calls {
		if c.Root != NoRoot {
			return c.Root
		}
	}
	return NoRoot
}

func (r *round) worldRank(slot int) job.Rank { return r.team.group.At(r.team.local().ranks[slot]) }

// waiter is a rank's wait for the end of a round.
type waiter struct {
	round  *round
	slot   int
	before uint64 // rounds that it has seen end
}

func (w *waiter) Ready() bool { return uint8(w.round.state.Load()>>endedShift) != uint8(w.before) }

// Explain names the round, so that the report can tell which ranks have not come to it.
func (w *waiter) Explain(wait *job.Wait) {
	r := w.round
	wait.Group = fmt.Sprintf("%x/%x/%x", r.team.context, w.number(), r.calls[w.slot].signature(r.team.inter()))
	if r.teller == nil || r.teller == w || r.tasks[r.teller.slot].Awaiting() != sched.Condition(r.teller) {
		r.teller, wait.Members = w, r.team.group.Ranks()
	}
}

// number tells a team's rounds apart, the same way on every node.
func (w *waiter) number() uint64 {
	if key := w.round.key; key != 0 {
		return key<<1 | 1
	}
	return w.before << 1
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
	if c := &m.call; c.Kind == Allreduce && m.IsSmall(c.Send.Count*c.Send.Type.Size()) {
		return m.runSmall(signature)
	}
	switch last, agree := r.arrive(signature); {
	case !last:
		m.task.Wait(&m.waiting)
	case agree && m.call.Kind == Barrier && len(m.team.nodes) == 1:
		r.end(m.waiting.before)
	default:
		r.perform(m.task, &m.waiting, signature)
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

// Footprint estimates what the host holds until the collective is ready. With other nodes to wait for,
// that is a task and a copy of the rank's data.
func (p *Pending) Footprint() int {
	const taskBytes = 8 << 10
	t, data := p.round.team, &p.call.Send
	if t.isAlone() {
		return 0
	}
	if p.call.Kind == Alltoall && p.call.InPlace {
		data = &p.call.Recv
	}
	return taskBytes + data.size(t.group.Size())
}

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
	last, _ := r.arrive(signature)
	if last {
		delete(t.started, r.key)
	}
	t.mu.Unlock()
	switch {
	case !last:
	case t.isAlone():
		r.perform(m.task, &p.waiter, signature)
	default:
		t.hub.net.Scheduler.Go(func(helper *sched.Task) { r.perform(helper, &p.waiter, signature) })
	}
	return p
}
