package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"slices"
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/mesh"
	"wrun/host/internal/node"
)

const (
	// The watchdog counts ticks, not time, so that suspending the launcher loses no node.
	tick = 250 * time.Millisecond
	// maxSilence allows for a heartbeat's period and then TCP's back-off over a 3 s outage.
	maxSilence = 8 * time.Second
	// maxStart allows for a password prompt or a busy Slurm controller.
	maxStart = 2 * time.Minute

	// probePause spaces out waves that find records in flight.
	probePause = 5 * time.Millisecond
	// exitGrace is how long a process may take to end once it has nothing more to say.
	exitGrace = 2 * time.Second
	maxInput  = 64 << 10
)

// Config says how to start a job's nodes, and where their input and output go.
type Config struct {
	Commands []Command // by node
	Binding  mesh.Binding
	Version  string
	CacheDir string
	Cores    int // a node; zero shares each machine's among its nodes
	Stdin    io.Reader
	Output   func(rank job.Rank, fd int, text []byte) // called concurrently
}

// supervisor is the state of Run. One goroutine owns it.
type supervisor struct {
	spec      *job.Spec
	cfg       Config
	processes []*process
	events    chan event
	inputs    chan event

	addresses [][]netip.AddrPort
	unready   int
	waves     *waves
	reprobe   <-chan time.Time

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
		addresses: make([][]netip.AddrPort, nodes), unready: nodes,
		waves: newWaves(nodes),
	}
	if s.err = s.start(); s.err == nil {
		s.supervise(ctx)
	}
	s.reap()
	if s.err != nil {
		return nil, nil, s.err
	}
	return s.outcome()
}

func (s *supervisor) start() error {
	identities, err := mesh.NewIdentities(len(s.cfg.Commands))
	if err != nil {
		return err
	}
	dir, _ := os.Getwd() // only a grant with a relative path needs it, and the node says so
	here := 0
	for _, command := range s.cfg.Commands {
		if command.local() {
			here++
		}
	}
	for id, command := range s.cfg.Commands {
		p := &process{id: job.NodeID(id), command: command}
		if err := p.start(&s.cfg, s.events); err != nil {
			return err
		}
		s.processes = append(s.processes, p)
		a := assignment{
			Spec: s.spec, Identity: identities[id], Binding: s.cfg.Binding,
			Dir: dir, CacheDir: s.cfg.CacheDir, Cores: s.cfg.Cores, Sharers: here,
		}
		if !command.local() {
			a.Sharers, a.OwnCache = 1, a.CacheDir != ""
		}
		p.orders <- a
	}
	return nil
}

// supervise returns when every node has said farewell or is lost.
func (s *supervisor) supervise(ctx context.Context) {
	watchdog := time.NewTicker(tick)
	defer watchdog.Stop()
	cancelled := ctx.Done()
	for s.err == nil && slices.ContainsFunc(s.processes, (*process).running) {
		select {
		case e := <-s.events:
			s.handle(e.from, e.message)
		case e := <-s.inputs:
			e.from.orders <- e.message
		case <-s.reprobe:
			s.probe()
		case <-watchdog.C:
			s.watch()
		case <-cancelled:
			cancelled = nil
			s.stop(nil)
		}
	}
}

func (p *process) running() bool { return p.farewell == nil && !p.lost && !p.exited }

func (s *supervisor) broadcast(order any) {
	for _, p := range s.processes {
		if p.running() {
			p.orders <- order
		}
	}
}

func (s *supervisor) handle(p *process, message any) {
	switch m := message.(type) {
	case ready:
		s.addresses[p.id] = m.Addresses
		if s.unready--; s.unready == 0 && !s.stopping {
			s.broadcast(directory{s.addresses})
		}
	case refusal:
		if s.stopping {
			return
		}
		if s.err = errors.New(m.Reason); !p.command.local() {
			s.err = fmt.Errorf("on %s: %w", p.command.Host, s.err)
		}
	case wantInput:
		go func() { s.inputs <- event{p, readInput(s.cfg.Stdin, m.Size)} }()
	case status:
		s.follow(s.waves.hear(p.id, m))
	case job.Failure:
		s.stop(&m)
	case linkLost:
		s.blame(p, m)
	case farewell:
		p.farewell = &m
		s.stop(nil)
	case exit:
		s.lose(p, m.cause.Error())
		p.exited = true
	}
}

func (s *supervisor) follow(next advice) {
	if s.stopping {
		return
	}
	switch next {
	case probeNow:
		s.probe()
	case probeSoon:
		s.reprobe = time.After(probePause)
	case allEnded, deadlocked:
		s.deadlock = next == deadlocked
		s.stop(nil)
	}
}

func (s *supervisor) probe() {
	if order, ok := s.waves.begin(); ok {
		s.broadcast(order)
	}
}

// stop ends the job, unless something else has.
func (s *supervisor) stop(cause *job.Failure) {
	if s.stopping {
		return
	}
	s.stopping, s.failure = true, cause
	for _, p := range s.processes {
		if !p.greeted.Load() {
			p.farewell = &farewell{} // no rank has run, and ssh may be stuck
			p.kill()
		}
	}
	s.broadcast(stop{Deadlock: s.deadlock})
}

func (s *supervisor) watch() {
	for _, p := range s.processes {
		limit := maxStart
		if p.greeted.Load() {
			limit = maxSilence
		}
		if p.listening.Load() && time.Duration(p.silence.Add(1))*tick > limit {
			s.lose(p, fmt.Sprintf("no sign of life for %v", limit))
		}
	}
}

// blame gives up on one end of a broken connection. Once the job is stopping, the network no longer matters.
func (s *supervisor) blame(witness *process, lost linkLost) {
	switch {
	case s.stopping:
	case lost.Alone:
		s.lose(witness, "it is cut off from all other nodes")
	default:
		s.lose(s.processes[lost.Peer], fmt.Sprintf("%s (seen from %s)", lost.Reason, s.spec.Hosts[witness.id]))
	}
}

// lose gives up on a node.
func (s *supervisor) lose(p *process, reason string) {
	if !p.running() {
		return
	}
	p.lost = true
	p.kill()
	if !p.greeted.Load() {
		s.err = fmt.Errorf("cannot start a node on %s: %s", p.command.Host, reason)
		return
	}
	lost := &job.Failure{
		Verdict: job.NodeLost,
		Message: fmt.Sprintf("node lost: %s, with %s: %s", s.spec.Hosts[p.id], node.NameRanks(s.ranksOn(p.id)), reason),
	}
	s.stop(lost)
	if s.failure == nil {
		s.failure = lost // without its report the job's end is not known to be good
	}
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
		s.failure = &job.Failure{Verdict: job.Deadlock, Message: node.DeadlockMessage(waits)}
	}
	return reports, s.failure, nil
}

func readInput(stdin io.Reader, size int) input {
	if stdin == nil {
		return input{}
	}
	data := make([]byte, min(size, maxInput))
	n, err := io.ReadAtLeast(stdin, data, 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return input{Error: err.Error()}
	}
	return input{Data: data[:n]}
}
