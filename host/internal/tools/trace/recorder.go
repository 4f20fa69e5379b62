// Package trace records what ranks do and when, joins the records of a job's nodes on one clock, and writes
// them in the JSON format that Perfetto reads.
package trace

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/wire"
)

const (
	// MaxEvents is the most calls, transfers and epochs that a job keeps, at 40 bytes each or less.
	// Past it the timeline ends, and only the totals go on.
	MaxEvents = 4_000_000
	// MaxBlocks is the most rows of the table of traffic. A larger job has several ranks to a row.
	MaxBlocks = 256
)

// BlockSize returns how many ranks share a row of the table of traffic.
func BlockSize(ranks int) int { return (ranks + MaxBlocks - 1) / MaxBlocks }

// Recorder holds the trace of one node.
type Recorder struct {
	*clock
	tracks []*Track
	room   atomic.Int64 // events
	fullAt atomic.Int64

	blockSize, blocks int
	traffic           [][job.Ways]struct{ count, bytes atomic.Int64 } // by sender, then receiver
}

// NewRecorder returns the recorder of a node, which may keep its ranks' part of so many events.
func NewRecorder(net *wire.Network, events int) *Recorder {
	ranks, here := len(net.Placement), 0
	for _, node := range net.Placement {
		if node == net.Self {
			here++
		}
	}
	r := &Recorder{clock: newClock(net), blockSize: BlockSize(ranks)}
	r.room.Store(int64(events) * int64(here) / int64(ranks))
	r.blocks = (ranks + r.blockSize - 1) / r.blockSize
	r.traffic = make([][job.Ways]struct{ count, bytes atomic.Int64 }, r.blocks*r.blocks)
	return r
}

// admit reports whether there is room for one more event.
func (r *Recorder) admit(now time.Duration) bool {
	if r.fullAt.Load() != 0 {
		return false
	}
	if r.room.Add(-1) < 0 {
		r.fullAt.CompareAndSwap(0, int64(now))
		return false
	}
	return true
}

func (r *Recorder) count(from, to job.Rank, way job.Way, bytes int) {
	cell := &r.traffic[int(from)/r.blockSize*r.blocks+int(to)/r.blockSize][way]
	cell.count.Add(1)
	cell.bytes.Add(int64(bytes))
}

// Trace returns what has been recorded. The ranks must have ended.
func (r *Recorder) Trace() *job.Trace {
	t := &job.Trace{Offsets: r.offsets(), FullAt: time.Duration(r.fullAt.Load())}
	for _, track := range r.tracks {
		t.Ranks = append(t.Ranks, track.finish())
		for _, number := range slices.Sorted(maps.Keys(track.threads)) {
			t.Ranks = append(t.Ranks, track.threads[number].finish())
		}
	}
	for i := range r.traffic {
		for way := range job.Ways {
			if cell := &r.traffic[i][way]; cell.count.Load() > 0 {
				t.Traffic = append(t.Traffic, job.Traffic{
					From: i / r.blocks, To: i % r.blocks, Way: way, Count: cell.count.Load(), Bytes: cell.bytes.Load(),
				})
			}
		}
	}
	return t
}
