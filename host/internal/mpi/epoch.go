package mpi

import "wrun/abi"

func (r *Rank) checkAssertions(given int) {
	if given&^anyAssertion != 0 {
		r.fail(abi.ErrAssert, "%d is not a set of the MPI_MODE_ values that this call takes", given)
	}
}

// anyAssertion is accepted by each call: programs pass ones that the call has no use for.
const anyAssertion = abi.ModeNocheck | abi.ModeNoprecede | abi.ModeNoput | abi.ModeNostore | abi.ModeNosucceed

func (r *Rank) mpiWinFence(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.shortcut.forget(w)
	r.must(w.Fence(assertions, func() { r.barrier(w.comm) }))
}

func (r *Rank) mpiWinPost(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	r.publish()
	r.must(w.Post(r.group(g)))
}

func (r *Rank) mpiWinStart(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	r.must(w.Start(r.group(g)))
}

func (r *Rank) mpiWinComplete(w *win) {
	r.shortcut.forget(w)
	r.publish()
	r.must(w.Complete())
}

func (r *Rank) mpiWinWait(w *win) {
	_, err := w.Wait(true)
	r.must(err)
}

func (r *Rank) mpiWinTest(w *win, flag out) {
	done, err := w.Wait(false)
	r.must(err)
	if flag.setBool(done); !done {
		r.task.Poll()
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
		r.must(w.Lock(target, lockType == abi.LockExclusive, assertions&abi.ModeNocheck != 0, r.guest.Site()))
	}
}

func (r *Rank) mpiWinUnlock(target int, w *win) {
	if r.hasTarget(w, target) {
		r.shortcut.forget(w)
		r.publish()
		r.must(w.Unlock(target))
		r.mayBePolling()
	}
}

func (r *Rank) mpiWinLockAll(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.must(w.LockAll(assertions&abi.ModeNocheck != 0, r.guest.Site()))
}

func (r *Rank) mpiWinUnlockAll(w *win) {
	r.shortcut.forget(w)
	r.publish()
	r.must(w.UnlockAll())
	r.mayBePolling()
}

func (r *Rank) flushed(err error) {
	r.must(err)
	r.mayBePolling()
}

func (r *Rank) mpiWinFlush(target int, w *win) {
	if r.hasTarget(w, target) {
		r.flushed(w.Flush(target, true))
	}
}

func (r *Rank) mpiWinFlushLocal(target int, w *win) {
	if r.hasTarget(w, target) {
		r.flushed(w.Flush(target, false))
	}
}

func (r *Rank) mpiWinFlushAll(w *win) { r.flushed(w.FlushAll(true)) }

func (r *Rank) mpiWinFlushLocalAll(w *win) { r.flushed(w.FlushAll(false)) }

func (r *Rank) mpiWinSync(w *win) {
	w.Sync()
	r.task.Poll()
}

// mayBePolling gives way now and then. A rank that completes operations in a loop may be making headway,
// or waiting for a value that only another rank can change, and the two look alike. One that uses the short cut
// has done such counting already.
func (r *Rank) mayBePolling() {
	const completionsATurn = 16
	if r.completions++; r.completions%completionsATurn == 0 || r.shortcut.inUse > 0 {
		r.task.Yield()
	}
}
