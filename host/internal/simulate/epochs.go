package simulate

import "wrun/host/internal/job"

// Request sends the rank's request for a lock, and returns when that is at the target. The clock goes there with it,
// so that a lock is granted in the order in which requests arrive.
func (w *Window) Request(c *Clock, target job.Rank) {
	channel := w.channel(target)
	c.Spend(channel.Overhead + channel.Latency)
	c.Offer()
}

// Granted brings the answer back, no earlier than the releases that the lock has waited for.
func (w *Window) Granted(c *Clock, target job.Rank, isExclusive bool) {
	switch {
	case target == AllTargets:
		c.Reach(w.exclusiveReleased)
	case isExclusive:
		c.Reach(Later(w.target(target).released, w.allReleased))
	default:
		c.Reach(w.target(target).exclusiveReleased)
	}
	if target != AllTargets {
		w.target(target).isExclusive = isExclusive
	}
	c.Spend(w.channel(target).Latency)
}

// Release sends word that the rank is done with a lock. It does not wait for an answer.
func (w *Window) Release(c *Clock, target job.Rank) {
	channel := w.channel(target)
	c.Spend(channel.Overhead)
	arrived := c.Now().Add(channel.Latency)
	if target == AllTargets {
		w.allReleased = Later(w.allReleased, arrived)
		return
	}
	t := w.target(target)
	t.released = Later(t.released, arrived)
	if t.isExclusive {
		t.exclusiveReleased = Later(t.exclusiveReleased, arrived)
		w.exclusiveReleased = Later(w.exclusiveReleased, arrived)
	}
}

// Post tells an origin that the rank's part is open.
func (w *Window) Post(c *Clock, origin job.Rank) {
	channel := w.channel(origin)
	c.Spend(channel.Overhead)
	w.posts[pair{origin, w.rank}] = c.Now().Add(channel.Latency)
}

// AwaitPost follows a wait for a target's Post.
func (w *Window) AwaitPost(c *Clock, target job.Rank) { c.Reach(w.posts[pair{w.rank, target}]) }

// Signal tells a target that the rank's epoch there is over. That follows the operations.
func (w *Window) Signal(c *Clock, target job.Rank) {
	channel := w.channel(target)
	c.Spend(channel.Overhead)
	lastOperation := w.end(target, true).Add(-channel.Latency) // without its answer
	w.completes[pair{w.rank, target}] = Later(c.Now().Add(channel.Latency), lastOperation)
}

// AwaitSignal follows a wait for an origin's Signal.
func (w *Window) AwaitSignal(c *Clock, origin job.Rank) { c.Reach(w.completes[pair{origin, w.rank}]) }
