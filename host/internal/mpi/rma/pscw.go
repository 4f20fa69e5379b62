package rma

import (
	"fmt"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// partner is what a rank knows of another with which it has post/start/complete/wait epochs.
type partner struct {
	rank             int
	world            job.Rank
	reverse          *partner // this rank as the other's partner, if that is on this node
	posts, completes signals  // from the other rank
}

// signals counts the posts or the completes of one partner. It is ready when there is one for the current epoch.
type signals struct {
	received atomic.Uint64
	_        [56]byte // the partner writes the above, and the rank itself the rest

	epoch uint64 // how many the current epoch needs
	from  *partner
}

func (s *signals) Ready() bool { return s.received.Load() >= s.epoch }

func (s *signals) Explain(wait *job.Wait) {
	call := "MPI_Win_post"
	if s == &s.from.completes {
		call = "MPI_Win_complete"
	}
	wait.For = fmt.Sprintf("waits for rank %d to call %s", s.from.world, call)
}

// partners holds a rank's partners by their ranks in the window. A partner's own task may add it.
type partners struct {
	mu     sched.Mutex
	byRank map[int]*partner
}

func (h *Handle) partner(rank int) *partner {
	all := &h.partners
	all.mu.Lock()
	defer all.mu.Unlock()
	p := all.byRank[rank]
	if p == nil {
		p = &partner{rank: rank, world: h.worldRank(rank)}
		p.posts.from, p.completes.from = p, p
		if all.byRank == nil {
			all.byRank = map[int]*partner{}
		}
		all.byRank[rank] = p
	}
	return p
}

// pairing is the partners of an epoch. It outlasts the epoch, since the next one mostly has the same group.
type pairing struct {
	open     bool
	group    *group.Group
	partners []*partner // in the group's order
}

// pair sets the partners of the next epoch.
func (h *Handle) pair(p *pairing, g *group.Group) error {
	if g == p.group {
		return nil
	}
	p.group = nil
	p.partners = p.partners[:0]
	for i := range g.Size() {
		rank := h.group.Find(g.At(i))
		if rank < 0 {
			return mpierr.New(abi.ErrGroup, "rank %d is in the group, and not in the window", g.At(i))
		}
		p.partners = append(p.partners, h.partner(rank))
	}
	p.group = g
	return nil
}

func (h *Handle) signal(to *partner, complete bool) {
	t := &h.targets[to.rank]
	if t.local == nil {
		h.table.net.Send(t.node, &wire.Signal{Window: h.id, From: h.rank, To: to.rank, Complete: complete}, nil)
		return
	}
	if to.reverse == nil {
		to.reverse = t.local.handle.partner(h.rank)
	}
	to.reverse.count(complete)
	t.local.task.Wake()
}

func (p *partner) count(complete bool) {
	if complete {
		p.completes.received.Add(1)
	} else {
		p.posts.received.Add(1)
	}
}

// OnSignal takes a post or a complete from another node.
func (t *Table) OnSignal(from job.NodeID, r *wire.Signal) error {
	w, e := t.find(r.Window, r.To)
	if e == nil || !w.isOn(r.From, from) {
		return errRecord
	}
	e.handle.partner(r.From).count(r.Complete)
	e.task.Wake()
	return nil
}

// Post opens the rank's part to the origins of g. It calls posting just before it tells them.
func (h *Handle) Post(g *group.Group, posting func()) error {
	if h.exposure.open {
		return stillOpen("MPI_Win_wait")
	}
	if h.fenceOps {
		return stillOpen("MPI_Win_fence")
	}
	if err := h.pair(&h.exposure, g); err != nil {
		return err
	}
	h.exposure.open = true
	posting()
	for _, origin := range h.exposure.partners {
		origin.completes.epoch++
		h.signal(origin, false)
	}
	return nil
}

// Start opens an epoch on the targets of g. It is the first operation on each that waits for its post.
func (h *Handle) Start(g *group.Group) error {
	if err := h.beginAccess(); err != nil {
		return err
	}
	if err := h.pair(&h.access, g); err != nil {
		return err
	}
	h.access.open = true
	for _, target := range h.access.partners {
		target.posts.epoch++
	}
	return nil
}

func (h *Handle) awaitPost(target int) error {
	i := h.access.group.Find(h.worldRank(target))
	if i < 0 {
		return syncError("target %d is not in the group that MPI_Win_start was given", target)
	}
	h.task.Wait(&h.access.partners[i].posts)
	return nil
}

// Complete ends the epoch of Start. Its signal follows the operations, so it need not wait for the targets.
// It calls signalling just before it tells each of them.
func (h *Handle) Complete(signalling func(target job.Rank)) error {
	if !h.access.open {
		return syncError("no epoch has been opened with MPI_Win_start")
	}
	// A dynamic window's faults are known only once its targets have answered.
	fault := h.settle(anyNode, h.mirror != nil || h.flavor == abi.WinFlavorDynamic)
	for _, target := range h.access.partners {
		h.task.Wait(&target.posts)
		signalling(target.world)
		h.signal(target, true)
	}
	h.access.open = false
	return fault
}

// Wait ends the epoch of Post once every origin has completed. Without block it only reports whether it could.
func (h *Handle) Wait(block bool) (bool, error) {
	if !h.exposure.open {
		return false, syncError("no epoch has been opened with MPI_Win_post")
	}
	for _, origin := range h.exposure.partners {
		if !block && !origin.completes.Ready() {
			return false, nil
		}
		h.task.Wait(&origin.completes)
	}
	h.exposure.open = false
	return true, nil
}
