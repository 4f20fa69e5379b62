package p2p

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/transport/wire"
)

func drawEnvelope(t *rapid.T, wildcards bool) Envelope {
	sources, tags := []int32{0, 1, 2, abi.AnySource}, []int32{0, 1, 2, 3, 4, 5, 6, 7, abi.AnyTag}
	if !wildcards {
		sources, tags = sources[:3], tags[:8]
	}
	return Envelope{wire.Context(rapid.IntRange(0, 1).Draw(t, "context")), rapid.SampledFrom(sources).Draw(t, "source"), rapid.SampledFrom(tags).Draw(t, "tag")}
}

// Whether it scans or uses its index, a queue must find what a walk from its head finds.
func TestQueueMatchesOldestFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		receives := rapid.Bool().Draw(t, "receives")
		var q queue
		var model []*Transfer
		for range 8 {
			for range rapid.IntRange(0, 4*scanLimit).Draw(t, "adds") {
				added := &Transfer{Envelope: drawEnvelope(t, receives), Receiving: receives}
				q.add(added)
				model = append(model, added)
			}
			for range rapid.IntRange(0, 6*scanLimit).Draw(t, "searches") {
				e := drawEnvelope(t, !receives)
				find, matches := q.firstMessage, func(m *Transfer) bool { return e.matches(m.Envelope) }
				if receives {
					find, matches = q.firstReceive, func(r *Transfer) bool { return r.matches(e) }
				}
				got, want := find(e), slices.IndexFunc(model, matches)
				if slices.Index(model, got) != want {
					t.Fatalf("%v found number %d, not %d", e, slices.Index(model, got), want)
				}
				if got != nil {
					q.remove(got)
					model = slices.Delete(model, want, want+1)
				}
			}
		}
	})
}
