package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
)

const (
	// probePause spaces out waves that find records in flight.
	probePause = 5 * time.Millisecond
	// exitGrace is how long a process may take to end once it has nothing more to say.
	exitGrace = 2 * time.Second
	maxInput  = 64 << 10
)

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
			s.broadcast(stop{Hurry: true})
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
		s.admit(p, m)
	case refusal:
		if s.stopping {
			return
		}
		s.err = errors.New(m.Reason)
		if !p.command.local() {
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

func (s *supervisor) admit(p *process, r ready) {
	if s.stopping {
		return
	}
	if p == s.compiler {
		for _, e := range s.held {
			e.from.orders <- e.message
		}
	}
	s.contacts[p.id] = r.Contact
	s.unready--
	if s.unready == 0 {
		s.broadcast(directory{s.contacts})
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
	s.stopping = true
	s.failure = cause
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
		if p.stdout.silentFor(tick) > limit {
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
