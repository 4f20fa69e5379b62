package rma

import (
	"fmt"
	"sync"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/transport/wire"
)

// pairing is the partners of a post/start/complete/wait epoch.
type pairing struct {
	ranks []int
	heard map[int]bool // whose signal for this epoch has been taken; has every partner
}

// signals counts, by sender, the posts or the completes that a rank has been told of and not yet used.
type signals struct {
	mu      sync.Mutex
	from    map[int]int
	arrived atomic.Uint32
}

func (s *signals) add(rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.from == nil {
		s.from = map[int]int{}
	}
	s.from[rank]++
	s.arrived.Add(1)
}

func (s *signals) take(rank int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.from[rank]
	if n == 1 {
		delete(s.from, rank)
	} else if n > 1 {
		s.from[rank]--
	}
	return n > 0
}

// signalWait is a wait for any new signal, on the way to one from a certain rank.
type signalWait struct {
	signals *signals
	seen    uint32
	rank    job.Rank
	call    string
}

func (w *signalWait) Ready() bool { return w.signals.arrived.Load() != w.seen }

func (w *signalWait) Explain(wait *job.Wait) {
	wait.For = fmt.Sprintf("waits for rank %d to call %s", w.rank, w.call)
}

// hear takes a partner's signal for this epoch, once. It reports whether there is one.
func (p *pairing) hear(s *signals, rank int) bool {
	if !p.heard[rank] && s.take(rank) {
		p.heard[rank] = true
	}
	return p.heard[rank]
}

func (h *Handle) await(p *pairing, s *signals, rank int, call string) {
	for seen := s.arrived.Load(); !p.hear(s, rank); seen = s.arrived.Load() {
		h.task.Wait(&signalWait{s, seen, h.worldRank(rank), call})
	}
}

func (h *Handle) pair(g *group.Group) (*pairing, error) {
	p := &pairing{ranks: make([]int, g.Size()), heard: make(map[int]bool, g.Size())}
	for i := range p.ranks {
		if p.ranks[i] = h.group.Find(g.At(i)); p.ranks[i] < 0 {
			return nil, mpierr.New(abi.ErrGroup, "rank %d is in the group, and not in the window", g.At(i))
		}
		p.heard[p.ranks[i]] = false
	}
	return p, nil
}

func (h *Handle) signal(to int, complete bool) {
	if t := &h.targets[to]; t.local != nil {
		t.local.handle.signalled(h.rank, complete)
	} else {
		h.table.net.Send(t.node, &wire.Signal{Window: h.id, From: h.rank, To: to, Complete: complete}, nil)
	}
}

func (h *Handle) signalled(from int, complete bool) {
	if complete {
		h.completes.add(from)
	} else {
		h.posts.add(from)
	}
	h.task.Wake()
}

// OnSignal takes a post or a complete from another node.
func (t *Table) OnSignal(from job.NodeID, r *wire.Signal) error {
	w, e := t.find(r.Window, r.To)
	if e == nil || !w.isOn(r.From, from) {
		return errRecord
	}
	e.handle.signalled(r.From, r.Complete)
	return nil
}

// Post opens the rank's part to the origins of g. It calls posting just before it tells them.
func (h *Handle) Post(g *group.Group, posting func()) (err error) {
	if h.exposure != nil {
		return stillOpen("MPI_Win_wait")
	} else if h.fenceOps {
		return stillOpen("MPI_Win_fence")
	}
	if h.exposure, err = h.pair(g); err != nil {
		return err
	}
	posting()
	for _, origin := range h.exposure.ranks {
		h.signal(origin, false)
	}
	return nil
}

// Start opens an epoch on the targets of g. It is the first operation on each that waits for its post.
func (h *Handle) Start(g *group.Group) (err error) {
	if err = h.beginAccess(); err == nil {
		h.access, err = h.pair(g)
	}
	return err
}

func (h *Handle) awaitPost(target int) error {
	if heard, partner := h.access.heard[target]; !partner {
		return syncError("target %d is not in the group that MPI_Win_start was given", target)
	} else if !heard {
		h.await(h.access, &h.posts, target, "MPI_Win_post")
	}
	return nil
}

// Complete ends the epoch of Start. Its signal follows the operations, so it need not wait for the targets.
func (h *Handle) Complete() error {
	p := h.access
	if p == nil {
		return syncError("no epoch has been opened with MPI_Win_start")
	}
	// A dynamic window's faults are known only once its targets have answered.
	fault := h.settle(anyNode, h.mirror != nil || h.flavor == abi.WinFlavorDynamic)
	for _, target := range p.ranks {
		h.await(p, &h.posts, target, "MPI_Win_post")
		h.signal(target, true)
	}
	h.access = nil
	return fault
}

// Wait ends the epoch of Post once every origin has completed. Without block it only reports whether it could.
func (h *Handle) Wait(block bool) (bool, error) {
	p := h.exposure
	if p == nil {
		return false, syncError("no epoch has been opened with MPI_Win_post")
	}
	for _, origin := range p.ranks {
		if block {
			h.await(p, &h.completes, origin, "MPI_Win_complete")
		} else if !p.hear(&h.completes, origin) {
			return false, nil
		}
	}
	h.exposure = nil
	return true, nil
}
