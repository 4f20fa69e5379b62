package check

import (
	"runtime"
	"strconv"
	"testing"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
)

// pair is two ranks with a window.
type pair struct {
	*Checker
	rounds uint64
}

func newPair() *pair {
	p := &pair{Checker: New(2, func(_ job.Rank, site job.Site) string { return strconv.Itoa(int(site)) })}
	p.both(events.Event{Kind: events.Expose, Region: events.Region{Addr: 64, Size: 1 << 30}})
	return p
}

func (p *pair) both(e events.Event) {
	for e.Rank = 0; e.Rank < 2; e.Rank++ {
		p.Observe(&e)
	}
}

func (p *pair) barrier() {
	p.rounds++
	for _, kind := range []events.Kind{events.Arrive, events.Depart} {
		p.both(events.Event{Kind: kind, Round: p.rounds, Collective: &events.Collective{Size: 2, Gives: true, Gets: true}})
	}
}

func cell(i int) []datatype.Run { return []datatype.Run{{Addr: 64 + 4*i, Len: 4, Count: 1}} }

// add has rank 0 fetch and add at a cell of rank 1's.
func (p *pair) add(site job.Site, i int) {
	p.Observe(&events.Event{
		Kind: events.Access, Site: site, Call: "MPI_Fetch_and_op", Peer: 1, Target: cell(i - 16), Epoch: events.Locked,
		Effect: events.Effect{Writes: true, Fetches: true, Atomic: true, Op: abi.OpSum, Element: abi.TypeInt},
	})
	p.Observe(&events.Event{Kind: events.Flush, Peer: 1, AtTarget: true})
}

func (p *pair) store(site job.Site, i int) {
	p.Observe(&events.Event{Kind: events.Touch, Rank: 1, Site: site, Writes: cell(i)})
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryIsFlatOverALongRun(t *testing.T) {
	p, next := newPair(), 0
	run := func(steps int) int {
		for range steps {
			next += 2 // no access is like an earlier one
			p.add(1, next)
			p.store(2, next+1)
			p.Observe(&events.Event{Kind: events.Send, Number: uint64(next)})
			p.Observe(&events.Event{Kind: events.Received, Rank: 1, Number: uint64(next)})
			if next%200 == 0 {
				p.barrier()
			}
		}
		return heapInUse()
	}
	if early, late := run(5_000), run(50_000); late-early > 1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	if found := p.Findings(); len(found) > 0 {
		t.Error(found)
	}
}

func TestOnlyTheOldestAccessesAreForgotten(t *testing.T) {
	p := newPair()
	p.history.limit = 1 << 13
	const stores = 1 << 15
	for i := range stores {
		p.store(1, i)
		if p.history.weight > p.history.limit {
			t.Fatalf("%d accesses are kept", p.history.weight)
		}
	}
	p.add(2, 0)
	p.add(3, stores-p.history.limit/2)
	if found := p.Findings(); len(found) != 2 || found[0].Places[1] != "3" || job.IsFault(found[1].Kind) {
		t.Errorf("want the race with the later store, and a note that others may be missed; got %v", found)
	}
}

func TestLendingOneBufferOftenKeepsFewRecordsAndStillFindsTheRace(t *testing.T) {
	p := newPair()
	const sends = 1000
	for token := range uint64(sends) {
		p.Observe(&events.Event{Kind: events.Lend, Rank: 1, Site: 1, Call: "MPI_Isend", Token: token, Reads: cell(0)})
	}
	if p.history.weight > maxTwins {
		t.Errorf("%d accesses are kept", p.history.weight)
	}
	for token := range uint64(sends - 1) {
		p.Observe(&events.Event{Kind: events.Return, Rank: 1, Token: token})
	}
	p.store(2, 0)
	if found := p.Findings(); len(found) != 1 {
		t.Errorf("want the store during the last send; got %v", found)
	}
}
