package simulate

import (
	"wrun/host/internal/job"
	"wrun/host/internal/sched"
)

// Pattern is what a collective does with its ranks' data.
type Pattern uint8

// The patterns.
const (
	Barrier Pattern = iota
	Broadcast
	Gather
	Scatter
	Allgather
	Alltoall
	Reduce
	Allreduce
	ReduceScatter
	Scan
)

// RoundID names one collective call on one communicator.
type RoundID struct{ Context, Number uint64 }

// Part is one rank's share in a collective. It is ready once the rank may leave.
type Part struct {
	sched.Flag
	Rank    job.Rank
	Task    *sched.Task // that may wait for the flag; nil for a blocking call
	Pattern Pattern
	Root    int
	Bytes   int   // of the rank's own block, or of each that it has for another
	BytesTo []int // instead, if those differ
	// Moment is when the rank came and, once all have, when it leaves.
	Moment Moment
}

// round is a collective to which not all ranks have come.
type round struct {
	world *World
	parts []*Part // in the communicator's order
	count int

	arrivals []arrival // of the present step
}

// Arrive enters the part of the rank that has a place among so many. The last to arrive times the collective for all.
func (w *World) Arrive(id RoundID, place, size int, part *Part) {
	r := w.rounds[id]
	if r == nil {
		r = &round{world: w, parts: make([]*Part, size)}
		w.rounds[id] = r
	}
	if place >= len(r.parts) || r.parts[place] != nil {
		return // the program is wrong, and will hear of it from the collective itself
	}
	r.parts[place] = part
	r.count++
	if r.count < len(r.parts) {
		return
	}
	delete(w.rounds, id)
	r.run(part.Pattern, max(part.Root, 0))
	for _, p := range r.parts {
		if p.Task != nil {
			w.When(p.Moment, func() { p.Raise(p.Task) })
		}
	}
}

// arrival is a message of a collective's algorithm.
type arrival struct {
	to     *Part
	from   job.Rank
	moment Moment
}

// EagerBytes is the most that a message may have and leave before its receive has been posted.
const EagerBytes = 64 << 10

// send is a message between two places in the communicator, which count round. It is received when the step ends.
func (r *round) send(from, to, bytes int) {
	sender, receiver := r.at(from), r.at(to)
	start := sender.Moment.Add(r.world.Channel(sender.Rank, receiver.Rank).Overhead)
	sender.Moment = start
	if bytes > EagerBytes {
		start = Later(start, receiver.Moment)
	}
	left, arrived := r.world.Carry(sender.Rank, receiver.Rank, bytes, start)
	r.arrivals = append(r.arrivals, arrival{receiver, sender.Rank, arrived})
	if bytes > EagerBytes {
		r.arrivals = append(r.arrivals, arrival{sender, sender.Rank, left})
	}
}

// endStep has the ranks wait for the messages of one step of the algorithm.
func (r *round) endStep() {
	for _, a := range r.arrivals {
		a.to.Moment = Later(a.to.Moment, a.moment)
		if a.from != a.to.Rank {
			a.to.Moment = a.to.Moment.Add(r.world.Channel(a.from, a.to.Rank).Overhead)
		}
	}
	r.arrivals = r.arrivals[:0]
}

func (r *round) at(place int) *Part { return r.parts[place%len(r.parts)] }
