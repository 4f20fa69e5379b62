package binding

import (
	"os"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/coll"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/p2p"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/memcheck"
)

// Guest is a rank's instance of its module.
type Guest interface {
	Layout() abi.Layout
	Memory() *memory.Linear
	// Site is where the user's code made the current call, and Place says it as file:line.
	Site() job.Site
	Place(job.Site) string
	// Checker is nil unless the rank's memory is checked. SetResultOrigin is for the result of the current call.
	Checker() *memcheck.Checker
	SetResultOrigin(memcheck.Origin)
	// Clock is that of the thread that calls, in a seeded run.
	Clock() *simulate.Clock
	// Alloc, Free and Callback enter the guest through its exports.
	Alloc(size, align int) (memory.Ptr, bool)
	Free(memory.Ptr)
	Callback(kind int32, fn memory.Ptr, args [6]uint64) int32
	// Need ends the rank unless its limit leaves room for bytes more, which the host is about to take for it.
	Need(bytes int)
	// Shortcut is where the guest keeps its list of mapped targets, or 0 if it has none.
	Shortcut() memory.Ptr
	// RetireOutbox comes before the guest gets a way to signal other ranks without the host.
	RetireOutbox()
	// OpenFile and RemoveFile reach the granted folders.
	OpenFile(name string, flag int) (*os.File, error)
	RemoveFile(name string) error
	// CountWrite ends the rank unless it may write so many more bytes to files.
	CountWrite(bytes int64)
}

// Rank is the MPI state of one rank. Only the thread that holds the rank's lock touches it.
type Rank struct {
	node *Node
	id   job.Rank
	task *sched.Task // the first, which stands for whichever thread is calling

	*thread           // that is calling
	threads []*thread // by number
	guestView
	process
	holdings

	hook      hook
	observer  *observer   // nil unless the rank is checked or traced
	inspector *inspector  // nil unless its memory is checked
	lister    *callLister // nil unless the job lists calls
}

// NewRank returns the state of a rank of this node, which runs in task t.
func (n *Node) NewRank(id job.Rank, t *sched.Task, g Guest) *Rank {
	r := &Rank{node: n, id: id, guestView: newGuestView(g)}
	r.task = t
	r.Switch(0)
	r.initProcess()
	n.router.Attach(id, t)
	r.world = r.join(worldContext, n.world, nil)
	r.world.handle = abi.CommWorld
	r.world.name = "MPI_COMM_WORLD"
	r.self = r.join(derive(selfContext, uint64(id)), group.Range(id, 1), nil)
	r.self.handle = abi.CommSelf
	r.self.name = "MPI_COMM_SELF"
	r.installHooks()
	n.guests.LoadOrStore(n.spec.ProgramOf(id), g)
	return r
}

// Waiting describes the call in which the current thread waits for a condition. Call it only while the scheduler is idle.
func (r *Rank) Waiting(condition sched.Condition) job.Wait {
	w := job.Wait{Rank: r.id, Thread: r.number, Place: r.place(), Finishing: r.finishing}
	if condition == nil || r.call == nil {
		return w
	}
	if e, ok := condition.(job.Explainer); ok {
		e.Explain(&w)
	}
	r.advise(&w, condition)
	name := r.call.Name
	if e, ok := condition.(interface{ Earlier() *coll.Call }); ok && e.Earlier() != nil {
		name = e.Earlier().Name
		w.Earlier = true
		w.Place = r.guest.Place(e.Earlier().Site)
	}
	var details []string
	if w.Call != "" {
		details = append(details, w.Call)
	}
	if r.owner != nil && r.owner.name != "" {
		details = append(details, r.owner.name)
	}
	w.Call = name
	if len(details) > 0 {
		w.Call += "(" + strings.Join(details, ", ") + ")"
	}
	return w
}

// advise adds what may help with a wait for a message.
func (r *Rank) advise(w *job.Wait, condition sched.Condition) {
	if w.Receiver != nil {
		w.Note = "With --check a standard send is never buffered, since MPI does not promise that it is."
		if condition == &r.sending && !abi.Find(r.call.Name).Has(abi.Exchanges) {
			w.Note += "\nIf the program needs that, use MPI_Sendrecv, MPI_Isend or MPI_Bsend, or receive first."
		}
	}
	if list, ok := condition.(*requestList); ok {
		if _, q := list.next(0, false); q != nil {
			condition = q.op
		}
	}
	var t *p2p.Transfer
	switch waited := condition.(type) {
	case *transfer:
		t = &waited.Transfer
	case *p2p.Transfer: // a probe
		t = waited
	}
	if t != nil && t.Receiving {
		if miss := r.node.router.NearMiss(r.id, t); miss != "" {
			w.For += "; " + miss
		}
	}
}

// callback runs one of the user's functions, which may make MPI calls of its own.
func (r *Rank) callback(kind int32, fn memory.Ptr, args ...uint64) int {
	var padded [6]uint64
	copy(padded[:], args)
	call, owner := r.call, r.owner
	result := r.guest.Callback(kind, fn, padded)
	r.call = call
	r.owner = owner
	return int(result)
}

// claimed is a message that a matched probe has taken out of matching.
type claimed struct {
	comm    *comm
	message *p2p.Transfer
}
