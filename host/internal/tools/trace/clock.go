package trace

import (
	"math"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/wire"
)

const (
	// A node asks node 0 for the time so often in a row, and again after a pause, since clocks drift.
	asksInARow = 8
	askPause   = 500 * time.Millisecond
)

// clock is a node's time since it started, and what it knows of node 0's.
type clock struct {
	net     *wire.Network
	zero    time.Time
	nextAsk atomic.Int64

	mu          sync.Mutex
	answers     int           // in this row
	least, most time.Duration // the offsets that those answers allow
	known       []job.Offset
	pending     job.Offset // the best estimate from this row
}

func newClock(net *wire.Network) *clock { return &clock{net: net, zero: time.Now()} }

func (c *clock) now() time.Duration {
	if seeded := c.net.Scheduler.Seeded(); seeded != nil {
		return seeded.Now()
	}
	now := time.Since(c.zero)
	// Only a rank's events start a row, so a node that waits sends nothing and a deadlock is still seen.
	if next := c.nextAsk.Load(); c.net.Self != 0 && int64(now) >= next && c.nextAsk.CompareAndSwap(next, math.MaxInt64) {
		c.ask()
	}
	return now
}

func (c *clock) ask() { c.net.Send(0, &wire.Clock{Asked: uint64(time.Since(c.zero))}, nil) }

// OnClock answers a question on node 0, and takes the answer on the others.
func (c *clock) OnClock(from job.NodeID, r *wire.Clock) {
	now := time.Since(c.zero)
	if c.net.Self == 0 {
		c.net.Send(from, &wire.Clock{Asked: r.Asked, Answer: uint64(now), Zero: uint64(c.zero.UnixNano())}, nil)
	} else if c.learn(r, now) {
		c.ask()
	}
}

// learn narrows the offset by an answer, which node 0 gave between the question and now.
// It reports whether the row goes on.
func (c *clock) learn(r *wire.Clock, now time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers++
	if c.answers == 1 {
		c.least = math.MinInt64
		c.most = math.MaxInt64
	}
	c.least = max(c.least, time.Duration(r.Answer)-now)
	c.most = min(c.most, time.Duration(r.Answer)-time.Duration(r.Asked))
	// The dates are exact on one machine, and on hosts that are kept in step better than a round trip tells.
	c.pending = job.Offset{At: now, Add: time.Duration(c.zero.UnixNano() - int64(r.Zero))}
	if c.pending.Add < c.least || c.pending.Add > c.most {
		c.pending.Add = c.least + (c.most-c.least)/2
	}
	if c.answers < asksInARow {
		return true
	}
	c.known = append(c.known, c.pending)
	c.answers = 0
	c.nextAsk.Store(int64(now + max(askPause, now/100))) // a long run keeps few
	return false
}

func (c *clock) offsets() []job.Offset {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.known) == 0 {
		return []job.Offset{c.pending}
	}
	return c.known
}

// align turns a node's time into node 0's. Between two offsets the drift is taken to be even.
func align(offsets []job.Offset, t time.Duration) time.Duration {
	i := sort.Search(len(offsets), func(i int) bool { return offsets[i].At > t })
	if i == 0 || i == len(offsets) {
		return t + offsets[max(i-1, 0)].Add
	}
	a, b := offsets[i-1], offsets[i]
	return t + a.Add + time.Duration(float64(b.Add-a.Add)*float64(t-a.At)/float64(b.At-a.At))
}
