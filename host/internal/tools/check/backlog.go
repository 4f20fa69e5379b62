package check

import (
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// A backlog of so many events and runs is worked off by a rank that finds the checker free, or else at four times that.
const backlogSize = 2048

// backlog keeps the commonest events, in order, to be checked many at a time.
// Ranks that took turns at the checker for each would spend most of their time on its lock.
type backlog struct {
	mu sync.Mutex
	batch
	_ [64]byte
}

type batch struct {
	events []brief
	runs   []datatype.Run
}

// brief is the fields that a Touch, an Access or a Flush has. Its runs are in the batch.
type brief struct {
	party
	context               wire.Context
	token                 uint64
	peer                  job.Rank
	effect                events.Effect
	target, reads, writes int32
	kind                  events.Kind
	epoch                 events.Epoch
	atTarget              bool
}

func canWait(kind events.Kind) bool {
	return kind == events.Touch || kind == events.Access || kind == events.Flush
}

// add returns the backlog's size.
func (b *backlog) add(e *events.Event) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, brief{
		partyOf(e), e.Context, e.Token, e.Peer, e.Effect, int32(len(e.Target)), int32(len(e.Reads)), int32(len(e.Writes)), e.Kind, e.Epoch, e.AtTarget,
	})
	b.runs = append(append(append(b.runs, e.Target...), e.Reads...), e.Writes...)
	return len(b.events) + len(b.runs)
}

// exchange takes out what has gathered, and leaves the room of a batch that is done with.
func (b *backlog) exchange(spent batch) (gathered batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	gathered = b.batch
	b.batch = batch{spent.events[:0], spent.runs[:0]}
	return gathered
}

// each visits the events, all by way of e.
func (b batch) each(e *events.Event, visit func(*events.Event)) {
	next := func(n int32) (runs []datatype.Run) {
		runs, b.runs = b.runs[:n], b.runs[n:]
		return runs
	}
	for i := range b.events {
		s := &b.events[i]
		e.Kind = s.kind
		e.Rank = s.rank
		e.Thread = s.thread
		e.Site = s.site
		e.Call = s.call
		e.Context = s.context
		e.Token = s.token
		e.Peer = s.peer
		e.Effect = s.effect
		e.Epoch = s.epoch
		e.AtTarget = s.atTarget
		e.Target = next(s.target)
		e.Reads = next(s.reads)
		e.Writes = next(s.writes)
		visit(e)
	}
}
