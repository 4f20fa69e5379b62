package rma

import (
	"fmt"
	"slices"
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// claim is a request for a lock, and then the hold on it.
type claim struct {
	isChanging bool // its rank waits to take it or to release it; only that rank looks at this
	sched.Flag
	window    *Window
	origin    int
	target    int // or wire.AllTargets: a shared lock on all of this node's at once
	exclusive bool
	nested    bool
	unchecked bool // MPI_MODE_NOCHECK: no lock is taken
	site      job.Site

	task   *sched.Task // of a local origin
	ticket wire.Ticket // of a remote one
	order  uint64
	ahead  int // of a waiting claim on all: the exclusive ones that wait from before it
	index  int // among its holders
}

// targetLock is the holders of a lock and, oldest first, those who wait for it.
type targetLock struct {
	holders []*claim
	waiting []*claim
}

// lockTable grants the locks of a window's local targets in the order of asking, so that no claim starves.
// MPI_Win_lock_all is one claim a node, whatever the number of ranks.
type lockTable struct {
	mu               sync.Mutex
	all              targetLock
	order            uint64
	exclusiveHeld    int
	exclusiveWaiting int
	remote           map[[2]int]*claim // by origin and target
}

func (w *Window) lockOf(c *claim) *targetLock {
	if c.target == wire.AllTargets {
		return &w.locks.all
	}
	return &w.targets[c.target].local.lock
}

// blocker returns a claim that c must wait for, or nil. It takes c to be first in its own queue.
func (w *Window) blocker(c *claim) *claim {
	lock, all := w.lockOf(c), &w.locks.all
	switch {
	case len(lock.holders) > 0 && (c.exclusive || lock.holders[0].exclusive):
		return lock.holders[0]
	case !c.exclusive:
		return nil
	case len(all.holders) > 0:
		return all.holders[0]
	// One that holds a lock already goes ahead of claims on all, which wait for that very lock.
	case len(all.waiting) > 0 && all.waiting[0].order < c.order && !c.nested:
		return all.waiting[0]
	}
	return nil
}

func (w *Window) grantable(c *claim) bool {
	if c.target == wire.AllTargets {
		return w.locks.exclusiveHeld == 0 && c.ahead == 0
	}
	return w.blocker(c) == nil
}

// acquire grants c now, and reports so, or else queues it. The caller holds the table's lock.
func (w *Window) acquire(c *claim) bool {
	table, lock := &w.locks, w.lockOf(c)
	table.order++
	c.order = table.order
	c.ahead = table.exclusiveWaiting
	if len(lock.waiting) == 0 && w.grantable(c) {
		w.hold(c)
		return true
	}
	lock.waiting = append(lock.waiting, c)
	if c.exclusive {
		table.exclusiveWaiting++
	}
	return false
}

func (w *Window) hold(c *claim) {
	lock := w.lockOf(c)
	c.index = len(lock.holders)
	lock.holders = append(lock.holders, c)
	if c.exclusive {
		w.locks.exclusiveHeld++
	}
}

// release gives up a held claim and grants what waited for it. The caller holds the table's lock.
func (w *Window) release(c *claim) {
	table, lock := &w.locks, w.lockOf(c)
	last := lock.holders[len(lock.holders)-1]
	lock.holders[c.index] = last
	last.index = c.index
	lock.holders = lock.holders[:len(lock.holders)-1]
	if c.exclusive {
		table.exclusiveHeld--
	}
	w.advance(lock)
	w.advance(&table.all)
	if c.target == wire.AllTargets && len(lock.holders) == 0 && table.exclusiveWaiting > 0 {
		for _, t := range w.targets {
			if t.local != nil {
				w.advance(&t.local.lock)
			}
		}
	}
}

func (w *Window) advance(lock *targetLock) {
	for len(lock.waiting) > 0 && w.grantable(lock.waiting[0]) {
		c := lock.waiting[0]
		if len(lock.waiting) == 1 {
			lock.waiting = lock.waiting[:0] // keeps the room
		} else {
			lock.waiting = lock.waiting[1:]
		}
		w.hold(c)
		if c.exclusive {
			w.locks.exclusiveWaiting--
			for _, later := range w.locks.all.waiting {
				if later.order > c.order {
					later.ahead--
				}
			}
		}
		if c.task != nil {
			c.Raise(c.task)
		} else {
			w.table.reply(w.targets[c.origin].node, c.ticket, nil)
		}
	}
}

// OnLock claims or releases a lock for an origin on another node.
func (t *Table) OnLock(from job.NodeID, r *wire.Lock) error {
	w, e := t.find(r.Window, r.Target)
	if w == nil || !w.isOn(r.Origin, from) || e == nil && (r.Target != wire.AllTargets || r.Exclusive) {
		return errRecord
	}
	table, key := &w.locks, [2]int{r.Origin, r.Target}
	table.mu.Lock()
	defer table.mu.Unlock()
	c := table.remote[key]
	switch {
	case r.Release && c != nil && !slices.Contains(w.lockOf(c).waiting, c):
		delete(table.remote, key)
		w.release(c)
	case !r.Release && c == nil:
		if table.remote == nil {
			table.remote = map[[2]int]*claim{}
		}
		c = &claim{window: w, origin: r.Origin, target: r.Target, exclusive: r.Exclusive, nested: r.Nested, site: r.Site, ticket: r.Ticket}
		table.remote[key] = c
		if !w.acquire(c) {
			return nil
		}
	default:
		return errRecord
	}
	t.reply(from, r.Ticket, nil)
	return nil
}

// Explain says whom a claim waits for. If that is known only on another node, RemoteWaits there says it.
func (c *claim) Explain(wait *job.Wait) {
	w := c.window
	if c.target != wire.AllTargets {
		wait.Call = fmt.Sprintf("%s, target %d", map[bool]string{true: "exclusive", false: "shared"}[c.exclusive], c.target)
	}
	wait.For = "waits for the lock"
	if c.order == 0 {
		return
	}
	w.locks.mu.Lock()
	defer w.locks.mu.Unlock()
	wait.For = w.waitsFor(c)
}

func (w *Window) waitsFor(c *claim) string {
	other := w.blocker(c)
	if c.target == wire.AllTargets {
		other = w.exclusiveBefore(c)
	} else if other == nil {
		other = w.lockOf(c).waiting[0]
	}
	text := fmt.Sprintf("waits for rank %d, which took the lock", w.worldRank(other.origin))
	if slices.Contains(w.lockOf(other).waiting, other) {
		text = fmt.Sprintf("waits behind rank %d, which asked for the lock", w.worldRank(other.origin))
	}
	if place := w.table.place(w.worldRank(other.origin), other.site); place != "" {
		text += " at " + place
	}
	return text
}

// exclusiveBefore returns an exclusive claim that a waiting claim on all is behind.
func (w *Window) exclusiveBefore(c *claim) *claim {
	for _, t := range w.targets {
		if t.local == nil {
			continue
		}
		if holders := t.local.lock.holders; len(holders) > 0 && holders[0].exclusive {
			return holders[0]
		}
		for _, other := range t.local.lock.waiting {
			if other.exclusive && other.order < c.order {
				return other
			}
		}
	}
	return w.locks.all.waiting[0]
}

// RemoteWaits says whom the ranks of other nodes wait for at this node's locks. Each has only Rank and For.
func (t *Table) RemoteWaits() []job.Wait {
	t.mu.RLock()
	defer t.mu.RUnlock()
	var waits []job.Wait
	for _, w := range t.windows {
		w.locks.mu.Lock()
		for _, c := range w.locks.remote {
			if slices.Contains(w.lockOf(c).waiting, c) {
				waits = append(waits, job.Wait{Rank: w.worldRank(c.origin), For: w.waitsFor(c), IsRemote: true})
			}
		}
		w.locks.mu.Unlock()
	}
	return waits
}
