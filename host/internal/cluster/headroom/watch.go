package headroom

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wrun/host/internal/guest/memory"
)

const (
	// The reserve is kept free for what no one announces, such as Go's heap. It is a share of the room at the start.
	reserveShare           = 16
	minReserve, maxReserve = 32 << 20, 512 << 20

	// touchRate is more bytes than a core can fault in in a nanosecond.
	touchRate                = 16
	minInterval, maxInterval = time.Millisecond, time.Second
)

// Watch decides when a node's ranks are too close to the end of the memory.
//
// Memory costs nothing until it is touched, and programs rely on that. But a rank can touch all that it has in
// one instruction, which nothing interrupts. So there must always be room for the untouched memory of as many
// ranks as can run at once.
type Watch struct {
	read      func() Reading
	memories  []*memory.Linear
	cores     int
	sharers   int
	exhausted func(free int64)

	start time.Time
	due   atomic.Int64 // when to look again, since start
	slack atomic.Int64 // how much the memories may grow before then

	mu      sync.Mutex
	timer   *time.Timer
	reserve int64
	touched []int // by memory: at least so much
	over    bool
}

// NewWatch watches memories that up to cores ranks use at once, in each of sharers like processes on this machine.
// It calls exhausted at most once.
func NewWatch(read func() Reading, memories []*memory.Linear, cores, sharers int, exhausted func(free int64)) *Watch {
	w := &Watch{
		read: read, memories: memories, cores: min(cores, len(memories)), sharers: max(sharers, 1), exhausted: exhausted,
		touched: make([]int, len(memories)),
		start:   time.Now(), reserve: min(max(read().Free/reserveShare, minReserve), maxReserve),
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	// Ranks look for themselves, since a timer can be late when they fill every core. It covers the host's copying.
	w.timer = time.AfterFunc(maxInterval, func() { w.look() })
	return w
}

// Grew is called by a rank after its memory has grown, and with 0 after each turn. It reports whether it may go on.
func (w *Watch) Grew(by int) bool {
	if by > 0 && w.slack.Add(-int64(by)) < 0 || int64(time.Since(w.start)) >= w.due.Load() {
		return w.look()
	}
	return true
}

func (w *Watch) look() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.over {
		return false
	}
	r := w.read()
	room := (r.Free - w.reserve) / int64(w.sharers)
	danger := w.danger()
	if danger > room {
		for i, m := range w.memories { // slow, so only when it matters
			w.touched[i] = m.Size() - m.Untouched()
		}
		danger = w.danger()
	}
	// A small job on a machine that others have filled is not to blame, and ending it would not help.
	if danger > room && r.Own+danger > w.reserve {
		w.over = true
		w.due.Store(0)
		w.exhausted(r.Free)
		return false
	}
	slack := max(room-danger, 0) / 2
	interval := min(max(time.Duration(slack/touchRate/int64(max(w.cores, 1))), minInterval), maxInterval)
	w.slack.Store(slack)
	w.due.Store(int64(time.Since(w.start) + interval))
	w.timer.Reset(max(interval, 10*minInterval))
	return true
}

// danger is the most that the ranks which run at one time could newly touch.
func (w *Watch) danger() int64 {
	sizes := make([]int, len(w.memories))
	for i, m := range w.memories {
		sizes[i] = m.Size() - w.touched[i]
	}
	slices.Sort(sizes)
	sum := 0
	for _, size := range sizes[len(sizes)-w.cores:] {
		sum += size
	}
	return int64(sum)
}

// Close ends the watch. It no longer uses the memories or the gauge when Close returns.
func (w *Watch) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.over = true
	w.timer.Stop()
}
