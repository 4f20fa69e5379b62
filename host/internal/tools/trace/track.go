package trace

import (
	"math"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

const (
	// pollGap is the longest time between two calls that poll and are kept as one.
	pollGap = 20 * time.Microsecond
	// leastPause is more than a yield takes when no other rank wants the core.
	leastPause = 2 * time.Microsecond
)

// Track is the record of one thread. That of a rank's main thread is the rank's events.Sink.
type Track struct {
	job.RankTrace
	threads  map[job.Thread]*Track // of the main thread's: the others
	acting   *Track                // of the main thread's: that of the event at hand
	recorder *Recorder
	place    func(job.Site) string
	last     time.Duration

	lines    map[lineKey]uint32
	depth    int // calls within a callback belong to the outer one
	current  job.Call
	eventful bool // the current call did more than poll
	windows  map[wire.Context]*window
	made     int32 // windows
}

type lineKey struct {
	name string
	site job.Site
}

// NewTrack returns the track of one of the node's ranks. place names its call sites.
func (r *Recorder) NewTrack(rank job.Rank, place func(job.Site) string) *Track {
	t := &Track{recorder: r, place: place, lines: map[lineKey]uint32{}, windows: map[wire.Context]*window{}}
	t.Rank = rank
	t.threads = map[job.Thread]*Track{}
	r.tracks = append(r.tracks, t)
	return t
}

// NewThread returns the track of another thread of the rank.
func (t *Track) NewThread(number job.Thread) *Track {
	other := &Track{recorder: t.recorder, place: t.place, lines: map[lineKey]uint32{}}
	other.Rank = t.Rank
	other.Thread = number
	t.threads[number] = other
	return other
}

// now never gives the same time twice, so a viewer has no doubt about what lies within what.
func (t *Track) now() time.Duration {
	t.last = max(t.recorder.now(), t.last+1)
	return t.last
}

// Began marks the start of the thread. Those that have its number in turn share a track.
func (t *Track) Began() {
	if t.Start == 0 {
		t.Start = t.now()
	}
}

// Ended marks its end.
func (t *Track) Ended() { t.End = t.now() }

// Pause calls wait, in which the rank may not be running. Outside MPI calls, that time is recorded like a call,
// so that it is not taken for computing.
func (t *Track) Pause(reason string, wait func()) {
	start := t.now()
	defer func() { // the rank may be stopped meanwhile
		if now := t.now(); t.depth == 0 && now-start >= leastPause {
			t.current = job.Call{Line: t.line(lineKey{name: reason}), Count: 1, Start: start}
			t.leave(now)
		}
	}()
	wait()
}

// Observe records an event.
func (t *Track) Observe(e *events.Event) {
	t.acting = t
	if e.Thread != 0 {
		t.acting = t.threads[e.Thread]
	}
	switch own := t.acting; e.Kind {
	case events.Enter:
		own.depth++
		if own.depth == 1 {
			own.current = job.Call{Line: own.line(lineKey{e.Call, e.Site}), Count: 1, Start: own.now()}
		}
	case events.Leave:
		own.depth--
		if own.depth == 0 {
			own.leave(own.now())
		}
	case events.Send:
		t.recorder.count(t.Rank, e.Peer, job.ByMessage, e.Out.Bytes)
		t.transfer(job.Transfer{Kind: job.Sent, Peer: e.Peer, Number: e.Number, Bytes: int64(e.Out.Bytes)})
	case events.Received:
		t.transfer(job.Transfer{Kind: job.Received, Peer: e.Peer, Number: e.Number})
	case events.Arrive:
		e.Collective.Flows(func(to job.Rank, bytes int) { t.recorder.count(t.Rank, to, job.ByCollective, bytes) })
	case events.Access:
		t.access(e)
	default:
		t.synchronise(e)
	}
}

func (t *Track) line(key lineKey) uint32 {
	i, known := t.lines[key]
	if !known {
		i = uint32(len(t.Lines))
		t.lines[key] = i
		t.Lines = append(t.Lines, job.LineTotal{Name: key.name})
	}
	return i
}

func (t *Track) leave(now time.Duration) {
	call, total := t.current, &t.Lines[t.current.Line]
	call.End = now
	total.Count = total.Count + 1
	total.Time = total.Time + now - call.Start
	eventful := t.eventful
	t.eventful = false
	if n := len(t.Calls); n > 0 && !eventful && t.recorder.fullAt.Load() == 0 {
		last := &t.Calls[n-1]
		if last.Line == call.Line && call.Start-last.End < pollGap && last.Count < math.MaxUint32 && polls(total.Name) {
			last.End = now
			last.Count = last.Count + 1
			return
		}
	}
	// A call that began before the limit is kept, since transfers that were kept lie in it.
	if t.recorder.admit(now) || int64(call.Start) < t.recorder.fullAt.Load() {
		t.Calls = append(t.Calls, call)
	}
}

// transfer reports whether there was room.
func (t *Track) transfer(x job.Transfer) bool {
	x.At = t.acting.now()
	x.Thread = t.acting.Thread
	t.acting.eventful = true
	kept := t.recorder.admit(x.At)
	if kept {
		t.Transfers = append(t.Transfers, x)
	}
	return kept
}

func (t *Track) access(e *events.Event) {
	w := t.window(e.Context)
	bytes := size(e.Target)
	kind := job.Put
	ops := w.stores
	if e.Effect.Writes {
		t.recorder.count(t.Rank, e.Peer, job.ByWindow, bytes)
	}
	if e.Effect.Fetches {
		t.recorder.count(e.Peer, t.Rank, job.ByWindow, bytes)
		kind = job.Get
		ops = w.fetches
	}
	if e.Effect.Atomic {
		kind = job.Atomic
	}
	if t.transfer(job.Transfer{Kind: kind, Peer: e.Peer, Bytes: int64(bytes)}) {
		ops[e.Peer] = append(ops[e.Peer], len(t.Transfers)-1)
	}
}

func size(runs []datatype.Run) (bytes int) {
	for _, run := range runs {
		bytes += run.Len * run.Count
	}
	return bytes
}

// finish closes what the rank left open, and names its call sites.
func (t *Track) finish() job.RankTrace {
	if t.depth > 0 {
		t.eventful = true
		t.leave(t.End)
		t.Stuck = len(t.Calls) > 0 && t.Calls[len(t.Calls)-1].End == t.End
	}
	for i := range t.Epochs {
		if e := &t.Epochs[i]; e.End == 0 {
			e.End = t.End
		}
	}
	for key, i := range t.lines {
		t.Lines[i].Place = t.place(key.site)
	}
	return t.RankTrace
}
