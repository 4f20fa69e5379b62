// Package node runs one node's share of a job: in the caller's process if there is one node, and in each node
// process if there are several.
package node

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"wrun/host/internal/engine"
	"wrun/host/internal/headroom"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi"
	"wrun/host/internal/sandbox"
	"wrun/host/internal/sched"
)

// Config connects a node to whoever runs the job. Its functions are called from any goroutine.
type Config struct {
	CacheDir string
	Cores    int       // 0 means GOMAXPROCS
	Sharers  int       // nodes on this machine; 0 means 1
	Link     job.Link  // nil on one node
	Stdin    io.Reader // for rank 0; nil is empty
	Series   *Series   // nil unless the job runs several times
	// Output takes what a rank printed, and must not keep it. That is whole lines, but for a prompt, a line
	// longer than LongestLine, a rank's last words, and all that a job of one rank prints.
	Output func(rank job.Rank, fd int, text []byte)
	// Idle is called whenever no rank can go on without a record from another node.
	Idle func()
	// Failed is called at most once, and the node then stops itself.
	Failed func(*job.Failure)
}

// LongestLine is the length above which a line is passed on in pieces.
const LongestLine = 16 << 20

// Node holds the ranks that are placed on one node.
type Node struct {
	spec      *job.Spec
	id        job.NodeID
	cfg       Config
	scheduler *sched.Scheduler
	mpi       *mpi.Node
	modules   []*engine.Module // by program; nil if no rank here runs it
	files     *sandbox.Files
	seeded    *sandbox.Seeded // nil in an ordinary run
	env       []string        // what all ranks here share
	ranks     []*rank
	headroom  *headroom.Watch
	live      atomic.Int32

	stop    sync.Once
	stopped chan struct{}
	ending
}

// New compiles the modules and sets up the ranks, but runs none.
func New(spec *job.Spec, id job.NodeID, cfg Config) (*Node, error) {
	cfg.Cores = max(cmp.Or(cfg.Cores, runtime.GOMAXPROCS(0)), 1)
	n := &Node{
		spec: spec, id: id, cfg: cfg,
		modules: make([]*engine.Module, len(spec.Programs)), stopped: make(chan struct{}),
	}
	for r, at := range spec.Placement {
		if at == id {
			n.ranks = append(n.ranks, &rank{node: n, local: len(n.ranks), report: job.RankReport{Rank: job.Rank(r)}})
		}
	}
	err := checkRoom(len(n.ranks))
	if err != nil {
		return nil, err
	}
	if n.files, err = sandbox.OpenFiles(spec.Grants); err != nil {
		return nil, err
	}
	cfg.Series.lend(n.modules)
	n.live.Store(int32(len(n.ranks)))
	n.env = n.sharedEnv()
	if spec.Seed != nil {
		n.seed(*spec.Seed)
	} else {
		n.scheduler = sched.New(n.cfg.Cores, n.idle)
	}
	n.mpi = mpi.NewNode(spec, id, n.scheduler, cfg.Link)
	for _, r := range n.ranks {
		if err := r.prepare(); err != nil {
			n.Close()
			return nil, err
		}
	}
	return n, nil
}

func (n *Node) module(program int) (*engine.Module, error) {
	if n.modules[program] == nil {
		p := n.spec.Programs[program]
		m, err := compile(p.Module, n.cfg.CacheDir, n.spec.Check)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		n.modules[program] = m
	}
	return n.modules[program], nil
}

// Receive is the node's job.Receiver.
func (n *Node) Receive(from job.NodeID, record []byte) error { return n.mpi.Receive(from, record) }

// Run runs the ranks, and returns once Stop has been called and all of them have ended.
func (n *Node) Run() job.Report {
	stopWatching := n.watchMemory()
	n.confine()
	n.scheduler.Run()
	stopWatching()
	report := n.conclude()
	report.Denials, report.Findings, report.Trace = n.files.Denials(), n.mpi.Findings(), n.mpi.Trace()
	for _, r := range n.ranks {
		report.Ranks = append(report.Ranks, r.report)
	}
	return report
}

// Stop ends every rank, wherever it is. It may be called more than once, from any goroutine.
func (n *Node) Stop() {
	n.stop.Do(func() {
		n.scheduler.Stop()
		close(n.stopped)
	})
}

// State is what deciding on the end of a job needs to know of a node.
type State struct {
	Idle bool // only a record from another node can make anything happen
	Live int  // ranks that have not ended
}

// State returns the node's present state.
func (n *Node) State() State {
	// Once the scheduler is idle, no rank can end or fail, so the order of these matters.
	idle := n.scheduler.Idle()
	return State{Idle: idle && !n.failing(), Live: int(n.live.Load())}
}

// Waits says what each rank waits for, or that it has ended. The node must be idle.
func (n *Node) Waits() []job.Wait {
	var waits []job.Wait
	n.scheduler.WhileIdle(func() {
		for _, r := range n.ranks {
			w := job.Wait{Ended: true}
			if !r.ended {
				w, _ = r.mpi.Waiting()
			}
			w.Rank = r.report.Rank
			waits = append(waits, w)
		}
	})
	return append(waits, n.mpi.RemoteWaits()...)
}

// Close frees everything. Run must have returned or never been called, and no record may arrive any more.
func (n *Node) Close() {
	n.mpi.Close()
	n.releaseModules()
	for _, r := range n.ranks {
		if r.memory != nil {
			r.memory.Release()
		}
	}
	n.files.Close()
}
