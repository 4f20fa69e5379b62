package job

import (
	"fmt"
	"time"
)

// Trace is what one node has recorded for --trace and --report. Its times are by the node's own clock.
type Trace struct {
	Ranks   []RankTrace
	Traffic []Traffic
	Offsets []Offset      // in order; there is at least one
	FullAt  time.Duration // when the limit on events was reached, or 0
}

// Offset is what to add to a node's clock, at one moment, to get node 0's.
type Offset struct{ At, Add time.Duration }

// RankTrace is the part of one thread of a rank. Each list is in the order of time.
// The main thread's has the transfers and the epochs of them all.
type RankTrace struct {
	Rank       Rank
	Thread     Thread
	Start, End time.Duration
	Stuck      bool // it ended in its last call
	Lines      []LineTotal
	Calls      []Call
	Transfers  []Transfer
	Epochs     []Epoch
}

// LineTotal adds up one function's calls from one place, over the whole run.
type LineTotal struct {
	Name, Place string
	Count       int64
	Time        time.Duration
}

// Call is an MPI call, or several in a row that polled in vain.
type Call struct {
	Start, End time.Duration
	Line       uint32 // in the rank's Lines
	Count      uint32
}

// TransferKind says what a Transfer is.
type TransferKind uint8

// A message is one Sent and one Received with the same Number.
const (
	Sent TransferKind = iota
	Put
	Get
	Atomic
	Received
)

// Transfer is one end of a message, or a one-sided operation at its origin.
type Transfer struct {
	At                 time.Duration
	Done               time.Duration // when a one-sided operation was completed, or 0
	Bytes              int64
	Number             uint64
	Peer               Rank
	Thread, PeerThread Thread
	Kind               TransferKind
}

// EpochKind says which calls open and close an Epoch.
type EpochKind uint8

// The kinds of epoch.
const (
	FenceEpoch EpochKind = iota
	AccessEpoch
	ExposureEpoch
	SharedLock
	ExclusiveLock
)

// Epoch is a time in which a rank may access a window, or exposes its part.
type Epoch struct {
	Start, End time.Duration
	Window     int32 // counts the rank's windows from 1
	Target     Rank  // of a lock on one, or else -1
	Kind       EpochKind
}

// Way is how data moves between ranks.
type Way uint8

// The ways, and their number.
const (
	ByMessage Way = iota
	ByWindow
	ByCollective
	Ways
)

// Traffic adds up what moved from one block of ranks to another, over the whole run.
type Traffic struct {
	From, To     int
	Way          Way
	Count, Bytes int64
}

// Span gives a length of time to three digits.
func Span(d time.Duration) string {
	value, unit := float64(d), "ns"
	for _, larger := range []string{"µs", "ms", "s"} {
		if value < 999.5 {
			break
		}
		value = value / 1000
		unit = larger
	}
	if value >= 100 {
		return fmt.Sprintf("%.0f %s", value, unit)
	}
	return fmt.Sprintf("%.3g %s", value, unit)
}
