package trace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"wrun/host/internal/job"
)

// Timeline is a job's trace on one clock, which starts when its first rank does.
type Timeline struct {
	Ranks     []job.RankTrace   // by rank; empty for those of a node that was lost
	Threads   [][]job.RankTrace // by rank: those of its other threads
	Arrows    []Arrow           // by the rank that they start from, then by time
	Traffic   []job.Traffic     // a cell may have an entry from each node
	Placement []job.NodeID
	Hosts     []string
	End       time.Duration
	FullAt    time.Duration // when the limit on events was reached, or 0
}

// Arrow is a message from its send to the end of its receive, or a one-sided operation from its call to the call
// that completed it.
type Arrow struct {
	Start, End           time.Duration
	Bytes                int64
	From, To             job.Rank
	FromThread, ToThread job.Thread
	Kind                 job.TransferKind
}

// Join makes one timeline of the nodes' traces, and uses them up.
func Join(spec *job.Spec, reports []job.Report) *Timeline {
	t := &Timeline{Ranks: make([]job.RankTrace, len(spec.Placement)), Placement: spec.Placement, Hosts: spec.Hosts}
	t.Threads = make([][]job.RankTrace, len(t.Ranks))
	var traces []*job.Trace
	zero := time.Duration(math.MaxInt64)
	for _, report := range reports {
		if node := report.Trace; node != nil {
			traces = append(traces, node)
			for _, r := range node.Ranks {
				zero = min(zero, align(node.Offsets, r.Start))
			}
		}
	}
	for _, node := range traces {
		shift := func(at *time.Duration) { *at = align(node.Offsets, *at) - zero }
		for _, r := range node.Ranks {
			eachTime(&r, shift)
			slices.SortStableFunc(r.Epochs, func(a, b job.Epoch) int { return cmp.Compare(a.Start, b.Start) })
			if r.Thread == 0 {
				t.Ranks[r.Rank] = r
			} else {
				t.Threads[r.Rank] = append(t.Threads[r.Rank], r)
			}
			t.End = max(t.End, r.End)
		}
		if node.FullAt != 0 {
			shift(&node.FullAt)
			t.FullAt = min(cmp.Or(t.FullAt, node.FullAt), node.FullAt)
		}
		t.Traffic = append(t.Traffic, node.Traffic...)
	}
	t.drawArrows()
	return t
}

// Rows returns the trace of each thread, rank by rank.
func (t *Timeline) Rows() (rows []job.RankTrace) {
	for rank, r := range t.Ranks {
		r.Rank = job.Rank(rank)
		rows = append(append(rows, r), t.Threads[rank]...)
	}
	return rows
}

// Row returns the trace of one thread.
func (t *Timeline) Row(rank job.Rank, thread job.Thread) *job.RankTrace {
	others := t.Threads[rank]
	if i := slices.IndexFunc(others, func(r job.RankTrace) bool { return r.Thread == thread }); i >= 0 {
		return &others[i]
	}
	return &t.Ranks[rank]
}

func eachTime(r *job.RankTrace, visit func(*time.Duration)) {
	visit(&r.Start)
	visit(&r.End)
	for i := range r.Calls {
		visit(&r.Calls[i].Start)
		visit(&r.Calls[i].End)
	}
	for i := range r.Epochs {
		visit(&r.Epochs[i].Start)
		visit(&r.Epochs[i].End)
	}
	for i := range r.Transfers {
		visit(&r.Transfers[i].At)
		if r.Transfers[i].Done != 0 {
			visit(&r.Transfers[i].Done)
		}
	}
}

// drawArrows replaces the ranks' transfers by arrows. One that never ended has none.
func (t *Timeline) drawArrows() {
	// A rank numbers its messages from 1, and those that it kept are the first so many.
	sends := make([][]*job.Transfer, len(t.Ranks))
	for rank, r := range t.Ranks {
		for i, x := range r.Transfers {
			if x.Kind == job.Sent {
				sends[rank] = append(sends[rank], &r.Transfers[i])
			}
		}
	}
	for _, r := range t.Ranks {
		for _, x := range r.Transfers {
			if x.Kind == job.Received && x.Number-1 < uint64(len(sends[x.Peer])) {
				sends[x.Peer][x.Number-1].Done = x.At
				sends[x.Peer][x.Number-1].PeerThread = x.Thread
			}
		}
	}
	for rank := range t.Ranks {
		r := &t.Ranks[rank]
		for _, x := range r.Transfers {
			if x.Done != 0 {
				// Two nodes' clocks may still differ by part of a round trip.
				t.Arrows = append(t.Arrows, Arrow{x.At, max(x.Done, x.At+1), x.Bytes, r.Rank, x.Peer, x.Thread, x.PeerThread, x.Kind})
			}
		}
		r.Transfers = nil
	}
}
