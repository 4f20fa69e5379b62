package memcheck

import (
	"fmt"
	"slices"
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
)

// Gaps says which bytes of a message, or of a rank's part in a collective, were never set. It travels as JSON.
type Gaps struct {
	From    job.Rank
	Sources []Source
	All     []Gap
}

// Gap is some bytes of the packed data for one peer.
type Gap struct{ Peer, Offset, Size, Source int }

// maxGaps bounds the gaps of one message or one copy. The rest count as set.
const maxGaps = 1000

// eachUnset visits the stretches of a buffer that were never set, for as long as visit says so.
func (c *Checker) eachUnset(b *datatype.Buffer, visit func(bytes span, offset int) bool) {
	if b.Type == nil || b.Size() == 0 {
		return
	}
	goesOn := true
	eachBlock(b, 0, b.Size(), func(block span, offset int) {
		c.shadow.stretches(block, rewrite.Unset, func(bytes span) bool {
			goesOn = goesOn && visit(bytes, offset+bytes.lo-block.lo)
			return goesOn
		})
	})
}

// HasGaps reports whether any byte of a buffer was never set.
func (c *Checker) HasGaps(b *datatype.Buffer) (has bool) {
	c.eachUnset(b, func(span, int) bool {
		has = true
		return false
	})
	return has
}

// AddGaps adds those of the data that a call sends to a peer. gaps may be nil, and stays so if there are none.
func (c *Checker) AddGaps(gaps *Gaps, b *datatype.Buffer, peer int, u Use) *Gaps {
	c.eachUnset(b, func(bytes span, offset int) bool {
		origin := c.originAt(bytes.lo, u.Site)
		if c.notices(origin) {
			return true
		}
		if gaps == nil {
			gaps = &Gaps{From: c.Rank}
		}
		source := c.sourceOf(origin)
		if source.Sent.Text == "" {
			source.Sent = c.row(u.Site, u.Call+" sent it")
		}
		if !slices.Contains(gaps.Sources, source) {
			gaps.Sources = append(gaps.Sources, source)
		}
		gaps.All = append(gaps.All, Gap{peer, offset, bytes.size(), slices.Index(gaps.Sources, source)})
		return len(gaps.All) < maxGaps
	})
	return gaps
}

// ApplyGaps marks the bytes of a buffer that have come unset. It has received size bytes of the data for a peer.
func (c *Checker) ApplyGaps(gaps *Gaps, b *datatype.Buffer, size, peer int) {
	for _, gap := range gaps.All {
		if gap.Peer != peer || gap.Offset < 0 || gap.Size <= 0 || gap.Size > size-gap.Offset || gap.Source < 0 || gap.Source >= len(gaps.Sources) {
			continue
		}
		origin := c.unset.originOf(gaps.Sources[gap.Source])
		eachBlock(b, gap.Offset, gap.Size, func(bytes span, _ int) { c.carry(bytes, origin) })
	}
}

// CheckReduced reports a whole element that was never set, in the data for a predefined operation.
func (c *Checker) CheckReduced(b *datatype.Buffer, u Use) {
	if b.Type == nil || b.Type.Element() == nil {
		return
	}
	element := b.Type.Element().Size()
	c.eachUnset(b, func(bytes span, offset int) bool {
		if bytes.size() < min(element, originGranule) {
			return true
		}
		origin := c.originAt(bytes.lo, u.Site)
		if !c.notices(origin) {
			c.reportUnset(origin, "is reduced", u.Site, fmt.Sprintf("%s combines it, as element %d", u.Call, offset/element))
		}
		return false
	})
}

// Parcel names the message or the collective that gaps belong to.
type Parcel struct {
	Context uint64   // of a collective; else 0
	Sender  job.Rank // of a message
	Number  uint64   // of the sender's message, or of the collective
}

// Post keeps the gaps that have been sent to a node's ranks. It is safe for concurrent use.
// Several ranks may want those of a collective, so they stay until newer ones push them out.
type Post struct {
	mu    sync.Mutex
	gaps  map[Parcel][]*Gaps
	order []Parcel
	count int // of single gaps
}

const maxPosted = 1 << 18

// Add comes before the data itself is sent.
func (p *Post) Add(to Parcel, gaps *Gaps) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gaps == nil {
		p.gaps = map[Parcel][]*Gaps{}
	}
	p.gaps[to] = append(p.gaps[to], gaps)
	p.order = append(p.order, to)
	for p.count += weight(gaps); p.count > maxPosted; p.order = p.order[1:] {
		for _, old := range p.gaps[p.order[0]] {
			p.count -= weight(old)
		}
		delete(p.gaps, p.order[0])
	}
}

func weight(gaps *Gaps) int {
	const overhead = 16
	return overhead + len(gaps.All)
}

// Find returns what has been added for a parcel.
func (p *Post) Find(parcel Parcel) []*Gaps {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.gaps[parcel]
}
