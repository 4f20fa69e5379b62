package rma

import (
	"fmt"
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/wire"
)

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
	table := w.lockTableOf(c.target)
	defer table.mu.Unlock()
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
		waits = append(waits, w.remoteWaits(wire.AllTargets)...)
		for rank := range w.targets {
			if w.IsLocal(rank) {
				waits = append(waits, w.remoteWaits(rank)...)
			}
		}
	}
	return waits
}

func (w *Window) remoteWaits(target int) (waits []job.Wait) {
	table := w.lockTableOf(target)
	defer table.mu.Unlock()
	for _, c := range w.lockOn(target).waiting {
		if c.task == nil {
			waits = append(waits, job.Wait{Rank: w.worldRank(c.origin), For: w.waitsFor(c), IsRemote: true})
		}
	}
	return waits
}
