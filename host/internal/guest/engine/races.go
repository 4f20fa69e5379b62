package engine

import (
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
)

// acquisition is a thread's latest, which it need not repeat until some thread has released: it may be spinning.
type acquisition struct{ object, releases uint64 }

// serveThreads tells the checker of races what a request says about the order of the rank's threads.
func (g *Guest) serveThreads(request rewrite.Request, a, b, third uint64, probe rewrite.Probe) {
	switch request {
	case rewrite.Release:
		g.release(a)
	case rewrite.Acquire:
		g.acquire(a)
	case rewrite.Rest:
		g.rank.ObserveThreads(events.Event{Kind: events.Rest, Number: b % job.MaxThreads})
	case rewrite.Rouse:
		g.rank.ObserveThreads(events.Event{Kind: events.Spawn, Number: b % job.MaxThreads})
	case rewrite.Allocated, rewrite.AllocatedZeros:
		if b <= rewrite.MaxCheckedSize && a <= rewrite.MaxCheckedSize && g.checked.memory.IsUsedAgain(int(a)) {
			g.rank.ObserveThreads(events.Event{Kind: events.Renew, Region: events.Region{Addr: int(a), Size: int(b)}})
		}
	case rewrite.Atomic:
		if third&rewrite.AtomicAcquires != 0 {
			g.acquire(a)
		}
		if probe.IsShared() && a <= rewrite.MaxCheckedSize {
			g.touchAtomically(datatype.Run{Addr: int(a), Len: int(min(max(b, 1), 8)), Count: 1}, probe)
		}
		if third&rewrite.AtomicReleases != 0 {
			g.release(a)
		}
	default:
	}
}

func (g *Guest) acquire(object uint64) {
	if now := (acquisition{object, g.checked.releases}); now != g.acquired {
		g.acquired = now
		g.rank.ObserveThreads(events.Event{Kind: events.Acquire, Token: object})
	}
}

func (g *Guest) release(object uint64) {
	g.checked.releases++
	g.rank.ObserveThreads(events.Event{Kind: events.Release, Token: object})
}

func (g *Guest) touchAtomically(bytes datatype.Run, probe rewrite.Probe) {
	e := events.Event{Kind: events.Touch, Site: g.checked.SiteOf(probe, job.Site(g.caller.Get())), Effect: events.Effect{Atomic: true}}
	if probe.Writes() {
		e.Writes = []datatype.Run{bytes}
	} else {
		e.Reads = []datatype.Run{bytes}
	}
	g.rank.ObserveThreads(e)
}
