package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/tools/trace"
)

// thread is the state of one of a rank's threads: the call in progress, and room for its operations.
type thread struct {
	number        job.Thread
	track         *trace.Track // nil unless the rank is traced
	call          *call
	depth         int     // of calls in progress, which callbacks nest
	owner         *object // whose error handler the call answers to, if it names one
	inOp          bool    // within a user's reduction function
	lastError     *mpierr.Error
	lastCall      *call // that the rank has ended in
	lastArguments []uint64
	completions   uint // of one-sided operations

	spare     spares
	operands  memory.Ptr           // see keptOperands
	awaited   requestList          // of MPI_Waitany or MPI_Waitsome
	lastTaken placeInList          // by MPI_Waitany
	neighbors neighborhood         // of the call in progress
	lists     [2][]datatype.Buffer // see newList
	oneSided  rma.Access
	event     events.Event // the observer's latest
	eventRuns []datatype.Run

	// The operations of a blocking call. Other ranks may write them, so they keep to cache lines of their own.
	_                  [64]byte
	sending, receiving transfer
	_                  [64]byte
}

// Switch makes the calls that follow those of one of the rank's threads. One that takes the number of a thread
// which has ended takes its room too.
func (r *Rank) Switch(number job.Thread) {
	for int(number) >= len(r.threads) {
		r.threads = append(r.threads, nil)
	}
	if r.threads[number] == nil {
		r.threads[number] = r.newThread(number)
	}
	r.thread = r.threads[number]
}

func (r *Rank) newThread(number job.Thread) *thread {
	t := &thread{number: number}
	if tracer := r.node.tracer; tracer != nil && number == 0 {
		t.track = tracer.NewTrack(r.id, r.guest.Place)
	} else if tracer != nil {
		t.track = r.threads[0].track.NewThread(number)
	}
	return t
}

// Spawning comes before the rank starts a thread.
func (r *Rank) Spawning(number job.Thread) {
	// A guest reads its short cut without the lock.
	r.CloseShortcut()
	r.shortcut.forgetComms()
	r.shortcut = shortcut{asked: true}
	r.ObserveThreads(events.Event{Kind: events.Spawn, Number: uint64(number)})
}

// ObserveThreads reports an event that orders the threads of a checked rank, or that bears on their races.
func (r *Rank) ObserveThreads(e events.Event) {
	if r.observer != nil && r.observer.recorder != nil {
		r.observer.emitAs(e)
	}
}

// checkUnused fails a call that frees a window or a file while another thread is in a call on it.
func (r *Rank) checkUnused(o *object) {
	for _, other := range r.threads {
		if other != nil && other != r.thread && other.depth > 0 && other.owner == o {
			r.fail(abi.ErrOther, "thread %d of this rank is still using it, in %s", other.number, other.call.Name)
		}
	}
}

var threadLevels = map[int]string{
	abi.ThreadSingle: "MPI_THREAD_SINGLE", abi.ThreadFunneled: "MPI_THREAD_FUNNELED",
	abi.ThreadSerialized: "MPI_THREAD_SERIALIZED", abi.ThreadMultiple: "MPI_THREAD_MULTIPLE",
}

// checkThreadLevel is for a checked rank that has threads. Queries do no harm in any MPI, so they are let through.
func (in *inspector) checkThreadLevel() {
	r := in.r
	switch {
	case r.call.local || !r.Unfinalized() || r.depth > 1 || r.threadLevel == abi.ThreadMultiple:
	case r.threadLevel == abi.ThreadSerialized:
		r.observer.emit(events.Event{Kind: events.SerialCall})
	case r.number != r.mainThread:
		in.memory.Report(job.ThreadLevelKind, "a thread calls MPI, and the level "+threadLevels[r.threadLevel]+" allows only the main one to",
			"ask MPI_Init_thread for MPI_THREAD_MULTIPLE, or make the call in the main thread", r.guest.Site(), "it calls "+r.call.Name)
	}
}

func (in *inspector) entering() {
	in.hook.entering()
	if len(in.r.threads) > 1 {
		in.checkThreadLevel()
	}
}
