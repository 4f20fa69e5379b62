package check

import (
	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// pairing is a rank's state in post/start/complete/wait. The nth start that names a target goes with
// the nth post of that target that names the origin.
type pairing struct {
	started   party
	unchecked bool
	targets   []job.Rank
	posts     map[job.Rank]*posted   // those of the open epoch that have been looked at
	offers    map[job.Rank][]*posted // for its later epochs, by target
	unseen    map[job.Rank]int       // posts that are still to come for epochs that it has completed

	origins   []job.Rank
	completed map[job.Rank][]completion // by origin
}

type posted struct {
	party
	clock      clock
	made       *timestamp
	assertions int
}

// completion is an origin's MPI_Win_complete. Its writes are complete when the target's MPI_Win_wait returns.
type completion struct {
	clock    clock
	atTarget []*timestamp
}

func (p *pairing) prepare() *pairing {
	if p.posts == nil {
		p.posts = map[job.Rank]*posted{}
		p.offers = map[job.Rank][]*posted{}
		p.unseen = map[job.Rank]int{}
		p.completed = map[job.Rank][]completion{}
	}
	return p
}

func (c *Checker) post(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	m := w.member(r.id)
	p := &posted{party: partyOf(e), made: r.now, assertions: e.Assertions}
	c.checkNoStore(m, e)
	m.origins = e.Peers
	r.release(&p.clock)
	for _, id := range e.Peers {
		if origin := w.member(id).prepare(); origin.unseen[r.id] > 0 {
			origin.unseen[r.id]--
		} else {
			origin.offers[r.id] = append(origin.offers[r.id], p)
		}
	}
}

func (c *Checker) start(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	m := w.member(r.id).prepare()
	m.started = partyOf(e)
	m.targets = e.Peers
	m.unchecked = e.Assertions&abi.ModeNocheck != 0
	for i := 0; m.unchecked && i < len(e.Peers); i++ {
		target := e.Peers[i]
		if p := c.postOf(w, r, target); p.clock == nil || !r.clock.knows(p.made) {
			c.falseAssertion("MPI_MODE_NOCHECK", m.started.says(""), party{rank: target}.says("is not known to have called MPI_Win_post by then"))
		}
	}
}

// postOf returns the post of a target that the origin's open epoch goes with, or a blank one if it has not come.
func (c *Checker) postOf(w *window, r *rank, target job.Rank) *posted {
	m := w.member(r.id)
	if p := m.posts[target]; p != nil {
		return p
	}
	if len(m.offers[target]) == 0 {
		return new(posted)
	}
	p := m.offers[target][0]
	m.posts[target] = p
	m.offers[target] = m.offers[target][1:]
	if with, without := m.started, p.party; m.unchecked != (p.assertions&abi.ModeNocheck != 0) {
		if !m.unchecked {
			with, without = without, with
		}
		c.falseAssertion("MPI_MODE_NOCHECK", with.says(""), without.says("does not, and both sides must if one does"))
	}
	return p
}

func (c *Checker) complete(r *rank, e *events.Event) {
	w := c.windows[e.Context]
	m := w.member(r.id)
	c.finish(r, m, events.Everyone, false)
	var mine clock
	r.release(&mine)
	for _, id := range m.targets {
		if c.postOf(w, r, id).clock == nil {
			m.unseen[id]++
		}
		done := completion{clock: mine}
		for _, s := range m.streams[id] {
			if s.atTarget != nil {
				done.atTarget = append(done.atTarget, s.atTarget)
				s.atTarget = nil
			}
		}
		target := w.member(id).prepare()
		target.completed[r.id] = append(target.completed[r.id], done)
	}
	m.targets = nil
	clear(m.posts)
}

func (c *Checker) waited(r *rank, e *events.Event) {
	m := c.windows[e.Context].member(r.id)
	for _, origin := range m.origins {
		if queue := m.completed[origin]; len(queue) > 0 {
			r.clock.join(queue[0].clock)
			for _, done := range queue[0].atTarget {
				*done = *r.now
			}
			m.completed[origin] = queue[1:]
		}
	}
	m.origins = nil
	m.stored = 0
}
