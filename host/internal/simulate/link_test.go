package simulate

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
)

func TestLinkFillsTheEarliestFreeTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l link
		var isBusy [2000]bool
		for range rapid.IntRange(1, 40).Draw(t, "bookings") {
			start, length := rapid.IntRange(0, 300).Draw(t, "start"), rapid.IntRange(1, 20).Draw(t, "length")
			want := start
			for left := length; left > 0; want++ {
				if !isBusy[want] {
					isBusy[want] = true
					left--
				}
			}
			if got := l.reserve(time.Duration(start), time.Duration(length)); got != time.Duration(want) {
				t.Fatalf("%d from %d ends at %d, want %d", length, start, got, want)
			}
		}
	})
}

func TestLongPathKeepsItsTotalsAndLittleElse(t *testing.T) {
	const legs, drawn = 300_000, 100
	p := paths{keepsPaths: true, legsToDraw: drawn}
	var last *leg
	for i := range legs {
		last = p.extend(last, job.Activity{Rank: job.Rank(i % 3)}, last.endTime()+time.Duration(1+i%3))
	}
	kept := 0
	for l := last; l != nil; l = l.before {
		kept++
	}
	path := Moment{last.end, last}.Path()
	if kept > 2*foldLegs || len(path.Legs) != drawn || len(path.Times) != 3 {
		t.Fatalf("%d legs are kept, %d drawn, and the totals are %v", kept, len(path.Legs), path.Times)
	}
	for rank, total := range path.Times {
		if want := time.Duration((rank + 1) * legs / 3); total.Time != want {
			t.Errorf("rank %d has %d, want %d", rank, total.Time, want)
		}
	}
}
