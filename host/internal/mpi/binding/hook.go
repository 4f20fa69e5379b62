package binding

import (
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/datatype"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/events"
)

// hook hears of each step that a rank's calls take. It is the one seam for whatever observes or delays them.
//
// An ordinary run has noHook. Each other kind embeds the hook that it wraps, and overrides what concerns it:
// observer for --check and --trace, inspector for the checks of memory, simulator for --seed, and callLister for a job that lists its calls.
type hook interface {
	entering()
	leaving()
	finalizing()
	finalized()
	// returningError comes before a call returns an error to the program, with no handler of its own to hear of it.
	returningError(err *mpierr.Error)
	// callSite is where the current call is, if the hook will want to know where an object was made.
	callSite() job.Site
	// held is the bytes that the hook holds for the rank.
	held() int

	// touching is a use of a buffer that is over when the call returns.
	touching(b datatype.Buffer, write bool)
	allocated(block events.Region)
	freed(block events.Region)

	copyingAside(t *transfer)
	sending(t *transfer, mode sendMode)
	receiving(t *transfer)
	probed(t *transfer)
	// matchingAny is a receive or a probe with a wildcard, which it names.
	matchingAny(wildcard string)
	// missed follows a test or a probe that has found nothing.
	missed()
	// abandoned is a send or a receive whose request has been freed.
	abandoned(t *transfer)
	// arriving is a rank's start of a collective, whose key is blocking unless it is a nonblocking or persistent one.
	arriving(c *comm, key coll.Key, call *coll.Call) ending

	exposed(w *win)
	concealed(w *win)
	attached(w *win, region events.Region)
	detached(w *win, region events.Region)
	// accessing is a one-sided operation that has been checked. If the hook holds it back, the hook does it later.
	accessing(w *win, a *rma.Access) (request ending, heldBack bool)
	// completing comes before the operations on a target are completed: there too, or else only here.
	completing(w *win, target int, atTarget bool)
	locking(w *win, target, assertions int)
	// signalling comes when MPI_Win_complete has seen a target's post, and is about to answer it.
	signalling(w *win, target job.Rank)
	syncing(w *win)
	// unlocking comes before a lock is released. Its error must not keep that from happening.
	unlocking(w *win, target int) error
	synchronised(w *win, s synchronisation)
}

// blocking is the key of every blocking collective.
const blocking coll.Key = 0

// everyTarget stands for all of a window's targets.
const everyTarget = rma.AllTargets

// synchronisation describes a call that opens, completes or ends an epoch.
type synchronisation struct {
	kind       events.Kind
	target     int
	assertions int
	peers      *group.Group // of a post or a start
	exclusive  bool         // of a lock
	atTarget   bool         // of a flush
}

// ending is part of an operation: what a hook wants to be called, once, when the rank learns that it is over.
type ending struct {
	report func()
	due    *sched.Flag // if set, a collective or a one-sided operation is not over before that is raised
}

func (e *ending) isDue() bool { return e.due == nil || e.due.Ready() }

func (e *ending) ended() {
	if report := e.report; report != nil {
		e.report = nil
		report()
	}
}

// noHook hears nothing and delays nothing.
type noHook struct{}

func (*noHook) entering()                                   {}
func (*noHook) leaving()                                    {}
func (*noHook) finalizing()                                 {}
func (*noHook) finalized()                                  {}
func (*noHook) returningError(*mpierr.Error)                {}
func (*noHook) abandoned(*transfer)                         {}
func (*noHook) callSite() job.Site                          { return 0 }
func (*noHook) held() int                                   { return 0 }
func (*noHook) touching(datatype.Buffer, bool)              {}
func (*noHook) allocated(events.Region)                     {}
func (*noHook) freed(events.Region)                         {}
func (*noHook) copyingAside(*transfer)                      {}
func (*noHook) sending(*transfer, sendMode)                 {}
func (*noHook) receiving(*transfer)                         {}
func (*noHook) probed(*transfer)                            {}
func (*noHook) arriving(*comm, coll.Key, *coll.Call) ending { return ending{} }
func (*noHook) exposed(*win)                                {}
func (*noHook) concealed(*win)                              {}
func (*noHook) attached(*win, events.Region)                {}
func (*noHook) detached(*win, events.Region)                {}
func (*noHook) accessing(*win, *rma.Access) (ending, bool)  { return ending{}, false }
func (*noHook) completing(*win, int, bool)                  {}
func (*noHook) matchingAny(string)                          {}
func (*noHook) missed()                                     {}
func (*noHook) locking(*win, int, int)                      {}
func (*noHook) signalling(*win, job.Rank)                   {}
func (*noHook) syncing(*win)                                {}
func (*noHook) unlocking(*win, int) error                   { return nil }
func (*noHook) synchronised(*win, synchronisation)          {}

// installHooks gives a new rank the hooks that its job asks for.
func (r *Rank) installHooks() {
	n := r.node
	r.hook = new(noHook)
	var sinks events.Sinks
	if n.tracer != nil {
		sinks = append(sinks, r.track)
	}
	if n.relay != nil {
		sinks = append(sinks, n.relay.Sink(r.task))
	}
	checker := r.guest.Checker()
	if sinks != nil || checker != nil {
		r.observer = &observer{hook: r.hook, r: r, sinks: sinks}
		r.hook = r.observer
	}
	if checker != nil {
		r.inspector = &inspector{hook: r.hook, r: r, memory: checker}
		r.hook = r.inspector
	}
	if n.simulated != nil {
		delay := rma.NewDelay(n.simulated.Seeded, r.task, n.simulated.IsModelled())
		n.delays = append(n.delays, delay)
		r.hook = &simulator{hook: r.hook, r: r, world: n.simulated, delay: delay}
	}
	if n.spec.ListCalls {
		r.lister = &callLister{hook: r.hook, r: r, sites: map[string]job.Site{}}
		r.hook = r.lister
	}
}

// isHooked reports whether anything has to hear of the rank's calls.
func (r *Rank) isHooked() bool {
	_, isPlain := r.hook.(*noHook)
	return !isPlain
}

// touched returns a buffer that the current call reads or writes by itself.
func (r *Rank) touched(b datatype.Buffer, write bool) datatype.Buffer {
	r.hook.touching(b, write)
	return b
}
