package trace

import (
	"time"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

// window is what is open on one of a rank's windows.
type window struct {
	number          int32
	epochs          map[epochKey]int // positions in the track's Epochs
	fetches, stores underWay
	fencedAt        time.Duration // the start of an epoch that the next fence would end, or 0
}

// epochKey tells apart the epochs that may be open at once. Both kinds of lock count as shared here.
type epochKey struct {
	kind   job.EpochKind
	target job.Rank
}

// underWay holds, by target, the positions in a track's Transfers of operations that are not complete.
type underWay map[job.Rank][]int

func (t *Track) window(id wire.Context) *window {
	w := t.windows[id]
	if w == nil {
		t.made++
		w = &window{number: t.made, epochs: map[epochKey]int{}, fetches: underWay{}, stores: underWay{}}
		t.windows[id] = w
	}
	return w
}

// synchronise records the events that open and close epochs or complete operations, and ignores all others.
func (t *Track) synchronise(e *events.Event) {
	switch e.Kind {
	case events.Expose:
		t.window(e.Context)
	case events.Conceal:
		if e.Region == (events.Region{}) {
			delete(t.windows, e.Context)
		}
	case events.Fence:
		t.fence(e)
	case events.Lock:
		t.open(e, job.SharedLock)
	case events.Post:
		t.open(e, job.ExposureEpoch)
	case events.Start:
		t.open(e, job.AccessEpoch)
	case events.Flush:
		t.complete(e, e.AtTarget)
	case events.Unlock:
		t.complete(e, true)
		t.close(e, job.SharedLock)
	case events.Complete:
		t.complete(e, true)
		t.close(e, job.AccessEpoch)
	case events.Waited:
		t.close(e, job.ExposureEpoch)
	}
}

func (t *Track) open(e *events.Event, kind job.EpochKind) {
	w, now := t.window(e.Context), t.now()
	w.fencedAt = 0
	if !t.recorder.admit(now) {
		return
	}
	w.epochs[epochKey{kind, e.Peer}] = len(t.Epochs)
	if e.Exclusive {
		kind = job.ExclusiveLock
	}
	t.Epochs = append(t.Epochs, job.Epoch{Start: now, Window: w.number, Target: e.Peer, Kind: kind})
}

func (t *Track) close(e *events.Event, kind job.EpochKind) {
	w, key := t.window(e.Context), epochKey{kind, e.Peer}
	if i, ok := w.epochs[key]; ok {
		t.Epochs[i].End = t.now()
		delete(w.epochs, key)
	}
}

// fence records an epoch only at its end: until then, there may turn out to be none.
func (t *Track) fence(e *events.Event) {
	t.complete(e, true)
	w, now := t.window(e.Context), t.now()
	if w.fencedAt != 0 && t.recorder.admit(now) {
		t.Epochs = append(t.Epochs, job.Epoch{Start: w.fencedAt, End: now, Window: w.number, Target: events.Everyone})
	}
	w.fencedAt = now
	if e.Assertions&abi.ModeNosucceed != 0 {
		w.fencedAt = 0
	}
}

// complete ends the operations on an event's target, or on all. One that fetches is over once its result is here.
func (t *Track) complete(e *events.Event, atTarget bool) {
	w, now := t.window(e.Context), t.now()
	t.end(w.fetches, e.Peer, now)
	if atTarget {
		t.end(w.stores, e.Peer, now)
	}
}

func (t *Track) end(ops underWay, target job.Rank, now time.Duration) {
	if target == events.Everyone {
		for target := range ops {
			t.end(ops, target, now)
		}
	}
	for _, i := range ops[target] {
		t.Transfers[i].Done = now
	}
	delete(ops, target)
}
