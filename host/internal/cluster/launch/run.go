package launch

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
)

// Config says how to start a job's nodes, and where their input and output go.
type Config struct {
	Commands []Command // by node
	Binding  mesh.Binding
	Version  string
	CacheDir string
	Cores    int // a node; zero shares each machine's among its nodes
	Stdin    io.Reader
	// These two are called concurrently, but in the order that the ranks' communication gives.
	Output func(job.Printed)
	Notify func(job.Notice)
}

// supervisor is the state of Run. One goroutine owns it.
type supervisor struct {
	spec      *job.Spec
	cfg       Config
	processes []*process
	events    chan event
	inputs    chan event

	// The first node on this machine compiles the modules, and the others then find them in the cache.
	compiler *process
	held     []event // their assignments

	order    *outputOrder
	contacts []mesh.Contact
	unready  int
	waves    *waves
	reprobe  <-chan time.Time

	stopping bool
	deadlock bool
	failure  *job.Failure
	err      error
}

// Run runs the job until it ends or ctx does, and returns when its processes have gone. There is a report
// for every node, and a failure if one ended the job. An error means that the job could not be started.
func Run(ctx context.Context, spec *job.Spec, cfg Config) ([]job.Report, *job.Failure, error) {
	nodes := len(cfg.Commands)
	s := &supervisor{
		spec: spec, cfg: cfg, events: make(chan event), inputs: make(chan event, 1),
		order: newOutputOrder(nodes), contacts: make([]mesh.Contact, nodes), unready: nodes,
		waves: newWaves(nodes),
	}
	s.err = s.start()
	if s.err == nil {
		s.supervise(ctx)
	}
	s.reap()
	if s.err != nil {
		return nil, nil, s.err
	}
	return s.outcome()
}

func (s *supervisor) start() error {
	dir, _ := os.Getwd() // only a grant with a relative path needs it, and the node says so
	here := 0
	for _, command := range s.cfg.Commands {
		if command.local() {
			here++
		}
	}
	for id, command := range s.cfg.Commands {
		p := &process{id: job.NodeID(id), command: command, order: s.order}
		if err := p.start(&s.cfg, s.events); err != nil {
			return err
		}
		s.processes = append(s.processes, p)
		a := assignment{
			Spec: s.spec, Self: p.id, Binding: s.cfg.Binding,
			Dir: dir, CacheDir: s.cfg.CacheDir, Cores: s.cfg.Cores, Sharers: here,
		}
		if !command.local() {
			a.Sharers = 1
			a.OwnCache = a.CacheDir != ""
		}
		if command.local() && a.CacheDir != "" && s.compiler != nil {
			s.held = append(s.held, event{p, a})
			continue
		}
		if command.local() {
			s.compiler = p
		}
		p.orders <- a
	}
	return nil
}

func (s *supervisor) ranksOn(id job.NodeID) (ranks []job.Rank) {
	for rank, at := range s.spec.Placement {
		if at == id {
			ranks = append(ranks, job.Rank(rank))
		}
	}
	return ranks
}

// reap lets the processes end, and kills those that do not.
func (s *supervisor) reap() {
	for _, p := range s.processes {
		close(p.orders)
		if !p.greeted.Load() {
			p.kill()
		}
		defer time.AfterFunc(exitGrace, p.kill).Stop()
	}
	for slices.ContainsFunc(s.processes, func(p *process) bool { return !p.exited }) {
		e := <-s.events
		_, e.from.exited = e.message.(exit)
	}
}

func (s *supervisor) outcome() ([]job.Report, *job.Failure, error) {
	reports := make([]job.Report, len(s.processes))
	var waits []job.Wait
	for id, p := range s.processes {
		if !p.lost {
			reports[id] = p.farewell.Report
			waits = append(waits, p.farewell.Waits...)
			continue
		}
		for _, rank := range s.ranksOn(p.id) {
			reports[id].Ranks = append(reports[id].Ranks, job.RankReport{Rank: rank, Outcome: job.NodeLost})
		}
	}
	if s.deadlock && s.failure == nil {
		s.failure = &job.Failure{Verdict: job.Deadlock, Waits: waits}
	}
	return reports, s.failure, nil
}
