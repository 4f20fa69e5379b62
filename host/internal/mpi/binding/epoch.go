package binding

import (
	"cmp"

	"wrun/abi"
	"wrun/host/internal/tools/events"
	"wrun/host/internal/transport/wire"
)

func (r *Rank) checkAssertions(given int) {
	if given&^anyAssertion != 0 {
		r.fail(abi.ErrAssert, "%d is not a set of the MPI_MODE_ values that this call takes", given)
	}
}

// anyAssertion is accepted by each call: programs pass ones that the call has no use for.
const anyAssertion = abi.ModeNocheck | abi.ModeNoprecede | abi.ModeNoput | abi.ModeNostore | abi.ModeNosucceed

func (r *Rank) mpiWinFence(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.must(w.Fence(assertions, func() {
		r.shortcut.fenced(w, assertions&abi.ModeNosucceed == 0)
		if r.delay != nil {
			r.fenceDelayed(w)
		}
		if r.seen != nil {
			r.synchronised(w, events.Fence, abi.Undefined, events.Event{Assertions: assertions})
		}
		r.barrier(w.comm)
	}))
}

func (r *Rank) mpiWinPost(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	r.shortcut.forget(w)
	r.publish()
	r.must(w.Post(r.group(g), func() {
		if r.delay != nil {
			w.origins = r.group(g).Ranks()
		}
		r.synchronised(w, events.Post, abi.Undefined, events.Event{Peers: r.group(g).Ranks(), Assertions: assertions})
	}))
}

func (r *Rank) mpiWinStart(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	r.shortcut.forget(w)
	r.must(w.Start(r.group(g)))
	r.synchronised(w, events.Start, abi.Undefined, events.Event{Peers: r.group(g).Ranks(), Assertions: assertions})
}

func (r *Rank) mpiWinComplete(w *win) {
	r.shortcut.forget(w)
	if r.publish(); r.delay != nil {
		r.flushDelayed(w, abi.Undefined, false)
	}
	if w.Started() {
		r.synchronised(w, events.Complete, abi.Undefined, events.Event{})
	}
	r.must(w.Complete())
}

func (r *Rank) mpiWinWait(w *win) {
	_, err := w.Wait(true)
	r.must(err)
	r.waited(w)
}

// waited follows the end of an exposure epoch.
func (r *Rank) waited(w *win) {
	if r.delay != nil {
		r.waitedDelayed(w)
	}
	r.synchronised(w, events.Waited, abi.Undefined, events.Event{})
}

func (r *Rank) mpiWinTest(w *win, flag out) {
	done, err := w.Wait(false)
	r.must(err)
	if flag.setBool(done); !done {
		r.task.Poll()
	} else {
		r.waited(w)
	}
}

// hasTarget checks the target of a lock or a flush, and reports false for MPI_PROC_NULL.
func (r *Rank) hasTarget(w *win, target int) bool {
	if target == abi.ProcNull {
		return false
	}
	r.checkRank(w.comm.group, target, "target")
	return true
}

func (r *Rank) mpiWinLock(lockType, target, assertions int, w *win) {
	if lockType != abi.LockExclusive && lockType != abi.LockShared {
		r.fail(abi.ErrLocktype, "the lock type is %d, and not MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED", lockType)
	}
	if r.checkAssertions(assertions); r.hasTarget(w, target) {
		r.shortcut.forget(w)
		r.must(w.Lock(target, lockType == abi.LockExclusive, assertions&abi.ModeNocheck != 0, r.guest.Site()))
		if r.seen != nil {
			r.synchronised(w, events.Lock, target, events.Event{Exclusive: lockType == abi.LockExclusive, Assertions: assertions})
		}
	}
}

func (r *Rank) mpiWinUnlock(target int, w *win) {
	if r.hasTarget(w, target) {
		if r.shortcut.forget(w); r.delay != nil {
			r.flushDelayed(w, target, true)
		}
		r.publish()
		r.must(cmp.Or(r.unlocking(w, target), w.Unlock(target)))
		r.mayBePolling(w)
	}
}

func (r *Rank) mpiWinLockAll(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.shortcut.forget(w)
	r.must(w.LockAll(assertions&abi.ModeNocheck != 0, r.guest.Site()))
	r.synchronised(w, events.Lock, abi.Undefined, events.Event{Assertions: assertions})
}

func (r *Rank) mpiWinUnlockAll(w *win) {
	if r.shortcut.forget(w); r.delay != nil {
		r.flushDelayed(w, abi.Undefined, true)
	}
	r.publish()
	r.must(cmp.Or(r.unlocking(w, abi.Undefined), w.UnlockAll()))
	r.mayBePolling(w)
}

// unlocking reports an unlock of a target, or for MPI_UNDEFINED of all. A flush comes first, so that the values it fetched
// are there when the event says so. It returns the flush's error, which must not keep the lock from being released.
func (r *Rank) unlocking(w *win, target int) (flushed error) {
	switch {
	case r.seen == nil:
		return nil
	case target == abi.Undefined && w.Locked(wire.AllTargets):
		flushed = w.FlushAll(true)
	case target != abi.Undefined && w.Locked(target):
		flushed = w.Flush(target, true)
	default:
		return nil
	}
	r.synchronised(w, events.Unlock, target, events.Event{})
	return flushed
}

// flush completes the operations on a target, or for MPI_UNDEFINED on all.
func (r *Rank) flush(w *win, target int, atTarget bool) {
	if r.delay != nil {
		r.flushDelayed(w, target, atTarget)
	}
	if target == abi.Undefined {
		r.must(w.FlushAll(atTarget))
	} else {
		r.must(w.Flush(target, atTarget))
		r.shortcut.list(r, w, target, false)
	}
	if r.seen != nil {
		r.synchronised(w, events.Flush, target, events.Event{AtTarget: atTarget})
	}
	r.mayBePolling(w)
}

func (r *Rank) mpiWinFlush(target int, w *win) {
	if r.hasTarget(w, target) {
		r.flush(w, target, true)
	}
}

func (r *Rank) mpiWinFlushLocal(target int, w *win) {
	if r.hasTarget(w, target) {
		r.flush(w, target, false)
	}
}

func (r *Rank) mpiWinFlushAll(w *win) { r.flush(w, abi.Undefined, true) }

func (r *Rank) mpiWinFlushLocalAll(w *win) { r.flush(w, abi.Undefined, false) }

func (r *Rank) mpiWinSync(w *win) {
	w.Sync()
	r.task.Poll()
}

// mayBePolling gives way now and then. A rank that completes operations in a loop may be making headway,
// or waiting for a value that only another rank can change, and the two look alike. One that uses the short cut
// has done such counting already.
func (r *Rank) mayBePolling(w *win) {
	const completionsATurn = 16
	if r.completions++; r.completions%completionsATurn == 0 || len(w.listed) > 0 {
		r.task.Yield()
	}
}
