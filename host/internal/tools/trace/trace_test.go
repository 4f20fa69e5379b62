package trace

import (
	"strings"
	"testing"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

func network(self job.NodeID, placement ...job.NodeID) *wire.Network {
	return &wire.Network{Self: self, Placement: placement, Scheduler: sched.New(1, nil)}
}

func TestTotalsGoOnPastTheLimit(t *testing.T) {
	const limit, sends = 100, 1000
	recorder := NewRecorder(network(0, 0, 0), limit)
	track := recorder.NewTrack(0, func(job.Site) string { return "a.c:1" })
	for i := range uint64(sends) {
		for _, kind := range []events.Kind{events.Enter, events.Send, events.Leave} {
			track.Observe(&events.Event{Kind: kind, Call: "MPI_Send", Peer: 1, Number: i + 1, Out: events.Signature{Bytes: 8}})
		}
	}
	got := recorder.Trace()
	r := got.Ranks[0]
	if kept := len(r.Calls) + len(r.Transfers); kept < limit || kept > limit+1 || got.FullAt == 0 {
		t.Errorf("%d events were kept, and the trace was full at %v", kept, got.FullAt)
	}
	if want := (job.Traffic{From: 0, To: 1, Count: sends, Bytes: 8 * sends}); r.Lines[0].Count != sends || got.Traffic[0] != want {
		t.Errorf("the totals are %+v and %+v", r.Lines, got.Traffic)
	}
}

func TestClocksAreAlignedWhateverTheirDates(t *testing.T) {
	const roundTrip = 100 * time.Microsecond
	// Node 0 started a second earlier, and its clock gains 50 millionths.
	theirs := func(ours time.Duration) time.Duration { return ours + time.Second + ours/20_000 }
	c := newClock(network(1, 0, 1))
	for _, at := range []time.Duration{0, time.Minute} {
		for more, delay := true, asksInARow; more; delay-- {
			answered := at + time.Duration(delay)*roundTrip/2
			answer := &wire.Clock{Asked: uint64(at), Answer: uint64(theirs(answered)), Zero: uint64(c.zero.Add(time.Hour).UnixNano())}
			at = answered + roundTrip/2
			more = c.learn(answer, at)
		}
	}
	for _, ours := range []time.Duration{0, 20 * time.Second, time.Minute} {
		if off := align(c.offsets(), ours) - theirs(ours); off.Abs() > roundTrip/2 {
			t.Errorf("at %v the clock is off by %v", ours, off)
		}
	}
}

// Perfetto drops an arrow with no slice around its end.
func TestArrowThatMissesItsReceiveEndsOnAMark(t *testing.T) {
	rank := job.RankTrace{Lines: []job.LineTotal{{Name: "MPI_Sendrecv"}}, Calls: []job.Call{{Start: 10, End: 20}}}
	for end, marks := range map[time.Duration]int{19: 0, 20: 1, 23: 1} {
		timeline := &Timeline{
			Ranks: []job.RankTrace{rank, rank}, Threads: make([][]job.RankTrace, 2), Placement: []job.NodeID{0, 0}, Hosts: []string{"a"},
			Arrows: []Arrow{{Start: 15, End: end, To: 1, Kind: job.Sent}},
		}
		var file strings.Builder
		if err := timeline.WritePerfetto(&file); err != nil || strings.Count(file.String(), `"cat":"target"`) != marks {
			t.Errorf("an arrow that ends at %v needs %d marks: %v\n%s", end, marks, err, &file)
		}
	}
}

func TestCategories(t *testing.T) {
	for name, want := range map[string]Category{
		"MPI_Issend": Messages, "MPI_Mrecv": Messages, "MPI_Iallreduce": Collectives, "MPI_Reduce_local": Other,
		"MPI_Rget_c": OneSided, "MPI_Get_count": Other, "MPI_Win_unlock_all": Synchronisation, "MPI_Win_free": Other,
		"MPI_Waitall": Requests, "MPI_Test_cancelled": Other, "MPI_File_read": Files,
	} {
		if got := CategoryOf(name); got != want {
			t.Errorf("%s is among %s", name, CategoryNames[got])
		}
	}
}
