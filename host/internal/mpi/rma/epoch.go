package rma

import "wrun/abi"

// epochs is which targets a rank may access, and why.
type epochs struct {
	fenced   bool // a fence has opened an epoch, should an operation follow
	fenceOps bool // one has

	passive
	access, exposure pairing // from MPI_Win_start and MPI_Win_post
}

// admit returns nil once an operation on target may go ahead.
func (h *Handle) admit(target int) error {
	switch {
	case h.all != nil:
	case h.held > 0:
		if target != abi.ProcNull && h.claimOn(target) == nil {
			return syncError("target %d is not locked: this rank's epoch is on other targets", target)
		}
	case h.access.open:
		if target != abi.ProcNull {
			return h.awaitPost(target)
		}
	case h.fenced:
		h.fenceOps = true
	case target == abi.ProcNull:
	default:
		return syncError("no epoch is open on the window: first call MPI_Win_fence, MPI_Win_lock, MPI_Win_lock_all or MPI_Win_start")
	}
	return nil
}

// Accessed tells the handle of an operation that the guest has done by itself.
func (h *Handle) Accessed() { h.fenceOps = h.fenceOps || h.fenced && h.openAccess() == "" }

// Passive reports whether the rank holds any lock.
func (h *Handle) Passive() bool { return h.all != nil || h.held > 0 }

// Started reports whether the rank is between MPI_Win_start and MPI_Win_complete.
func (h *Handle) Started() bool { return h.access.open }

// openAccess names the call that ends the rank's access epoch, or returns "" if there is none.
func (h *Handle) openAccess() string {
	switch {
	case h.all != nil:
		return "MPI_Win_unlock_all"
	case h.held > 0:
		return "MPI_Win_unlock"
	case h.access.open:
		return "MPI_Win_complete"
	case h.fenceOps:
		return "MPI_Win_fence"
	}
	return ""
}

// beginAccess makes way for an epoch of locks or of Start. That shows that the last fence opened none.
func (h *Handle) beginAccess() error {
	err := stillOpen(h.openAccess())
	h.fenced = h.fenced && err != nil
	return err
}

func stillOpen(closer string) error {
	if closer == "" {
		return nil
	}
	return syncError("an epoch is still open on the window: end it with %s first", closer)
}

// Quiet returns an error unless the rank has ended all its epochs.
func (h *Handle) Quiet() error {
	if h.exposure.open {
		return stillOpen("MPI_Win_wait")
	}
	return stillOpen(h.openAccess())
}

// Fence completes the rank's operations, calls barrier, and opens the next epoch.
func (h *Handle) Fence(assertions int, barrier func()) error {
	operations := h.fenceOps
	h.fenceOps = false
	if err := h.Quiet(); err != nil {
		h.fenceOps = operations
		return err
	}
	fault := h.settle(anyNode, true)
	barrier()
	h.fenced = assertions&abi.ModeNosucceed == 0
	return fault
}

// Sync orders the rank's plain loads and stores to the window.
func (h *Handle) Sync() {
	h.Publish()
	h.fence.Add(1)
}
