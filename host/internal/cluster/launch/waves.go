package launch

import (
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
)

// waves finds the moment when no rank on any node can go on, by Mattern's four-counter method.
//
// Nodes answer a probe at different times, so one wave proves nothing. But if two waves running find
// every node idle, and all four totals of records sent and received equal, then nothing was in flight
// between them and nothing can wake a rank again.
type waves struct {
	idle []bool // by node, as last heard: only a hint that a wave is worth starting

	number  int
	missing int // answers that the current wave still lacks
	current tally
	quiet   bool // the last wave found every node idle and nothing in flight
	last    tally
}

type tally struct {
	mesh.Counts
	busy, live int
}

// advice is what to do after a status.
type advice int

const (
	keepWaiting advice = iota
	probeNow
	probeSoon // records are in flight, and their arrival may go unannounced
	allEnded
	deadlocked
)

func newWaves(nodes int) *waves { return &waves{idle: make([]bool, nodes)} }

// begin starts a wave, unless one is under way.
func (w *waves) begin() (probe, bool) {
	if w.missing > 0 {
		return probe{}, false
	}
	w.number++
	w.missing = len(w.idle)
	w.current = tally{}
	return probe{Wave: w.number}, true
}

func (w *waves) hear(from job.NodeID, s status) advice {
	w.idle[from] = s.Idle
	next := probeNow
	if w.missing > 0 {
		if s.Wave != w.number {
			return keepWaiting
		}
		w.current.add(s)
		w.missing--
		if w.missing > 0 {
			return keepWaiting
		}
		confirmed := w.quiet && w.current == w.last
		w.quiet = w.current.busy == 0 && w.current.Sent == w.current.Received
		w.last = w.current
		switch {
		case confirmed && w.current.live == 0:
			return allEnded
		case confirmed:
			return deadlocked
		case !w.quiet:
			next = probeSoon
		}
	}
	if slices.Contains(w.idle, false) {
		return keepWaiting
	}
	return next
}

func (t *tally) add(s status) {
	t.Sent += s.Counts.Sent
	t.Received += s.Counts.Received
	t.live += s.Live
	if !s.Idle {
		t.busy++
	}
}
