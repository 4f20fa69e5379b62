package simulate

import (
	"slices"
	"time"
)

// ports are the two directions of a link, which do not hinder each other.
type ports struct{ out, in link }

// link carries one byte at a time. Bytes are not always booked in the order of time, as a collective books all its
// steps at once. So it keeps the times at which it is busy, and later bookings fill the gaps.
type link struct{ busy []interval }

type interval struct{ start, end time.Duration }

// maxIntervals is how many a link remembers. It forgets the earliest.
const maxIntervals = 64

// reserve books so much time from start on, and returns when the last of it ends.
func (l *link) reserve(start, length time.Duration) time.Duration {
	first := len(l.busy)
	for first > 0 && l.busy[first-1].end >= start {
		first--
	}
	// The new interval grows by each one that it meets.
	joined := interval{start, start + length}
	finish := joined.end
	next := first
	for ; next < len(l.busy) && l.busy[next].start <= joined.end; next++ {
		met := l.busy[next]
		if met.start < finish {
			finish += met.end - max(met.start, start)
		}
		joined = interval{min(joined.start, met.start), max(finish, met.end)}
	}
	l.busy = slices.Replace(l.busy, first, next, joined)
	if len(l.busy) > maxIntervals {
		l.busy = slices.Delete(l.busy, 0, maxIntervals/2)
	}
	return finish
}
