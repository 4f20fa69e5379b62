package binding

import (
	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/info"
	"wrun/host/internal/mpi/mpierr"
)

// object is what communicators, windows, files and sessions have in common.
type object struct {
	handle     handle
	name       string
	errhandler *errhandler
	info       *info.Info
	attributes attributes
	session    *session // that it derives from, if any
}

// errhandler is a predefined handler, or a user's function.
type errhandler struct {
	handle     handle
	fn         memory.Ptr
	serves     *kind
	references int // handles that the user holds
}

var (
	errorsAreFatal = &errhandler{handle: abi.ErrorsAreFatal}
	errorsAbort    = &errhandler{handle: abi.ErrorsAbort}
	errorsReturn   = &errhandler{handle: abi.ErrorsReturn}
)

func (r *Rank) errhandler(h handle) *errhandler {
	for _, e := range []*errhandler{errorsAreFatal, errorsAbort, errorsReturn} {
		if e.handle == h {
			return e
		}
	}
	return r.errhandlers.get(r, h)
}

// own makes o the object whose error handler the current call answers to.
func (r *Rank) own(o *object) {
	r.owner = o
	// A reduction function runs in the middle of another call, whose state a second one would overwrite.
	if r.inOp && !r.call.local {
		r.fail(abi.ErrOp, "a reduction function must not communicate")
	}
}

// handleError passes what a call panicked with to its error handler, and returns the code for the guest.
// Anything but an MPI error goes on its way.
func (r *Rank) handleError(panicked any) int {
	err, ok := panicked.(*mpierr.Error)
	if !ok {
		panic(panicked)
	}
	r.lastError = err
	owner := r.owner
	if owner == nil {
		// The standard has moved such errors from MPI_COMM_WORLD to MPI_COMM_SELF, and programs rely on both.
		owner = &r.self.object
		if owner.errhandler == errorsAreFatal {
			owner = &r.world.object
		}
	}
	return r.notify(owner, err)
}

// notify calls an object's error handler, and returns the code, which a user's handler may have changed.
func (r *Rank) notify(o *object, err *mpierr.Error) int {
	switch o.errhandler {
	case errorsAreFatal, errorsAbort:
		r.fatal(err)
	case errorsReturn:
		r.hook.returningError(err)
	default:
		return r.callback(abi.CallbackErrhandler, o.errhandler.fn, uint64(o.handle), uint64(err.Class))
	}
	return err.Class
}
