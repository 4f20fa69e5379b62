package binding

import (
	"os"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/info"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/sched"
	"wrun/host/internal/tools/trace"
)

// Guest is a rank's instance of its module.
type Guest interface {
	Layout() abi.Layout
	Memory() *memory.Linear
	// Site is where the user's code made the current call, and Place says it as file:line.
	Site() job.Site
	Place(job.Site) string
	// Alloc, Free and Callback enter the guest through its exports.
	Alloc(size, align int) (memory.Ptr, bool)
	Free(memory.Ptr)
	Callback(kind int32, fn memory.Ptr, args [6]uint64) int32
	// Need ends the rank unless its limit leaves room for bytes more, which the host is about to take for it.
	Need(bytes int)
	// Shortcut is where the guest keeps its list of mapped targets, or 0 if it has none.
	Shortcut() memory.Ptr
	// OpenFile and RemoveFile reach the granted folders.
	OpenFile(name string, flag int) (*os.File, error)
	RemoveFile(name string) error
	// CountWrite ends the rank unless it may write so many more bytes to files.
	CountWrite(bytes int64)
}

// Rank is the MPI state of one rank.
type Rank struct {
	node   *Node
	id     job.Rank
	task   *sched.Task
	guest  Guest
	memory *memory.Linear
	guestLayout

	call      *call      // the one in progress
	owner     *object    // whose error handler it answers to, if it names one
	seen      *observer  // nil unless the rank is checked or traced
	delay     *rma.Delay // nil unless the run is seeded
	inOp      bool       // within a user's reduction function
	lastError *mpierr.Error
	made      callSites // nil unless the job lists calls
	named     int       // bytes of buffers, since TakeBytes

	initialized, finalized bool
	threadLevel            int
	world, self            *comm
	contexts               contexts // of communicators that have no parent

	comms       table[comm]
	groups      table[heldGroup]
	types       table[dataType]
	ops         table[userOp]
	infos       table[info.Info]
	errhandlers table[errhandler]
	requests    table[request]
	messages    table[claimed]
	wins        table[win]
	files       table[file]
	sessions    table[session]
	keyvals     table[keyval]

	permanentTypes    map[permanentKey]*dataType
	nullFile          object // holds the error handler of MPI_FILE_NULL
	codes             mpierr.Codes
	environmentValues memory.Ptr // of MPI_TAG_UB and its kin, once asked for

	blocks   map[memory.Ptr]block // from MPI_Alloc_mem
	mappings map[*memory.Segment]*mapping
	mapped   int // bytes of them that only the short cut needs
	mirrors  []*win
	shortcut shortcut
	scratch  rma.Scratch
	oneSided rma.Access // the one-sided operation of the current call
	pool     bufferPool
	track    *trace.Track // nil unless the rank is traced
	holdings

	spare       spares
	awaited     requestList // of MPI_Waitany or MPI_Waitsome
	sent        uint64      // messages
	completions uint        // of one-sided operations

	// Other ranks write these, so they keep to cache lines of their own.
	_                  [64]byte
	sending, receiving transfer
	_                  [64]byte
	accumulates        rma.Owner
}

// NewRank returns the state of a rank of this node, which runs in task t.
func (n *Node) NewRank(id job.Rank, t *sched.Task, g Guest) *Rank {
	r := &Rank{node: n, id: id, task: t, guest: g, guestLayout: newGuestLayout(g.Layout())}
	r.comms.kind, r.groups.kind, r.types.kind, r.ops.kind, r.infos.kind = commKind, groupKind, typeKind, opKind, infoKind
	r.errhandlers.kind, r.requests.kind, r.messages.kind, r.wins.kind = errhandlerKind, requestKind, messageKind, winKind
	r.files.kind, r.sessions.kind, r.keyvals.kind = fileKind, sessionKind, keyvalKind
	n.router.Attach(id, t)
	r.nullFile = object{handle: abi.FileNull, errhandler: errorsReturn}
	r.world = r.join(worldContext, n.world, nil)
	r.world.handle, r.world.name = abi.CommWorld, "MPI_COMM_WORLD"
	r.self = r.join(derive(selfContext, uint64(id)), group.Range(id, 1), nil)
	r.self.handle, r.self.name = abi.CommSelf, "MPI_COMM_SELF"
	if n.tracer != nil {
		r.track = n.tracer.NewTrack(id, g.Place)
		r.Observe(r.track)
	}
	if n.relay != nil {
		r.Observe(n.relay.Sink(t))
	}
	if seeded := n.net.Scheduler.Seeded(); seeded != nil {
		r.delay = rma.NewDelay(seeded, t)
		n.delays = append(n.delays, r.delay)
	}
	if n.spec.ListCalls {
		r.made = callSites{}
	}
	n.guests.LoadOrStore(n.spec.ProgramOf(id), g)
	return r
}

// Unfinalized reports whether the rank has called MPI_Init and not MPI_Finalize.
func (r *Rank) Unfinalized() bool { return r.initialized && !r.finalized }

// Finalized reports whether the rank has returned from MPI_Finalize.
func (r *Rank) Finalized() bool { return r.finalized }

// Waiting describes the call that the rank is parked in. Call it only while the scheduler is idle.
func (r *Rank) Waiting() (job.Wait, bool) {
	condition := r.task.Awaiting()
	if condition == nil || r.call == nil {
		return job.Wait{}, false
	}
	w := job.Wait{Rank: r.id, Place: r.place()}
	if e, ok := condition.(job.Explainer); ok {
		e.Explain(&w)
	}
	var details []string
	if w.Call != "" {
		details = append(details, w.Call)
	}
	if r.owner != nil && r.owner.name != "" {
		details = append(details, r.owner.name)
	}
	if w.Call = r.call.Name; len(details) > 0 {
		w.Call += "(" + strings.Join(details, ", ") + ")"
	}
	return w, true
}

func (r *Rank) place() string { return r.guest.Place(r.guest.Site()) }

// callback runs one of the user's functions, which may make MPI calls of its own.
func (r *Rank) callback(kind int32, fn memory.Ptr, args ...uint64) int {
	var padded [6]uint64
	copy(padded[:], args)
	call, owner := r.call, r.owner
	result := r.guest.Callback(kind, fn, padded)
	r.call, r.owner = call, owner
	return int(result)
}

// claimed is a message that a matched probe has taken out of matching.
type claimed struct {
	comm    *comm
	message *p2p.Transfer
}
