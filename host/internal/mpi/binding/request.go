package binding

import (
	"cmp"
	"slices"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
)

// operation is something that has been started, and goes on without its rank until it is ready.
type operation interface {
	sched.Condition
	// finish fills in the status of an operation that is ready, and returns its error.
	finish(r *Rank, s status) error
}

// request is the object of an MPI_Request.
type request struct {
	owner *object          // whose error handler hears of its error; may be nil
	op    operation        // nil while a persistent request is inactive
	start func() operation // nil unless it is persistent
	ends  uint             // how often it has been completed, so that a thread can tell if another has done that
}

// finishedRequest is the object of abi.RequestFinished. It never changes.
var finishedRequest = &request{op: accessed(0)}

// findRequest returns the request of a handle, or nil.
func (p *process) findRequest(h handle) *request {
	if h == abi.RequestFinished {
		return finishedRequest
	}
	return p.requests.find(h)
}

// request returns the request of a handle, or fails the call.
func (r *Rank) request(h handle) *request {
	q := r.findRequest(h)
	if q == nil {
		requestKind.refuse(r, h)
	}
	return q
}

func (r *Rank) addRequest(variable out, owner *object, op operation) {
	q := r.spare.requests.get()
	q.owner = owner
	q.op = op
	variable.setHandle(r.requests.addSized(r, q, objectBytes+q.Footprint()))
}

func (r *Rank) addPersistent(variable out, owner *object, start func() operation) {
	named := r.named // each start counts the buffers again
	variable.setHandle(r.requests.add(r, &request{owner: owner, start: func() operation {
		r.named += named
		return start()
	}}))
}

// batch is an operation made of transfers. Its status is that of the first.
type batch []*transfer

func (b batch) unready() int {
	return slices.IndexFunc(b, func(t *transfer) bool { return !t.Ready() })
}

func (b batch) Ready() bool { return b.unready() < 0 }

func (b batch) Explain(w *job.Wait) {
	if i := b.unready(); i >= 0 {
		b[i].Explain(w)
	}
}

func (b batch) finish(r *Rank, s status) (err error) {
	s.set(abi.AnySource, abi.AnyTag, 0, false)
	for _, t := range b {
		err = cmp.Or(err, t.finish(r, s))
		s = nil
	}
	return err
}

func (b batch) ended() {
	for _, t := range b {
		t.ended()
	}
}

func (r *Rank) mpiStart(variable out) {
	q := r.request(variable.handle())
	r.own(q.owner)
	if q.start == nil {
		r.fail(abi.ErrRequest, "the request is not persistent")
	} else if q.op != nil {
		r.fail(abi.ErrRequest, "the request has been started and not completed")
	}
	q.op = q.start()
}

func (r *Rank) mpiStartall(count int, requests array) {
	variables := r.cells(requests, count)
	for i := range count {
		r.mpiStart(variables.at(i))
	}
}

func (r *Rank) mpiRequestFree(variable out) {
	q := r.request(variable.handle())
	if op, ok := q.op.(interface{ ended() }); ok {
		op.ended() // the rank must learn of the end in some other way, and is trusted to
	}
	if t, ok := q.op.(*transfer); ok {
		r.hook.abandoned(t)
	}
	g, generalized := q.op.(*generalizedRequest)
	if generalized && !g.complete {
		g.abandoned = true // the handle lives on for MPI_Grequest_complete
		variable.set(abi.RequestNull)
		return
	}
	r.requests.remove(variable.handle())
	variable.set(abi.RequestNull)
	r.holdUntil(q.op, footprint(q))
	if generalized {
		r.must(g.free(r))
	}
}

func (r *Rank) mpiCancel(variable out) {
	q := r.request(variable.handle())
	r.own(q.owner)
	switch op := q.op.(type) {
	case *transfer:
		op.cancel(r)
	case *bufferedSend:
		op.cancel(r)
	case *generalizedRequest:
		r.must(userError(r.callback(r.cancelCallback(), op.cancelFn, uint64(op.state), uint64(toInt(op.complete)))))
	case nil:
		r.fail(abi.ErrRequest, "the request has not been started")
	default:
		r.fail(abi.ErrRequest, "only a send, a receive or a generalized request can be cancelled")
	}
}

func (r *Rank) cancelCallback() int32 {
	if r.is32Bit() {
		return abi.CallbackQuery
	}
	return abi.CallbackCancel
}

// generalizedRequest is an operation that the user completes.
type generalizedRequest struct {
	queryFn, freeFn, cancelFn, state memory.Ptr
	complete, abandoned              bool
}

func (g *generalizedRequest) Ready() bool { return g.complete }

func (g *generalizedRequest) Explain(w *job.Wait) { w.For = "waits for its own MPI_Grequest_complete" }

func (g *generalizedRequest) finish(r *Rank, s status) error {
	// The user's function gets a status even if the caller ignores it.
	p := r.allocate(abi.StatusSize, 8)
	defer r.guest.Free(p)
	theirs := r.status(p)
	theirs.setEmpty()
	code := r.callback(abi.CallbackQuery, g.queryFn, uint64(g.state), uint64(p))
	if s != nil {
		theirs.setError(s.field(abi.StatusError).get())
		copy(s, theirs)
	}
	return userError(code)
}

func (g *generalizedRequest) free(r *Rank) error {
	return userError(r.callback(abi.CallbackFree, g.freeFn, uint64(g.state)))
}

// userError is the error, if any, of a code that one of the user's functions returned.
func userError(code int) error {
	if code == abi.Success {
		return nil
	}
	return mpierr.New(code, "the program's own callback returned this error")
}

func (r *Rank) mpiGrequestStart(queryFn, freeFn, cancelFn, state memory.Ptr, variable out) {
	if queryFn == 0 || freeFn == 0 || cancelFn == 0 {
		r.fail(abi.ErrArg, "one of the three functions is a null pointer")
	}
	r.addRequest(variable, nil, &generalizedRequest{queryFn: queryFn, freeFn: freeFn, cancelFn: cancelFn, state: state})
}

func (r *Rank) mpiGrequestComplete(h handle) {
	g, ok := r.request(h).op.(*generalizedRequest)
	if !ok {
		r.fail(abi.ErrRequest, "the request does not come from MPI_Grequest_start")
	}
	g.complete = true
	r.task.Wake() // another thread may be waiting for it
	if g.abandoned {
		r.requests.remove(h)
		r.must(g.free(r))
	}
}
