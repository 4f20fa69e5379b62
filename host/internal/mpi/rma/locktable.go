package rma

import (
	"slices"
	"sync"
	"sync/atomic"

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
	table   atomic.Pointer[lockTable] // whose mutex guards the rest
	holders []*claim
	waiting []*claim
	remote  map[int]*claim // by origin
}

// lockTable grants some of a window's local locks in the order of asking, so that no claim starves.
// Each target starts with a table of its own, so ranks that lock different targets do not slow each other down.
// MPI_Win_lock_all is one claim a node, whatever the number of ranks, and so the first one merges the tables.
type lockTable struct {
	mu               sched.Mutex
	order            uint64
	exclusiveHeld    int
	exclusiveWaiting int
}

// windowLocks is what a window has for claims on all targets.
type windowLocks struct {
	merging sync.Once
	_       [64]byte // the rest is written at each claim
	merged  lockTable
	all     targetLock
	_       [64]byte
}

func (w *Window) lockOf(c *claim) *targetLock { return w.lockOn(c.target) }

func (w *Window) lockOn(target int) *targetLock {
	if target == wire.AllTargets {
		return &w.locks.all
	}
	return &w.targets[target].local.lock
}

// lockTableOf returns the table of a target, or of AllTargets, with its mutex locked.
func (w *Window) lockTableOf(target int) *lockTable {
	if target == wire.AllTargets {
		w.locks.merging.Do(w.mergeTables)
	}
	lock := w.lockOn(target)
	for {
		table := lock.table.Load()
		table.mu.Lock()
		if lock.table.Load() == table { // or else it has been merged meanwhile
			return table
		}
		table.mu.Unlock()
	}
}

func (w *Window) mergeTables() {
	merged := &w.locks.merged
	merged.mu.Lock()
	defer merged.mu.Unlock()
	for _, t := range w.targets {
		if t.local == nil {
			continue
		}
		own := &t.local.ownTable
		own.mu.Lock()
		merged.order = max(merged.order, own.order)
		merged.exclusiveHeld += own.exclusiveHeld
		merged.exclusiveWaiting += own.exclusiveWaiting
		t.local.lock.table.Store(merged)
		own.mu.Unlock()
	}
	w.locks.all.table.Store(merged)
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
		return w.locks.merged.exclusiveHeld == 0 && c.ahead == 0
	}
	return w.blocker(c) == nil
}

// acquire grants c now, and reports so, or else queues it. The caller holds the table's lock.
func (w *Window) acquire(c *claim) bool {
	lock := w.lockOf(c)
	table := lock.table.Load()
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
		lock.table.Load().exclusiveHeld++
	}
}

// release gives up a held claim and grants what waited for it. The caller holds the table's lock.
func (w *Window) release(c *claim) {
	lock := w.lockOf(c)
	table := lock.table.Load()
	last := lock.holders[len(lock.holders)-1]
	lock.holders[c.index] = last
	last.index = c.index
	lock.holders = lock.holders[:len(lock.holders)-1]
	if c.exclusive {
		table.exclusiveHeld--
	}
	w.advance(lock)
	w.advance(&w.locks.all)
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
			lock.table.Load().exclusiveWaiting--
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
	table := w.lockTableOf(r.Target)
	defer table.mu.Unlock()
	lock := w.lockOn(r.Target)
	c := lock.remote[r.Origin]
	switch {
	case r.Release && c != nil && !slices.Contains(lock.waiting, c):
		delete(lock.remote, r.Origin)
		w.release(c)
	case !r.Release && c == nil:
		if lock.remote == nil {
			lock.remote = map[int]*claim{}
		}
		c = &claim{window: w, origin: r.Origin, target: r.Target, exclusive: r.Exclusive, nested: r.Nested, site: r.Site, ticket: r.Ticket}
		lock.remote[r.Origin] = c
		if !w.acquire(c) {
			return nil
		}
	default:
		return errRecord
	}
	t.reply(from, r.Ticket, nil)
	return nil
}
