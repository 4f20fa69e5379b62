package binding

import (
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/tools/events"
)

// Recorder notes a guest's loads and stores. It may note more bytes than are watched, never fewer.
type Recorder interface {
	// Watch adds the bytes from lo up to hi: for good if lasting, else until Unwatch.
	Watch(lo, hi int, lasting bool)
	Unwatch()
	// Drain passes on the accesses since the last call.
	Drain(yield func(site job.Site, write bool, runs []datatype.Run))
}

// observer is the hook that turns a rank's calls into events, for the checker and the trace.
type observer struct {
	hook
	r        *Rank
	sinks    events.Sinks
	recorder Recorder // nil unless the rank is checked
	tokens   uint64
	loans    int // while there are any, the buffers that were lent stay watched

	// These spare allocations.
	touches events.Event
	touch   func(site job.Site, write bool, runs []datatype.Run)
}

// Record gives a checked rank the recorder of its loads and stores. Call it before the rank's first MPI call.
func (r *Rank) Record(recorder Recorder) {
	r.observer.recorder = recorder
	r.observer.touch = r.observer.touched
}

// ReportAccesses passes on what the rank's recorder holds. That comes before each event too.
func (r *Rank) ReportAccesses() {
	if o := r.observer; o.recorder != nil {
		o.recorder.Drain(o.touch)
	}
}

func (o *observer) touched(site job.Site, write bool, runs []datatype.Run) {
	e := &o.touches
	*e = events.Event{}
	if write {
		e.Writes = runs
	} else {
		e.Reads = runs
	}
	e.Kind = events.Touch
	e.Site = site
	o.send(e)
}

// begin returns an event of the current call, to be filled in and passed to the sinks before the next.
func (o *observer) begin(kind events.Kind) *events.Event {
	if kind != events.Enter && kind != events.Leave { // these order nothing, so accesses may go on merging
		o.r.ReportAccesses()
	}
	e := &o.r.event
	*e = events.Event{}
	e.Kind = kind
	e.Site = o.r.guest.Site()
	e.Call = o.r.call.Name
	return e
}

func (o *observer) entering() { o.mark(events.Enter) }

func (o *observer) leaving() { o.mark(events.Leave) }

func (o *observer) callSite() job.Site { return o.r.guest.Site() }

// mark reports that a call begins or ends, which matters only to a trace.
func (o *observer) mark(kind events.Kind) {
	if o.r.track != nil {
		o.send(o.begin(kind))
	}
}

// send passes an event of the current thread to the sinks.
func (o *observer) send(e *events.Event) {
	e.Rank = o.r.id
	e.Thread = o.r.number
	o.sinks.Observe(e)
}

// ReportLastAccesses is ReportAccesses for a rank that has ended. It returns once the checker has them.
func (r *Rank) ReportLastAccesses() {
	r.observer.emitAs(events.Event{Kind: events.End})
	r.observer.recorder = nil
}

// stamp makes an event one of the current call.
func (o *observer) stamp(e events.Event) events.Event {
	e.Site = o.r.guest.Site()
	e.Call = o.r.call.Name
	return e
}

// emit reports an event: of the current call, unless an earlier one has stamped it.
func (o *observer) emit(e events.Event) {
	if e.Call == "" {
		e = o.stamp(e)
	}
	o.emitAs(e)
}

// emitAs reports an event as it is.
func (o *observer) emitAs(e events.Event) {
	o.r.ReportAccesses() // even within a call, the guest's allocator and callbacks make some
	o.r.event = e
	o.send(&o.r.event)
}

// appendRuns adds where the first size bytes of a buffer lie.
func appendRuns(runs []datatype.Run, b *datatype.Buffer, size int) []datatype.Run {
	switch t := b.Type; {
	case size == 0:
	case t.Handle() != 0 && t.Size() == t.Extent():
		return append(runs, datatype.Run{Addr: b.Addr, Len: size, Count: 1})
	default:
		b.Runs(0, size, func(run datatype.Run) { runs = append(runs, run) })
	}
	return runs
}

// appendOwn adds where a buffer lies, if that is in the rank's own memory.
func (o *observer) appendOwn(runs []datatype.Run, b *datatype.Buffer) []datatype.Run {
	if o.r.owns(b) {
		return appendRuns(runs, b, b.Size())
	}
	return runs
}

// runs returns where the buffers that are in the rank's own memory lie.
func (o *observer) runs(buffers ...datatype.Buffer) (runs []datatype.Run) {
	for i := range buffers {
		runs = o.appendOwn(runs, &buffers[i])
	}
	return runs
}

func (o *observer) touching(b datatype.Buffer, write bool) {
	if write {
		o.emit(events.Event{Kind: events.Touch, Writes: o.runs(b)})
	} else {
		o.emit(events.Event{Kind: events.Touch, Reads: o.runs(b)})
	}
}

func (o *observer) watch(region events.Region, lasting bool) {
	if o.recorder != nil && region.Size > 0 {
		o.recorder.Watch(region.Addr, region.Addr+region.Size, lasting)
	}
}

// watchLent has buffers watched until there is no loan left.
func (o *observer) watchLent(buffers ...[]datatype.Run) {
	for _, runs := range buffers {
		for _, run := range runs {
			lo, hi := run.Bounds()
			o.watch(events.Region{Addr: lo, Size: hi - lo}, false)
		}
	}
}

func (o *observer) endLoans(n int) {
	o.loans -= n
	if o.loans == 0 && o.recorder != nil {
		o.recorder.Unwatch()
	}
}

// lend reports buffers that an operation uses from now on, and returns the function that ends that.
func (o *observer) lend(reads, writes []datatype.Run) (giveBack func()) {
	if len(reads)+len(writes) == 0 {
		return func() {}
	}
	o.tokens++
	o.loans++
	token := o.tokens
	o.emit(events.Event{Kind: events.Lend, Token: token, Reads: reads, Writes: writes})
	o.watchLent(reads, writes)
	return func() {
		o.emit(events.Event{Kind: events.Return, Token: token})
		o.endLoans(1)
	}
}

func regionAt(p memory.Ptr, size int) events.Region { return events.Region{Addr: int(p), Size: size} }

// finalizing lists what the rank has not freed.
func (o *observer) finalizing() {
	r := o.r
	leak := func(name string, site job.Site) {
		o.emit(events.Event{Kind: events.Leak, Site: site, Call: r.call.Name, Name: name})
	}
	for _, site := range r.wins.made {
		leak("window", site)
	}
	for _, site := range r.requests.made {
		leak("request", site)
	}
	for t, site := range r.types.made {
		if !t.permanent {
			leak("datatype", site)
		}
	}
	for _, b := range r.blocks {
		leak("MPI_Alloc_mem block", b.site)
	}
	o.emit(events.Event{Kind: events.Finalize})
}

// made yields each live object with the site of the call that made it.
func (t *table[T]) made(yield func(*T, job.Site) bool) {
	for _, s := range t.slots {
		if s.object != nil && !yield(s.object, s.made) {
			return
		}
	}
}

// worldRank returns the world rank of a window's target, or Everyone for everyTarget.
func (w *win) worldRank(target int) job.Rank {
	if target == everyTarget {
		return events.Everyone
	}
	return w.comm.group.At(target)
}
