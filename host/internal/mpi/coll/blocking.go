package coll

import (
	"wrun/abi"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
)

// Blocking collectives use a ring of rounds in turn, so that a rank that need not wait can get ahead of the others.

// ringSize returns the number of rounds in the ring of a communicator with so many ranks on this node: a power of two.
func ringSize(ranks int) int {
	const most, mostCalls = 32, 2048
	size := most
	for size > 2 && size*ranks > mostCalls {
		size /= 2
	}
	return size
}

// blockingRound returns the round that serves the communicator's nth blocking collective.
func (t *communicator) blockingRound(n uint64) *round {
	place := &t.ring[n&uint64(len(t.ring)-1)]
	if place.Load() == nil {
		place.CompareAndSwap(nil, newRound(t, &t.scratch))
	}
	return place.Load()
}

// blockingWait is a rank's wait for the end of a blocking round.
type blockingWait struct {
	waiter
	lap     roundState // of the round, until it ends
	forRoot bool       // the root's data will do
	left    *Call      // if the rank has already returned from it
}

func (w *blockingWait) hasEnded() bool { return roundState(w.round.state.Load())&oddLap != w.lap }

func (w *blockingWait) Ready() bool {
	state := roundState(w.round.state.Load())
	return state&oddLap != w.lap || w.forRoot && state&oneMark != 0 && state.agreesWith(w.signature)
}

// Earlier returns the call that the wait belongs to, if the rank has left that early and is now in another.
func (w *blockingWait) Earlier() *Call { return w.left }

// point sets m.wait to the member's place in its nth blocking collective.
func (m *Member) point(n uint64) *blockingWait {
	w := &m.wait
	*w = blockingWait{waiter: waiter{round: m.comm.blockingRound(n), slot: m.slot, number: (n + 1) << 1}}
	if n&uint64(len(m.comm.ring)) != 0 {
		w.lap = oddLap
	}
	return w
}

// awaitEnds waits until count blocking collectives have ended. The member has left the last of them early.
func (m *Member) awaitEnds(count uint64) {
	for ; m.ended < count; m.ended++ {
		w := m.point(m.ended)
		w.left = w.round.calls[m.slot]
		w.signature = w.left.keptFor.signature
		m.task.Wait(w)
	}
}

// Settle waits until the other ranks have come to each collective that the member has left early.
// So one that they never call is reported, as a deadlock.
func (m *Member) Settle() {
	m.checkFree()
	m.isBusy = true
	m.awaitEnds(m.begun)
	m.isBusy = false
}

// checkFree panics with an MPI error if another of the rank's threads is in a blocking collective.
func (m *Member) checkFree() {
	if m.isBusy {
		panic(mpierr.New(abi.ErrOther, "another thread of this rank is in a collective call on this communicator, window or file"))
	}
}

// Held estimates the member's share of the rounds that its blocking collectives have made so far.
func (m *Member) Held() int {
	each := 768 // a round and a kept call
	if m.stagesWide {
		each += maxStaged
	}
	return each * int(min(m.begun, uint64(len(m.comm.ring))))
}

// Prepare returns the member's next call, cleared, to be filled in and then given to Run or Start.
func (m *Member) Prepare(kind Kind, label Label) *Call {
	m.checkFree()
	c := &m.call
	*c = Call{}
	c.Kind = kind
	c.Label = label
	c.Root = NoRoot
	return c
}

// Run takes part in the blocking collective that Prepare returned.
func (m *Member) Run() error {
	m.isBusy = true
	err := m.run()
	m.isBusy = false
	return err
}

func (m *Member) run() error {
	t := m.comm
	// A round is free again once the one after it has ended, as every rank has then left it.
	if size := uint64(len(t.ring)); m.begun+2 > m.ended+size {
		m.awaitEnds(m.begun + 1 - size/2)
	}
	w := m.point(m.begun)
	m.begun++
	c := &m.call
	w.signature = c.signature(t)
	switch {
	case !t.isAlone():
	case c.Kind == Bcast:
		return m.runBroadcast(w)
	case c.Kind.isReduction() && c.Send.Size() <= maxStaged:
		return m.runStagedReduction(w)
	case c.Kind.isExchange() && len(t.tasks) <= maxExchanging:
		return m.runStagedExchange(w)
	}
	state := m.arrive(c, 0)
	switch {
	case !m.isLast(state):
		m.task.Wait(w)
	case c.Kind == Barrier && t.isAlone() && state.agreesWith(w.signature):
		m.end()
	default:
		w.round.work(m.task, &w.waiter)
		m.end()
	}
	m.ended = m.begun
	return c.err
}

// arrive enters a call in the member's round.
func (m *Member) arrive(c *Call, marks roundState) roundState {
	r := m.wait.round
	if r.calls[m.slot] != c { // a store would take the line from the other ranks' cores
		r.calls[m.slot] = c
	}
	return r.arrive(m.wait.signature, marks)
}

func (m *Member) isLast(state roundState) bool { return state.calls() == len(m.comm.tasks) }

// end ends the member's round, and lets the other ranks go.
func (m *Member) end() {
	m.wait.round.state.Store(uint64(m.wait.lap ^ oddLap))
	sched.WakeAll(m.comm.tasks)
	m.ended = m.begun
}

// keptFor says which round a kept call belongs to.
type keptFor struct {
	number    uint64
	signature uint32
}

// keepCall returns a copy of the member's call that lasts as long as its round, for a rank that may leave early.
func (m *Member) keepCall() *Call {
	if m.kept == nil {
		m.kept = make([]*Call, len(m.comm.ring))
	}
	place := &m.kept[m.begun&uint64(len(m.kept)-1)]
	if *place == nil {
		*place = new(Call)
	}
	c := *place
	*c = m.call
	c.keptFor = keptFor{m.wait.number, m.wait.signature}
	return c
}

// Share gives every rank the result of build on all ranks' values, in the communicator's order.
// One rank's build runs, once a node, and its ranks share the result.
func Share[T any](m *Member, label Label, value []byte, build func(values [][]byte) T) (T, error) {
	c := m.Prepare(share, label)
	c.share = &shareCall{value: value, build: func(values [][]byte) any { return build(values) }}
	err := m.Run()
	result, _ := c.share.result.(T)
	c.share = nil
	return result, err
}
