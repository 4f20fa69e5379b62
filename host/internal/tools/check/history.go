package check

import (
	"cmp"
	"slices"
)

// history bounds the records that are kept.
type history struct {
	serial  uint64
	weight  int // of all of them
	sweepAt int
	limit   int // maxWeight, but for tests
}

// maxWeight bounds the accesses that are remembered because some rank does not yet know them to be over.
// Past it the older half is forgotten, and races with those go unseen.
const maxWeight = 1 << 21

// weight is the room that an access takes, in units of a plain one's.
func (c *Checker) weight(a *access) int {
	if a.signal.clock == nil {
		return 1
	}
	return 2 + c.width/8
}

// forgetOld drops, each time that the records have multiplied, those that every rank knows to be over.
func (c *Checker) forgetOld() {
	const fewest = 1 << 12
	h := &c.history
	if h.weight < max(h.sweepAt, fewest, c.width*c.width/64) {
		return
	}
	var everyone knowledge
	for _, r := range c.ranks {
		var own knowledge
		own.add(r)
		r.private.sweep(func(old *record) bool { return own.knows(old.value.done) })
		if !r.finalized || r.active > 1 {
			everyone.add(r)
		}
	}
	c.sweep(func(a *access) bool { return everyone.knows(a.done) || a.role == incoming && a.done.past() })
	if h.weight > h.limit/2 {
		oldest := c.serialOfNewest(h.limit / 2)
		c.findings.forgot = true
		c.sweep(func(a *access) bool { return a.serial < oldest })
	}
	h.sweepAt = min(4*h.weight, h.limit)
}

// serialOfNewest returns the serial from which on the records weigh so much.
func (c *Checker) serialOfNewest(weight int) uint64 {
	type aged struct {
		serial uint64
		weight int
	}
	var all []aged
	c.sweep(func(a *access) bool {
		all = append(all, aged{a.serial, c.weight(a)})
		return false
	})
	slices.SortFunc(all, func(a, b aged) int { return cmp.Compare(b.serial, a.serial) })
	for _, a := range all {
		weight -= a.weight
		if weight <= 0 {
			return a.serial
		}
	}
	return 0
}

func (c *Checker) sweep(gone func(*access) bool) {
	c.history.weight = 0
	weigh := func(r *record) bool {
		if gone(&r.value) {
			return true
		}
		c.history.weight += c.weight(&r.value)
		return false
	}
	sweepSpace := func(s *space) {
		s.direct.sweep(weigh)
		s.lent.sweep(weigh)
		s.remote.sweep(weigh)
	}
	for _, r := range c.ranks {
		sweepSpace(&r.memory)
		r.private.sweep(weigh)
	}
	for _, w := range c.windows {
		sweepSpace(&w.memory)
	}
}
