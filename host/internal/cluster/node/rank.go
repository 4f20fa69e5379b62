package node

import (
	"fmt"
	"math/bits"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/guest/engine"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
)

const (
	// addressSpace is what a node's ranks may reserve together: most of what x86-64 gives a process.
	addressSpace = 80 << 40

	// A node with up to hugePageRanks ranks gives them huge pages, above what a small program touches.
	hugePageRanks = 256
	hugePagesFrom = 16 << 20
)

// rank is one rank of this node. Its task writes report and ended; others read them while the scheduler is
// idle, or after it has run.
type rank struct {
	node   *Node
	id     job.Rank
	local  int // its number among the ranks of its node, real or simulated
	memory *memory.Linear
	guest  *engine.Guest
	mpi    *binding.Rank
	report job.RankReport
	ended  atomic.Bool
}

// prepare makes the rank known to MPI. Its instance is made later, on its own task, so that all cores help.
func (r *rank) prepare() error {
	n, id := r.node, r.id
	index := n.spec.ProgramOf(id)
	module, err := n.module(index)
	if err != nil {
		return err
	}
	if r.memory, err = module.Reserve(n.reservation(module.Layout())); err != nil {
		return fmt.Errorf("rank %d: %w; --memory makes each rank reserve less", id, err)
	}
	if len(n.ranks) <= hugePageRanks {
		r.memory.UseHugePages(hugePagesFrom)
	}
	program := n.spec.Programs[index]
	sandbox := wasi.Config{
		Rank: id, Args: append([]string{program.Name}, program.Args...), Env: r.env, NullGuard: module.Layout().NullGuard,
		Output: n.cfg.Output, Notifier: &n.notifier, LongestLine: n.longestLine(),
		Files: n.files, IgnoresPWD: module.IgnoresPWD(), LinuxPaths: module.Layout() == abi.Wasm64,
		MaxWrite: n.spec.Limits.Write, Seeded: n.seeded,
	}
	if id == 0 && n.cfg.Stdin != nil {
		sandbox.Stdin = wasi.NewStdin(n.cfg.Stdin, n.stopped)
	}
	r.guest = module.NewGuest(engine.GuestConfig{
		World: n.world, Profile: n.profile.NewRecorder(), Memory: r.memory, Sandbox: sandbox,
		Limits: n.spec.Limits, Grew: n.grew, Processors: r.processors(),
	})
	task := n.scheduler.Go(r.run)
	if n.world != nil {
		r.guest.StartClock(task)
	}
	r.mpi = n.mpi.NewRank(id, task, r.guest)
	return nil
}

// repeatableProcessors is how many processors a rank sees in a run that must not depend on the machine.
const repeatableProcessors = 4

// processors shares the node's cores among its ranks. The checker needs several threads to find their races.
func (r *rank) processors() int {
	spec, cores := r.node.spec, r.node.cfg.Cores
	switch {
	case spec.Machine != nil && spec.Machine.Cores > 0:
		cores = spec.Machine.Cores
	case spec.Seed != nil || spec.Check:
		return repeatableProcessors
	}
	return max(cores/r.neighbours(), 1)
}

// neighbours returns how many ranks the rank's node has.
func (r *rank) neighbours() int { return r.node.crowds[r.node.spec.Placement[r.id]] }

// reservation is how much address space each rank gets.
func (n *Node) reservation(layout abi.Layout) uint64 {
	size := min(memory.MaxSize, uint64(addressSpace)>>bits.Len(uint(len(n.ranks)-1)))
	if limit := n.spec.Limits.Memory; limit > 0 {
		size = min(size, limit)
	}
	return min(size+uint64(layout.NullGuard), memory.MaxSize)
}

func (n *Node) longestLine() int {
	if len(n.spec.Placement) == 1 {
		return 0 // there is nothing to interleave with
	}
	if limit := n.spec.Limits.Output; limit > 0 {
		return int(min(limit, LongestLine))
	}
	return LongestLine
}

func (r *rank) run(t *sched.Task) {
	defer t.Unlock()
	e := r.guest.Run(t, r.mpi)
	unfinalized := e.Verdict == job.OK && r.mpi.Unfinalized()
	if unfinalized {
		e.Verdict = job.Exit
	}
	r.report = job.RankReport{
		Rank: r.id, Outcome: e.Verdict, Code: e.Code, Position: e.Position, Others: e.Others,
		Steps: r.guest.Steps(), Time: r.guest.End().At, PeakMemory: r.guest.PeakMemory(), Calls: r.mpi.Calls(),
	}
	if world := r.node.world; world != nil {
		r.report.Computed = world.Computed(r.id)
	}
	r.guest.Close(&e)
	r.ended.Store(true)
	r.node.live.Add(-1)
	if e.Verdict != job.OK && e.Verdict != job.Stopped {
		r.node.fail(r.failure(e), e.Fault, r.urgency(e))
	}
}

func (r *rank) urgency(e engine.Ending) urgency {
	switch e.Verdict {
	case job.Exit:
		if r.mpi.Finalized() {
			return atTheEnd
		}
		return soon
	case job.Abort, job.MPIError, job.Trap:
		return soon
	}
	return now
}
