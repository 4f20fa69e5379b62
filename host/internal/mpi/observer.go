package mpi

import (
	"wrun/abi"
	"wrun/host/internal/datatype"
	"wrun/host/internal/job"
	"wrun/host/internal/memory"
	"wrun/host/internal/observe"
)

// Recorder notes a guest's loads and stores. It may note more bytes than are watched, never fewer.
type Recorder interface {
	// Watch adds the bytes from lo up to hi: for good if lasting, else until Unwatch.
	Watch(lo, hi int, lasting bool)
	Unwatch()
	// Drain passes on the accesses since the last call.
	Drain(yield func(site job.Site, write bool, runs []datatype.Run))
}

// observer turns a rank's calls into events. A rank that is neither checked nor traced has none.
type observer struct {
	r        *Rank
	sinks    observe.Sinks
	recorder Recorder // nil unless the rank is checked
	tokens   uint64
	loans    map[loan]bool // while there are any, the buffers that were lent stay watched
}

// loan is an operation's token, or else a window and a target.
type loan struct {
	token  uint64
	win    *win
	target job.Rank
}

// Observe adds a sink for the rank's events. Call it before the rank runs.
func (r *Rank) Observe(sink observe.Sink) {
	if r.seen == nil {
		r.seen = &observer{r: r, loans: map[loan]bool{}}
	}
	r.seen.sinks = append(r.seen.sinks, sink)
}

// Record gives a checked rank the recorder of its loads and stores. Call it before the rank's first MPI call.
func (r *Rank) Record(recorder Recorder) { r.seen.recorder = recorder }

// ReportAccesses passes on what the rank's recorder holds. Every MPI call does so too.
func (r *Rank) ReportAccesses() {
	o := r.seen
	if o.recorder == nil {
		return
	}
	o.recorder.Drain(func(site job.Site, write bool, runs []datatype.Run) {
		e := observe.Event{Kind: observe.Touch, Rank: r.id, Site: site, Reads: runs}
		if write {
			e.Reads, e.Writes = nil, runs
		}
		o.sinks.Observe(&e)
	})
}

// ReportLastAccesses is ReportAccesses for a rank that has ended. It returns once the checker has them.
func (r *Rank) ReportLastAccesses() {
	r.ReportAccesses()
	r.seen.sinks.Observe(&observe.Event{Kind: observe.End, Rank: r.id})
	r.seen.recorder = nil
}

// stamp makes an event one of the current call.
func (o *observer) stamp(e observe.Event) observe.Event {
	e.Rank, e.Site, e.Call = o.r.id, o.r.guest.Site(), o.r.call.Name
	return e
}

// emit reports an event: of the current call, unless an earlier one has stamped it.
func (o *observer) emit(e observe.Event) {
	o.r.ReportAccesses() // even within a call, the guest's allocator and callbacks make some
	if e.Call == "" {
		e = o.stamp(e)
	}
	o.sinks.Observe(&e)
}

func runsOf(b datatype.Buffer, size int) (runs []datatype.Run) {
	if size > 0 {
		b.Runs(0, size, func(run datatype.Run) { runs = append(runs, run) })
	}
	return runs
}

// runs returns where the buffers that are in the rank's own memory lie.
func (o *observer) runs(buffers ...datatype.Buffer) (runs []datatype.Run) {
	for _, b := range buffers {
		if b.Type != nil && len(b.Mem) > 0 && &b.Mem[0] == &o.r.memory.Bytes()[0] {
			runs = append(runs, runsOf(b, b.Size())...)
		}
	}
	return runs
}

// touched reports a call's use of a buffer that is over at once.
func (r *Rank) touched(b datatype.Buffer, write bool) datatype.Buffer {
	if o := r.seen; o != nil && write {
		o.emit(observe.Event{Kind: observe.Touch, Writes: o.runs(b)})
	} else if o != nil {
		o.emit(observe.Event{Kind: observe.Touch, Reads: o.runs(b)})
	}
	return b
}

func (o *observer) watch(region observe.Region, lasting bool) {
	if o.recorder != nil && region.Size > 0 {
		o.recorder.Watch(region.Addr, region.Addr+region.Size, lasting)
	}
}

// watchLoan has an event's buffers watched until a loan ends.
func (o *observer) watchLoan(l loan, e *observe.Event) {
	o.loans[l] = true
	for _, runs := range [][]datatype.Run{e.Reads, e.Writes} {
		for _, run := range runs {
			reach := (run.Count - 1) * run.Stride
			o.watch(observe.Region{Addr: run.Addr + min(reach, 0), Size: max(reach, -reach) + run.Len}, false)
		}
	}
}

func (o *observer) endLoan(l loan) {
	if delete(o.loans, l); len(o.loans) == 0 && o.recorder != nil {
		o.recorder.Unwatch()
	}
}

// lend reports buffers that an operation uses from now on, and returns the function that ends that.
func (o *observer) lend(reads, writes []datatype.Run) (giveBack func()) {
	if len(reads)+len(writes) == 0 {
		return func() {}
	}
	o.tokens++
	e := observe.Event{Kind: observe.Lend, Token: o.tokens, Reads: reads, Writes: writes}
	o.emit(e)
	o.watchLoan(loan{token: e.Token}, &e)
	return func() {
		o.emit(observe.Event{Kind: observe.Return, Token: e.Token})
		o.endLoan(loan{token: e.Token})
	}
}

// ending is part of an operation: what to report, once, when its rank learns that it is over.
type ending struct{ report func() }

func (e *ending) ended() {
	if report := e.report; report != nil {
		e.report = nil
		report()
	}
}

// guardBytes is how much room a block needs after it, so that an access just past its end can be seen.
func (r *Rank) guardBytes() int { return observe.Guard * toInt(r.node.spec.Check) }

func regionAt(p memory.Ptr, size int) observe.Region { return observe.Region{Addr: int(p), Size: size} }

func (o *observer) allocated(block observe.Region) {
	o.emit(observe.Event{Kind: observe.Allocate, Region: block})
	o.watch(observe.Region{Addr: block.Addr + block.Size, Size: observe.Guard}, true)
}

// finalized lists what the rank has not freed.
func (o *observer) finalized() {
	r := o.r
	leak := func(name string, site job.Site) {
		o.emit(observe.Event{Kind: observe.Leak, Rank: r.id, Site: site, Call: r.call.Name, Name: name})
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
	o.emit(observe.Event{Kind: observe.Finalize})
}

// made yields each live object with the site of the call that made it.
func (t *table[T]) made(yield func(*T, job.Site) bool) {
	for _, s := range t.slots {
		if s.object != nil && !yield(s.object, s.made) {
			return
		}
	}
}

// worldRank returns the world rank of a window's target, or Everyone for MPI_UNDEFINED.
func (w *win) worldRank(target int) job.Rank {
	if target == abi.Undefined {
		return observe.Everyone
	}
	return w.comm.group.At(target)
}
