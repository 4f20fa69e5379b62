package wasi

import (
	"math"
	"time"
)

const (
	clockRealtime = iota
	clockMonotonic
	clockProcess
	clockThread
)

// epoch is the monotonic clock's zero, the same for all ranks of a node. Go's runtime dies if it reads 0.
var epoch = time.Now().Add(-time.Second)

func (p *Process) now(clock uint32) int64 {
	switch clock {
	case clockRealtime:
		return p.date().UnixNano()
	case clockMonotonic:
		return int64(p.elapsed())
	case clockProcess, clockThread:
		return int64(p.thread.RunningTime())
	}
	panic(errInval)
}

func (p *Process) clockResGet(a args) errno {
	p.now(a.u32(0))
	p.put64(a.u32(1), 1)
	return success
}

func (p *Process) clockTimeGet(a args) errno {
	p.put64(a.u32(2), p.now(a.u32(0)))
	return success
}

const (
	subscriptionSize = 48
	eventSize        = 32
	maxSubscriptions = 4096

	eventClock = 0
	eventRead  = 1
	eventWrite = 2

	forever = time.Duration(math.MaxInt64)
)

// subscription is one thing that poll_oneoff waits for.
type subscription struct {
	userData uint64
	kind     byte
	after    time.Duration // when it is due; forever for stdin
	onStdin  bool
	err      errno
}

func (p *Process) subscription(raw []byte) subscription {
	s := subscription{userData: le.Uint64(raw), kind: raw[8]}
	switch s.kind {
	case eventClock:
		now := p.now(le.Uint32(raw[16:]))
		s.after = time.Duration(min(le.Uint64(raw[24:]), math.MaxInt64))
		if absolute := raw[40]&1 != 0; absolute {
			s.after -= time.Duration(now)
		}
	case eventRead, eventWrite:
		if d := p.lookup(le.Uint32(raw[16:])); d == nil {
			s.err = errBadF
		} else if d.kind == input && s.kind == eventRead && p.Stdin != nil {
			s.onStdin = true
			s.after = forever
		}
	default:
		panic(errInval)
	}
	return s
}

// pollOneoff waits for the first of a[2] subscriptions at a[0], and stores events at a[1] and their number
// at a[3]. Only clocks and stdin ever keep it waiting.
func (p *Process) pollOneoff(a args) errno {
	count := uint64(a.u32(2))
	if count == 0 || count > maxSubscriptions {
		return errInval
	}
	raw := p.bytes(a.u32(0), count*subscriptionSize)
	events := p.bytes(a.u32(1), count*eventSize)
	subscriptions := make([]subscription, count)
	first, onStdin := forever, false
	for i := range subscriptions {
		s := p.subscription(raw[i*subscriptionSize:])
		subscriptions[i] = s
		first = min(first, s.after)
		onStdin = onStdin || s.onStdin
	}
	readable := false
	switch {
	case onStdin:
		readable = p.awaitStdin(first)
	case first > 0:
		p.Linger(first)
		p.thread.Sleep(first)
	default:
		p.thread.Yield()
	}
	stored := 0
	for _, s := range subscriptions {
		if due := s.after <= first && (!readable || first <= 0); s.onStdin && readable || !s.onStdin && due {
			event := events[stored*eventSize:][:eventSize]
			clear(event)
			le.PutUint64(event, s.userData)
			le.PutUint16(event[8:], uint16(s.err))
			event[10] = s.kind
			if s.kind != eventClock {
				le.PutUint64(event[16:], 1) // at least one byte can move
			}
			stored++
		}
	}
	p.put32(a.u32(3), stored)
	p.thread.Spend(len(raw))
	return success
}
