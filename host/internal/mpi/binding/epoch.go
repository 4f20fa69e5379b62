package binding

import (
	"cmp"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/rma"
	"wrun/host/internal/tools/events"
)

// anyAssertion is accepted by each call: programs pass ones that the call has no use for.
const anyAssertion = abi.ModeNocheck | abi.ModeNoprecede | abi.ModeNoput | abi.ModeNostore | abi.ModeNosucceed

func (r *Rank) checkAssertions(given int) {
	if given&^anyAssertion != 0 {
		r.fail(abi.ErrAssert, "%d is not a set of the MPI_MODE_ values that this call takes", given)
	}
}

func (r *Rank) mpiWinFence(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.must(w.Fence(assertions, func() {
		r.shortcut.fenced(w, assertions&abi.ModeNosucceed == 0)
		r.hook.synchronised(w, synchronisation{kind: events.Fence, target: everyTarget, assertions: assertions})
		r.barrier(w.comm)
	}))
}

func (r *Rank) mpiWinPost(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	origins := r.group(g)
	r.shortcut.forget(w)
	r.publish()
	r.must(w.Post(origins, func() {
		r.hook.synchronised(w, synchronisation{kind: events.Post, target: everyTarget, peers: origins, assertions: assertions})
	}))
}

func (r *Rank) mpiWinStart(g handle, assertions int, w *win) {
	r.checkAssertions(assertions)
	targets := r.group(g)
	r.shortcut.forget(w)
	r.must(w.Start(targets))
	r.hook.synchronised(w, synchronisation{kind: events.Start, target: everyTarget, peers: targets, assertions: assertions})
}

func (r *Rank) mpiWinComplete(w *win) {
	r.shortcut.forget(w)
	r.publish()
	r.hook.completing(w, everyTarget, false)
	if w.Started() {
		r.hook.synchronised(w, synchronisation{kind: events.Complete, target: everyTarget})
	}
	r.must(w.Complete(func(target job.Rank) { r.hook.signalling(w, target) }))
}

// endExposure ends the epoch of MPI_Win_post, and reports whether it could. With block it waits until it can.
func (r *Rank) endExposure(w *win, block bool) bool {
	done, err := w.Wait(block)
	r.must(err)
	if done {
		r.hook.synchronised(w, synchronisation{kind: events.Waited, target: everyTarget})
	} else {
		r.giveWay()
	}
	return done
}

func (r *Rank) mpiWinWait(w *win) { r.endExposure(w, true) }

func (r *Rank) mpiWinTest(w *win, flag out) { flag.setBool(r.endExposure(w, false)) }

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
	r.checkAssertions(assertions)
	if !r.hasTarget(w, target) {
		return
	}
	exclusive := lockType == abi.LockExclusive
	r.shortcut.forget(w)
	r.hook.locking(w, target, assertions)
	r.must(w.Lock(target, exclusive, assertions&abi.ModeNocheck != 0, r.guest.Site()))
	r.hook.synchronised(w, synchronisation{kind: events.Lock, target: target, exclusive: exclusive, assertions: assertions})
}

func (r *Rank) mpiWinLockAll(assertions int, w *win) {
	r.checkAssertions(assertions)
	r.shortcut.forget(w)
	r.hook.locking(w, everyTarget, assertions)
	r.must(w.LockAll(assertions&abi.ModeNocheck != 0, r.guest.Site()))
	r.hook.synchronised(w, synchronisation{kind: events.Lock, target: everyTarget, assertions: assertions})
}

// unlock ends the epoch on a target, or on everyTarget.
func (r *Rank) unlock(w *win, target int) {
	r.shortcut.forget(w)
	r.hook.completing(w, target, true)
	r.publish()
	hookErr := r.hook.unlocking(w, target)
	r.must(cmp.Or(hookErr, w.Unlock(target)))
	r.mayBePolling(w)
}

func (r *Rank) mpiWinUnlock(target int, w *win) {
	if r.hasTarget(w, target) {
		r.unlock(w, target)
	}
}

func (r *Rank) mpiWinUnlockAll(w *win) { r.unlock(w, everyTarget) }

// flush completes the operations on a target, or on everyTarget.
func (r *Rank) flush(w *win, target int, atTarget bool) {
	r.hook.completing(w, target, atTarget)
	r.must(w.Flush(target, atTarget))
	if target != everyTarget {
		r.shortcut.list(r, w, target, rma.NotAtomic)
	}
	r.hook.synchronised(w, synchronisation{kind: events.Flush, target: target, atTarget: atTarget})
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

func (r *Rank) mpiWinFlushAll(w *win) { r.flush(w, everyTarget, true) }

func (r *Rank) mpiWinFlushLocalAll(w *win) { r.flush(w, everyTarget, false) }

func (r *Rank) mpiWinSync(w *win) {
	w.Sync()
	r.hook.syncing(w)
	r.task.Poll()
}

// mayBePolling gives way now and then. A rank that completes operations in a loop may be making headway,
// or waiting for a value that only another rank can change, and the two look alike. One that uses the short cut
// has done such counting already.
func (r *Rank) mayBePolling(w *win) {
	const completionsATurn = 16
	r.completions++
	if r.completions%completionsATurn == 0 || len(w.listed) > 0 {
		r.task.Yield()
	}
}
