package mpi

import (
	"errors"
	"unsafe"

	"wrun/guest-sdk/go/mpi/raw"
)

// An Assertion is a promise that lets a synchronisation do less work.
type Assertion int32

// The standard's assertions.
const (
	NoCheck   Assertion = raw.ModeNocheck
	NoStore   Assertion = raw.ModeNostore
	NoPut     Assertion = raw.ModeNoput
	NoPrecede Assertion = raw.ModeNoprecede
	NoSucceed Assertion = raw.ModeNosucceed
)

func allOf(assertions []Assertion) (bits int32) {
	for _, a := range assertions {
		bits |= int32(a)
	}
	return bits
}

// A LockType says whether others may hold a lock at the same time.
type LockType int32

// The two kinds of lock.
const (
	Exclusive LockType = raw.LockExclusive
	Shared    LockType = raw.LockShared
)

// started records the memory of an operation, if it was started.
func (w *Win[T]) started(code int32, target int, memory ...unsafe.Pointer) error {
	if code == raw.Success {
		w.inFlight[target] = append(w.inFlight[target], memory...)
	}
	return check(code)
}

// completed lets go of the memory of operations on a target, if code says that they are done.
func (w *Win[T]) completed(code int32, target int) error {
	if held := w.inFlight[target]; code == raw.Success && len(held) > 0 {
		clear(held)
		w.inFlight[target] = held[:0]
	}
	return check(code)
}

func (w *Win[T]) allCompleted(code int32) error {
	if code == raw.Success {
		clear(w.inFlight)
	}
	return check(code)
}

// Fence completes every rank's operations, and opens the next epoch.
func (w *Win[T]) Fence(assertions ...Assertion) error {
	return w.allCompleted(raw.WinFence(allOf(assertions), w.handle))
}

// Post opens the caller's memory to a group of origins.
func (w *Win[T]) Post(origins Group, assertions ...Assertion) error {
	return check(raw.WinPost(origins.handle, allOf(assertions), w.handle))
}

// Start opens an epoch on a group of targets that call Post.
func (w *Win[T]) Start(targets Group, assertions ...Assertion) error {
	return check(raw.WinStart(targets.handle, allOf(assertions), w.handle))
}

// Complete ends the epoch that Start opened.
func (w *Win[T]) Complete() error { return w.allCompleted(raw.WinComplete(w.handle)) }

// Wait returns once every origin named in Post has called Complete.
func (w *Win[T]) Wait() error { return check(raw.WinWait(w.handle)) }

// Test is Wait without blocking.
func (w *Win[T]) Test() (bool, error) {
	var done int32
	err := check(raw.WinTest(w.handle, &done))
	return done != 0, err
}

// Lock opens an epoch on one target, which need take no part.
func (w *Win[T]) Lock(lock LockType, target int, assertions ...Assertion) error {
	return check(raw.WinLock(int32(lock), narrow(target), allOf(assertions), w.handle))
}

// Unlock completes the operations on a target and releases its lock.
func (w *Win[T]) Unlock(target int) error {
	return w.completed(raw.WinUnlock(narrow(target), w.handle), target)
}

// WithLock calls work between Lock and Unlock.
func (w *Win[T]) WithLock(lock LockType, target int, work func() error) error {
	if err := w.Lock(lock, target); err != nil {
		return err
	}
	return errors.Join(work(), w.Unlock(target))
}

// LockAll takes a shared lock on every rank.
func (w *Win[T]) LockAll(assertions ...Assertion) error {
	return check(raw.WinLockAll(allOf(assertions), w.handle))
}

// UnlockAll ends the epoch that LockAll opened.
func (w *Win[T]) UnlockAll() error { return w.allCompleted(raw.WinUnlockAll(w.handle)) }

// Flush completes the operations on a target, there and here.
func (w *Win[T]) Flush(target int) error {
	return w.completed(raw.WinFlush(narrow(target), w.handle), target)
}

// FlushAll completes the operations on every target.
func (w *Win[T]) FlushAll() error { return w.allCompleted(raw.WinFlushAll(w.handle)) }

// FlushLocal returns once the slices of operations on a target may be used again.
func (w *Win[T]) FlushLocal(target int) error {
	return w.completed(raw.WinFlushLocal(narrow(target), w.handle), target)
}

// FlushLocalAll is FlushLocal for every target.
func (w *Win[T]) FlushLocalAll() error { return w.allCompleted(raw.WinFlushLocalAll(w.handle)) }

// Sync orders the caller's own loads and stores of window memory.
func (w *Win[T]) Sync() error { return check(raw.WinSync(w.handle)) }
