package node

import (
	"sync"
	"time"

	"wrun/host/internal/job"
)

// urgency says when a failure ends the other ranks.
type urgency int

const (
	// atTheEnd lets them finish: the rank was done with MPI, so none of them can be waiting for it.
	atTheEnd urgency = iota
	// soon lets them go on for lastWords, or until all of them wait. Many programs have every rank give up
	// while only rank 0 says why, and rely on the launcher being slow enough for that to get out.
	soon
	now
)

// The ranks of a seeded run share lastWords, as they share one real core, but each gets leastLastWords.
const (
	lastWords      = 100 * time.Millisecond
	leastLastWords = 5 * time.Millisecond
)

// ending is the node's first failure, and how far it has got with acting on it.
type ending struct {
	mu       sync.Mutex
	failure  *job.Failure
	fault    string
	urgency  urgency
	timer    *time.Timer
	announce sync.Once
}

func (n *Node) fail(f *job.Failure, fault string, u urgency) {
	n.record(f, fault, u)
	if u == now {
		n.giveUp()
	}
}

func (n *Node) record(f *job.Failure, fault string, u urgency) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.failure == nil || n.urgency == atTheEnd && u > atTheEnd {
		n.failure = f
		n.urgency = u
		if seeded := n.scheduler.Seeded(); u == soon && seeded != nil {
			seeded.After(max(lastWords/time.Duration(len(n.ranks)), leastLastWords), n.giveUp)
		} else if u == soon {
			n.timer = time.AfterFunc(lastWords, n.giveUp)
		}
	}
	if n.fault == "" {
		n.fault = fault
	}
}

// failing reports whether a failure is ending the job. Ranks that wait are then not deadlocked.
func (n *Node) failing() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.urgency > atTheEnd
}

func (n *Node) giveUp() {
	n.announce.Do(func() {
		n.mu.Lock()
		f := n.failure
		n.mu.Unlock()
		n.cfg.Failed(f)
	})
	n.Stop()
}

func (n *Node) idle() {
	switch {
	case !n.failing():
		n.cfg.Idle()
	case n.cfg.Link == nil:
		n.giveUp()
	}
}

// conclude reports the failure, after which Failed is not called any more.
func (n *Node) conclude() job.Report {
	n.announce.Do(func() {})
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.timer != nil {
		n.timer.Stop()
	}
	return job.Report{Failure: n.failure, Fault: n.fault}
}
