package binding

import (
	"cmp"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/mpierr"
)

func (r *Rank) createErrhandler(serves *kind, fn memory.Ptr, result out) {
	if fn == 0 {
		r.fail(abi.ErrArg, "the function is a null pointer")
	}
	r.holdErrhandler(&errhandler{fn: fn, serves: serves}, result)
}

// holdErrhandler gives the user one more reference to a handler. Objects keep
// theirs without a handle, so one whose handle was freed gets another.
func (r *Rank) holdErrhandler(e *errhandler, result out) {
	if e.fn != 0 {
		if e.references == 0 {
			e.handle = r.errhandlers.add(r, e)
		}
		e.references++
	}
	result.setHandle(e.handle)
}

func (r *Rank) mpiErrhandlerFree(variable out) {
	if e := r.errhandler(variable.handle()); e.fn != 0 {
		e.references--
		if e.references == 0 {
			r.errhandlers.remove(e.handle)
		}
	}
	variable.set(abi.ErrhandlerNull)
}

// errhandlerFor looks up a handler that suits a kind of object.
func (r *Rank) errhandlerFor(k *kind, h handle) *errhandler {
	e := r.errhandler(h)
	if e.fn != 0 && e.serves != k {
		r.fail(abi.ErrArg, "the error handler was made for a %s, not for a %s", e.serves.noun, k.noun)
	}
	return e
}

func (r *Rank) callErrhandler(o *object, code int) {
	text, _ := r.codes.Text(code)
	r.notify(o, &mpierr.Error{Class: code, Cause: cmp.Or(text, "the program raised this error")})
}

func (r *Rank) mpiCommCreateErrhandler(fn memory.Ptr, result out) {
	r.createErrhandler(commKind, fn, result)
}

func (r *Rank) mpiCommGetErrhandler(c *comm, result out) { r.holdErrhandler(c.errhandler, result) }

func (r *Rank) mpiCommSetErrhandler(c *comm, e handle) { c.errhandler = r.errhandlerFor(commKind, e) }

func (r *Rank) mpiCommCallErrhandler(c *comm, code int) { r.callErrhandler(&c.object, code) }

func (r *Rank) mpiWinCreateErrhandler(fn memory.Ptr, result out) {
	r.createErrhandler(winKind, fn, result)
}

func (r *Rank) mpiWinGetErrhandler(w *win, result out) { r.holdErrhandler(w.errhandler, result) }

func (r *Rank) mpiWinSetErrhandler(w *win, e handle) { w.errhandler = r.errhandlerFor(winKind, e) }

func (r *Rank) mpiWinCallErrhandler(w *win, code int) { r.callErrhandler(&w.object, code) }

func (r *Rank) mpiSessionCreateErrhandler(fn memory.Ptr, result out) {
	r.createErrhandler(sessionKind, fn, result)
}

func (r *Rank) mpiSessionGetErrhandler(s *session, result out) {
	r.holdErrhandler(s.errhandler, result)
}

func (r *Rank) mpiSessionSetErrhandler(s *session, e handle) {
	s.errhandler = r.errhandlerFor(sessionKind, e)
}

func (r *Rank) mpiSessionCallErrhandler(s *session, code int) { r.callErrhandler(&s.object, code) }

func (r *Rank) mpiFileCreateErrhandler(fn memory.Ptr, result out) {
	r.createErrhandler(fileKind, fn, result)
}

func (r *Rank) mpiFileGetErrhandler(h handle, result out) {
	r.holdErrhandler(r.fileOrNull(h).errhandler, result)
}

func (r *Rank) mpiFileSetErrhandler(h handle, e handle) {
	o := r.fileOrNull(h)
	o.errhandler = r.errhandlerFor(fileKind, e)
}

func (r *Rank) mpiFileCallErrhandler(h handle, code int) { r.callErrhandler(r.fileOrNull(h), code) }
