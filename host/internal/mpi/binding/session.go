package binding

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/info"
)

// session is the object of an MPI_Session. All that a rank needs exists before
// its first call, so a session holds little but its error handler and its buffer.
type session struct {
	object
	pool bufferPool
}

var processSets = []string{"mpi://WORLD", "mpi://SELF"}

func (r *Rank) session(h handle) *session {
	s := r.sessions.get(r, h)
	r.own(&s.object)
	return s
}

func (r *Rank) mpiSessionInit(infoHandle, handler handle, result out) {
	s := &session{object: object{handle: abi.SessionNull, errhandler: r.errhandlerFor(sessionKind, handler)}}
	r.own(&s.object)
	level, _ := r.hints(infoHandle).Get("thread_level")
	level = cmp.Or(level, threadLevels[abi.ThreadMultiple])
	if !slices.Contains(slices.Collect(maps.Values(threadLevels)), level) {
		r.fail(abi.ErrInfoValue, "the thread_level %q is not the name of a level", level)
	}
	s.info = info.Of("thread_level", level)
	s.handle = r.sessions.add(r, s)
	result.setHandle(s.handle)
}

func (r *Rank) mpiSessionFinalize(variable out) {
	s := r.session(variable.handle())
	s.pool.drain(r)
	s.pool = bufferPool{}
	r.sessions.remove(s.handle)
	variable.set(abi.SessionNull)
}

func (r *Rank) mpiSessionGetInfo(s *session, result out) { r.reportHints(&s.object, s.info, result) }

func (r *Rank) mpiSessionGetNumPsets(_ *session, hints handle, count out) {
	r.hints(hints)
	count.set(len(processSets))
}

func (r *Rank) mpiSessionGetNthPset(_ *session, hints handle, n int, room out, name memory.Ptr) {
	r.hints(hints)
	if n < 0 || n >= len(processSets) {
		r.fail(abi.ErrArg, "there is no process set number %d among %d", n, len(processSets))
	}
	r.offerString(name, room, processSets[n], "pset_name")
}

// processSet ignores letter case, as MPICH does: programs write mpi://world.
func (r *Rank) processSet(name string) *group.Group {
	switch {
	case strings.EqualFold(name, processSets[0]):
		return r.world.group
	case strings.EqualFold(name, processSets[1]):
		return r.self.group
	}
	r.fail(abi.ErrArg, "there is no process set %q, only %q", name, processSets)
	return nil
}

func (r *Rank) mpiSessionGetPsetInfo(_ *session, name string, result out) {
	r.addInfo(info.Of("mpi_size", strconv.Itoa(r.processSet(name).Size())), result)
}

func (r *Rank) mpiGroupFromSessionPset(s *session, name string, result out) {
	result.setHandle(r.addGroup(r.processSet(name), s))
}

func (r *Rank) mpiSessionAttachBuffer(s *session, p memory.Ptr, size int) { s.pool.attach(r, p, size) }

func (r *Rank) mpiSessionDetachBuffer(s *session, address, size out) { s.pool.detach(r, address, size) }

func (r *Rank) mpiSessionFlushBuffer(s *session) { s.pool.drain(r) }

func (r *Rank) mpiSessionIflushBuffer(s *session, request out) { s.pool.startFlush(r, request) }
