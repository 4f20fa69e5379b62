// Package simulate keeps the time of a seeded run. Each thread has a Clock, which moves with its steps. Whatever one
// thread leaves for another carries a Moment, and a wait for it ends no earlier than that.
//
// With a machine, messages, one-sided operations, locks and collectives take the time that its channels give them.
// Without one they take none, and a call costs only its steps. docs/scaling.md describes the model.
package simulate

import (
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// World is what the ranks of a seeded run share. Only tasks and timers may use it.
type World struct {
	*sched.Seeded
	machine    job.Machine
	isModelled bool
	free       job.Channel
	placement  []job.NodeID

	nodes   []node
	ranks   []ports  // for messages within a node
	charged []uint64 // by rank: the steps that its threads' clocks have counted
	rounds  map[RoundID]*round
	windows map[uint64]*window
	sharers int // of those windows, the ones that ranks load and store in
	paths
}

type node struct {
	ports
	ready int // threads that want a core, besides the one that runs
}

// New returns the world of a job.
func New(seeded *sched.Seeded, spec *job.Spec) *World {
	w := &World{
		Seeded: seeded, machine: job.Machine{Speed: DefaultSpeed}, placement: spec.Placement,
		nodes: make([]node, len(spec.Hosts)), ranks: make([]ports, len(spec.Placement)),
		charged: make([]uint64, len(spec.Placement)), rounds: map[RoundID]*round{}, windows: map[uint64]*window{},
	}
	if spec.Machine != nil {
		w.machine = *spec.Machine
		w.isModelled = true
	}
	w.keepsPaths = spec.Profile
	if spec.Trace {
		w.legsToDraw = maxDrawnLegs
	}
	return w
}

// IsModelled reports whether the job has a machine.
func (w *World) IsModelled() bool { return w.isModelled }

// SharesMemory reports whether ranks can see each other's stores.
func (w *World) SharesMemory() bool { return w.sharers > 0 }

// StepTime returns how long a core takes for so many steps.
func (w *World) StepTime(steps uint64) time.Duration {
	return time.Duration(float64(steps) * float64(time.Second) / w.machine.Speed)
}

// Computed returns how long one core would take for all that a rank has computed.
func (w *World) Computed(rank job.Rank) time.Duration { return w.StepTime(w.charged[rank]) }

// Channel returns the one between two ranks. That from a rank to itself is free.
func (w *World) Channel(from, to job.Rank) *job.Channel {
	if from == to {
		return &w.free
	}
	if w.placement[from] == w.placement[to] {
		return &w.machine.Within
	}
	return &w.machine.Between
}

// slowest returns the channel that a call which involves all ranks has to wait for.
func (w *World) slowest() *job.Channel {
	if len(w.nodes) == 1 {
		return &w.machine.Within
	}
	return &w.machine.Between
}

// Carry moves bytes from one rank to another, and returns when the last has left and when it has arrived.
// Between nodes they share each node's link with all else that crosses it.
func (w *World) Carry(from, to job.Rank, bytes int, start Moment) (left, arrived Moment) {
	channel := w.Channel(from, to)
	if channel.Bandwidth == 0 || bytes == 0 {
		return start, start.Add(channel.Latency)
	}
	sender, receiver := &w.ranks[from], &w.ranks[to]
	if channel == &w.machine.Between {
		sender = &w.nodes[w.placement[from]].ports
		receiver = &w.nodes[w.placement[to]].ports
	}
	length := time.Duration(min(float64(bytes)*float64(time.Second)/channel.Bandwidth, longestTime))
	left = start.Until(sender.out.reserve(start.At, length))
	return left, start.Until(receiver.in.reserve(left.At-length+channel.Latency, length))
}

// When calls f once the run has reached a moment: at once if the running thread has.
func (w *World) When(m Moment, f func()) {
	if m.At <= w.Now() || !w.isModelled {
		f()
	} else {
		w.At(m.At, f)
	}
}
