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
	"time"

	"wrun/host/internal/cluster/headroom"
	"wrun/host/internal/guest/engine"
	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
	"wrun/host/internal/tools/profile"
	"wrun/internal/folders"
)

// Config connects a node to whoever runs the job. Its functions are called from any goroutine.
type Config struct {
	CacheDir string
	Cores    int       // 0 means GOMAXPROCS
	Sharers  int       // nodes on this machine; 0 means 1
	Link     job.Link  // nil on one node
	Stdin    io.Reader // for rank 0; nil is empty
	Series   *Series   // nil unless the job runs several times
	// Output takes what a rank printed, and must not keep the text.
	Output func(job.Printed)
	Notify func(job.Notice)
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
	mpi       *binding.Node
	modules   []*engine.Module // by program; nil if no rank here runs it
	files     *wasi.Files
	notifier  wasi.Notifier
	seeded    *wasi.Seeded    // nil in an ordinary run
	world     *simulate.World // likewise
	profile   *profile.Table  // nil unless the job is profiled
	env       []string        // what all ranks here share
	crowds    []int           // by node, real or simulated: how many of its ranks are here
	ranks     []*rank
	headroom  *headroom.Watch
	live      atomic.Int32

	stop    sync.Once
	stopped chan struct{}
	hurry   sync.Once
	hurried chan struct{}
	over    chan struct{} // closed when the scheduler has ended; nil until it runs
	// leftOver is what remains to be done once the scheduler has ended, if Run has returned before that.
	leftOver func()
	ending
}

// New compiles the modules and sets up the ranks, but runs none.
func New(spec *job.Spec, id job.NodeID, cfg Config) (*Node, error) {
	cfg.Cores = max(cmp.Or(cfg.Cores, runtime.GOMAXPROCS(0)), 1)
	n := &Node{
		spec: spec, id: id, cfg: cfg,
		modules: make([]*engine.Module, len(spec.Programs)), stopped: make(chan struct{}), hurried: make(chan struct{}),
	}
	n.crowds = make([]int, len(spec.Hosts))
	for r, at := range spec.Placement {
		if r := job.Rank(r); spec.ProcessOf(r) == id {
			n.ranks = append(n.ranks, &rank{node: n, id: r, local: n.crowds[at], report: job.RankReport{Rank: r}})
			n.crowds[at]++
		}
	}
	err := checkRoom(len(n.ranks))
	if err != nil {
		return nil, err
	}
	trusted := folders.Trusted()
	if cfg.CacheDir != "" {
		trusted = append(trusted, cfg.CacheDir)
	}
	n.notifier.Send = cfg.Notify
	n.notifier.Withheld = spec.Withheld
	if n.files, err = wasi.OpenFiles(spec.Grants, trusted); err != nil {
		return nil, err
	}
	cfg.Series.join()
	if spec.Profile {
		n.profile = profile.NewTable()
	}
	n.live.Store(int32(len(n.ranks)))
	n.env = n.sharedEnv()
	if spec.Seed != nil {
		n.seed(*spec.Seed)
	} else {
		n.scheduler = sched.New(n.cfg.Cores, n.idle)
	}
	n.mpi = binding.NewNode(spec, id, n.scheduler, cfg.Link, n.world)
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
		m, err := n.cfg.Series.module(program, func() (*engine.Module, error) {
			return compile(p.Module, engine.Options{CacheDir: n.cfg.CacheDir, Check: n.spec.Check, Profile: n.spec.Profile})
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		n.modules[program] = m
	}
	return n.modules[program], nil
}

// Receive is the node's job.Receiver.
func (n *Node) Receive(from job.NodeID, record []byte) error { return n.mpi.Receive(from, record) }

// Run runs the ranks, and returns once Stop has been called and all of them have ended, or see Hurry.
func (n *Node) Run() job.Report {
	stopWatching := n.watchMemory()
	n.confine()
	n.over = make(chan struct{})
	go func() {
		defer close(n.over)
		n.scheduler.Run()
	}()
	if !n.awaitRanks() {
		n.leftOver = stopWatching
		return n.partialReport()
	}
	stopWatching()
	report := n.conclude()
	report.Findings = n.findings()
	report.Trace = n.mpi.Trace()
	report.Profile = n.profile.Profile()
	report.Path = n.criticalPath()
	for _, r := range n.ranks {
		report.Ranks = append(report.Ranks, r.report)
	}
	return report
}

// findings returns what the checkers of the node's ranks have found, and then what that of races has.
func (n *Node) findings() (all []job.Finding) {
	for _, r := range n.ranks {
		if checker := r.guest.Checker(); checker != nil {
			all = append(all, checker.Findings()...)
		}
	}
	all = append(job.MergeFindings(all), n.mpi.Findings()...)
	for i, m := range n.modules {
		if name := n.spec.Programs[i].Name; m != nil && n.spec.Check && m.WantsRebuild() {
			all = append(all, job.Finding{Kind: job.LimitKind, Key: "rebuild " + name, Message: "note: " + name + " was not built for --check: " +
				"give wrun its source, or build it with -fsanitize=address, to check variables and the types of buffers too"})
		}
	}
	return all
}

// patience is how long a node that is hurried waits for the next of its ranks to end.
const patience = 700 * time.Millisecond

// awaitRanks reports false if it has given up.
func (n *Node) awaitRanks() bool {
	select {
	case <-n.over:
		return true
	case <-n.hurried:
	}
	for live := int32(-1); live != n.live.Load(); {
		live = n.live.Load()
		select {
		case <-n.over:
			return true
		case <-time.After(patience):
		}
	}
	return false
}

// partialReport reads nothing that a rank which is still running may write.
func (n *Node) partialReport() job.Report {
	report := n.conclude()
	for _, r := range n.ranks {
		if r.ended.Load() {
			report.Ranks = append(report.Ranks, r.report)
		} else {
			report.Ranks = append(report.Ranks, job.RankReport{Rank: r.id, Outcome: job.Stopped})
		}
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

// Hurry is Stop for a user who will not wait. A rank may be in one long copy or system call, which nothing can interrupt.
// Run then returns without it.
func (n *Node) Hurry() {
	n.Stop()
	n.hurry.Do(func() { close(n.hurried) })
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
			if r.ended.Load() {
				waits = append(waits, job.Wait{Rank: r.id, Ended: true})
			} else {
				waits = append(waits, r.guest.Waits()...)
			}
		}
	})
	return append(waits, n.mpi.RemoteWaits()...)
}

// Close frees everything. Run must have returned or never been called, and no record may arrive any more.
func (n *Node) Close() {
	if n.leftOver == nil {
		n.release()
		return
	}
	go func() {
		<-n.over
		n.leftOver()
		n.release()
	}()
}

func (n *Node) release() {
	n.mpi.Close()
	n.releaseModules()
	for _, r := range n.ranks {
		if r.memory != nil {
			r.memory.Release()
		}
	}
	n.files.Close()
}
