// Package events is the one seam through which the checker and the tracer see what ranks do.
// With neither on, a rank has no sink and makes no events.
//
// A rank reports whatever lets another go on before it does it, and whatever it waited for after it has it.
// So a sink that takes events as they come sees every cause before its effect.
package events

import (
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/transport/wire"
)

// Sink takes the events of one rank, in that rank's task. It may keep an event's slices, but for those of a
// Touch or an Access, and not the event. It must not wait on a Touch, a Spawn,
// an Acquire or a Release, nor look at an event after a wait.
type Sink interface{ Observe(*Event) }

// Kind says what happened, and so which of an Event's fields are set.
type Kind uint8

// The kinds of event. Rank and Thread are always set, and in an MPI call so are Site and Call.
const (
	Enter Kind = iota // an MPI call begins
	Leave             // and ends

	Touch  // Reads, Writes: at once; by loads and stores if Call is empty. Effect, if those are atomic
	Lend   // Reads, Writes: by the operation Token, from now on
	Return // Token is over

	Send      // Peer, Number, Tag, Out
	Listen    // a receive is posted
	Probed    // Peer, Number
	Received  // Peer, Number, In: the part of the receive's type that the message filled
	Matched   // Peer has matched a synchronous send
	Withdrawn // Number: a send was cancelled
	Arrive    // Context, Round, Collective
	Depart    // Context, Round, Collective
	Expose    // Context, Region; Shared if the window is
	Conceal   // Context; Region, or none for the whole window
	Access    // Context, Peer, Target, Effect, Reads, Writes, Epoch; Token if it has a request
	Flush     // Context, Peer or Everyone, AtTarget
	Lock      // Context, Peer or Everyone, Exclusive, Assertions: granted
	Unlock    // Context, Peer or Everyone
	Fence     // Context, Assertions; the barrier follows
	Post      // Context, Peers, Assertions
	Start     // Context, Peers, Assertions
	Complete  // Context
	Waited    // Context
	Leak      // Name: what was made at Site and never freed
	Finalize
	End // the rank has ended, however it did

	Spawn      // Number: the thread that is about to start, or to get work
	Rest       // Number: the thread that will touch nothing more until its next Spawn
	Release    // Token: the address of an object through which the rank's threads synchronise
	Acquire    // Token: likewise
	Renew      // Region: is used afresh, as a block or a stack
	SerialCall // an MPI call begins, under MPI_THREAD_SERIALIZED
	Progress   // nothing but a chance for a sink to wait, after a run of Touch
)

// Everyone is the Peer of a call on all of a window's targets.
const Everyone job.Rank = -1

// Event is one thing that a rank did. Ranks are those of MPI_COMM_WORLD.
type Event struct {
	Kind   Kind
	Rank   job.Rank
	Thread job.Thread
	Site   job.Site
	Call   string

	Reads, Writes []datatype.Run // in the rank's own memory
	Token         uint64
	Region        Region
	Shared        Region // the whole of a shared window, in the rank's memory
	Name          string

	Context wire.Context
	Peer    job.Rank
	Peers   []job.Rank
	Number  uint64 // counts the sender's messages
	Tag     int
	Out, In Signature

	Round      uint64
	Collective *Collective

	Target     []datatype.Run // from the start of the target's part, or in a dynamic window, of its memory
	Effect     Effect
	Epoch      Epoch
	Assertions int
	AtTarget   bool
	Exclusive  bool
}

// Releases reports whether another rank may go on because of the event.
func (e *Event) Releases() bool {
	switch e.Kind {
	case Send, Listen, Arrive, Unlock, Post, Complete, End:
		return true
	}
	return e.Kind == Access && e.Effect.Atomic && e.Effect.Writes
}

// Region is Size bytes of a rank's memory.
type Region struct{ Addr, Size int }

// Effect is what an access does to the bytes that it names.
type Effect struct {
	Writes, Fetches, Atomic bool
	Op, Element             int32 // of an atomic one; Op is 0 for a compare-and-swap
}

// Epoch is the kind of synchronisation that an access belongs to.
type Epoch uint8

// The kinds of epoch.
const (
	NoEpoch Epoch = iota
	Fenced
	Started
	Locked
)

// Collective is a rank's part in one.
type Collective struct {
	Size        int // of both groups together
	Index       int // the rank within its own group
	Side        int // 0, or in an intercommunicator 1 and 2
	Root        int // -1 if there is none
	Op          string
	Gives, Gets bool // whether others wait for this rank, and it for them
	Prefix      bool // it waits only for the ranks before it
	// Out and In describe the data for each peer, or have one entry for all, or none.
	Out, In []Signature
	// Flows visits each rank that this one has data for. It does not travel between nodes.
	Flows func(visit func(to job.Rank, bytes int))
}

// Sinks passes each event to several.
type Sinks []Sink

// Observe calls every sink.
func (s Sinks) Observe(e *Event) {
	for _, sink := range s {
		sink.Observe(e)
	}
}
