package rma

import (
	"wrun/host/internal/job"
	"wrun/host/internal/transport/wire"
)

// AllTargets stands for every target of a window.
const AllTargets = wire.AllTargets

// passive is the locks that a rank holds. Most hold one at a time, which needs no map and no allocation.
type passive struct {
	held   int
	inUse  bool // first
	first  claim
	others map[int]*claim
	all    *claim
}

func (p *passive) claimOn(target int) *claim {
	if p.inUse && p.first.target == target {
		return &p.first
	}
	return p.others[target]
}

// Lock opens an epoch on one target, once the lock is granted. With unchecked it takes no lock.
func (h *Handle) Lock(target int, exclusive, unchecked bool, site job.Site) error {
	if h.claimOn(target) != nil {
		return syncError("this rank has already locked target %d", target)
	} else if h.held == 0 {
		if err := h.beginAccess(); err != nil {
			return err
		}
	}
	c := &h.first
	if h.inUse {
		if h.others == nil {
			h.others = map[int]*claim{}
		}
		c = new(claim)
		h.others[target] = c
	}
	*c = claim{window: h.Window, origin: h.rank, target: target, exclusive: exclusive, nested: h.held > 0, unchecked: unchecked, site: site, task: h.task}
	h.inUse = true
	h.held++
	h.take(c, h.targets[target].node)
	return nil
}

// Locked reports whether Unlock would find a lock on target, which may be AllTargets.
func (h *Handle) Locked(target int) bool {
	return h.claimOn(target) != nil || target == wire.AllTargets && h.all != nil
}

// Unlock completes the rank's operations on a target, or on AllTargets, and ends its epoch there.
func (h *Handle) Unlock(target int) error {
	if target == AllTargets {
		return h.unlockAll()
	}
	c := h.claimOn(target)
	if c == nil {
		return syncError("this rank has not locked target %d with MPI_Win_lock", target)
	}
	if c.isChanging {
		return errChanging
	}
	node := h.targets[target].node
	h.give(c, node)
	h.held--
	if c == &h.first {
		h.inUse = false
	} else {
		delete(h.others, target)
	}
	return h.settle(node, true)
}

// LockAll opens an epoch with a shared lock on every target. It takes the nodes in one order, as all ranks do.
func (h *Handle) LockAll(unchecked bool, site job.Site) error {
	if err := h.beginAccess(); err != nil {
		return err
	}
	h.all = &h.first
	*h.all = claim{window: h.Window, origin: h.rank, target: wire.AllTargets, unchecked: unchecked, site: site, task: h.task}
	for _, node := range h.nodes {
		h.take(h.all, node)
	}
	return nil
}

func (h *Handle) unlockAll() error {
	if h.all == nil {
		return syncError("no epoch has been opened with MPI_Win_lock_all")
	}
	if h.all.isChanging {
		return errChanging
	}
	for _, node := range h.nodes {
		h.give(h.all, node)
	}
	h.all = nil
	return h.settle(anyNode, true)
}

var errChanging = syncError("another thread of this rank is still taking or releasing that lock")

// remoteClaim is a wait for another node to grant a claim.
type remoteClaim struct {
	Request
	claim claim
}

func (r *remoteClaim) Explain(wait *job.Wait) { r.claim.Explain(wait) }

func (c *claim) record(ticket wire.Ticket, release bool) *wire.Lock {
	return &wire.Lock{Window: c.window.id, Origin: c.origin, Target: c.target, Release: release, Exclusive: c.exclusive, Nested: c.nested, Site: c.site, Ticket: ticket}
}

func (h *Handle) take(c *claim, node job.NodeID) {
	c.isChanging = true
	switch table := h.table; {
	case c.unchecked:
	case node == table.net.Self:
		locks := h.lockTableOf(c.target)
		granted := h.acquire(c)
		locks.mu.Unlock()
		if !granted {
			h.task.Wait(c)
		}
	default:
		wait := &remoteClaim{claim: claim{target: c.target, exclusive: c.exclusive}}
		ticket := table.expect(answer{from: node, task: h.task, counted: [2]*Request{&wait.Request}})
		table.net.Send(node, c.record(ticket, false), nil)
		h.task.Wait(wait)
	}
	c.isChanging = false
}

// give releases a claim. On another node the release follows the operations, and its Reply confirms them.
func (h *Handle) give(c *claim, node job.NodeID) {
	h.scratch.batch.send()
	if h.mirror != nil {
		c.isChanging = true
		h.finish(anyNode, true)
		c.isChanging = false
	}
	switch {
	case c.unchecked:
	case node == h.table.net.Self:
		locks := h.lockTableOf(c.target)
		h.release(c)
		locks.mu.Unlock()
	default:
		h.table.net.Send(node, c.record(h.ask(h.link(node)), true), nil)
	}
}

// Flush completes the rank's operations on a target, or on AllTargets: there too, or else only here.
func (h *Handle) Flush(target int, atTarget bool) error {
	if target == AllTargets {
		return h.flushAll(atTarget)
	}
	if h.all == nil && h.claimOn(target) == nil {
		return syncError("target %d is not locked: a flush belongs between MPI_Win_lock and MPI_Win_unlock", target)
	}
	return h.settle(h.targets[target].node, atTarget)
}

func (h *Handle) flushAll(atTarget bool) error {
	if !h.Passive() {
		return syncError("no target is locked: a flush belongs between MPI_Win_lock and MPI_Win_unlock")
	}
	return h.settle(anyNode, atTarget)
}
