package coll

import (
	"fmt"
	"slices"
	"sync/atomic"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// round is one collective on one node. The last rank to arrive does the work for all, and ends the round.
type round struct {
	// Small data passes through the same cache line as the state, so that one transfer between cores brings both.
	state       atomic.Uint64 // a roundState
	stagedBytes atomic.Int64  // how much the root of a broadcast has staged; notStaged if the last rank moves the data
	inline      [3 * tinyBytes]byte

	comm    *communicator
	key     uint64  // 0 for a blocking collective
	calls   []*Call // by slot
	tiny    []byte  // see stage
	wide    []atomic.Pointer[[maxStaged]byte]
	scratch *[]byte
	teller  *waiter // whose explanation lists the communicator's ranks
	_       [24]byte
}

// roundState counts the calls that have come. It also sums their signatures, so that a rank sees that all agree without reading them.
type roundState uint64

const (
	oneCall  roundState = 1
	oddLap   roundState = 1 << 21 // flips each time that the round ends
	oneMark  roundState = 1 << 22 // of a root that has staged a broadcast, or of a rank that could not stage an exchange
	allMarks            = 1<<sumShift - oneMark
	sumShift            = 32
)

func (s roundState) calls() int { return int(s % oddLap) }

func (s roundState) agreesWith(signature uint32) bool {
	return uint32(s>>sumShift) == uint32(s.calls())*signature
}

func newRound(t *communicator, scratch *[]byte) *round {
	n := len(t.local().ranks)
	r := &round{comm: t, calls: make([]*Call, n), scratch: scratch}
	r.makeStage(n)
	return r
}

// arrive counts a call, and returns the new state.
func (r *round) arrive(signature uint32, marks roundState) roundState {
	return roundState(r.state.Add(uint64(roundState(signature)<<sumShift | marks | oneCall)))
}

// work does the node's part on behalf of its last rank, and leaves any error in the calls.
func (r *round) work(task *sched.Task, last *waiter) {
	err := r.mismatch()
	if err == nil {
		x := execution{round: r, task: task, last: last}
		err = x.run()
	}
	if err != nil {
		for _, c := range r.calls {
			c.err = err
		}
	}
}

// root returns the joint rank of the root, or NoRoot on a node where no rank takes part.
func (r *round) root() int {
	for _, c := range r.calls {
		if c.Root != NoRoot {
			return c.Root
		}
	}
	return NoRoot
}

func (r *round) worldRank(slot int) job.Rank { return r.comm.group.At(r.comm.local().ranks[slot]) }

// waiter is a rank's place in a round.
type waiter struct {
	round     *round
	slot      int
	number    uint64 // tells a communicator's rounds apart, the same way on every node
	signature uint32
}

// Explain names the round, so that the report can tell which ranks have not come to it.
func (w *waiter) Explain(wait *job.Wait) {
	r, t := w.round, w.round.comm
	wait.Group = fmt.Sprintf("%x/%x/%x", t.context, w.number, w.signature)
	if r.teller != nil && r.teller != w && r.teller.isWaitingIn(r) {
		return
	}
	r.teller = w
	wait.Members = t.group.Ranks()
	if t.isAlone() {
		wait.Members = slices.Clone(wait.Members)
		for slot, c := range r.calls {
			if c != nil && c.keptFor == (keptFor{w.number, w.signature}) {
				wait.Members[slot] = -1 // it has been here
			}
		}
		wait.Members = slices.DeleteFunc(wait.Members, func(rank job.Rank) bool { return rank < 0 })
	}
}

func (w *waiter) isWaitingIn(r *round) bool {
	awaited, ok := r.comm.tasks[w.slot].Awaiting().(interface{ place() *waiter })
	return ok && awaited.place() == w && w.round == r
}

func (w *waiter) place() *waiter { return w }
