package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
	"wrun/internal/control"
)

const (
	// idlePause spaces out the statuses of a node that is idle between one message and the next.
	idlePause = 50 * time.Millisecond
	// orphanDelay is how long a node that has lost another waits to be told to stop. It may be
	// the one that is cut off, from the launcher as well.
	orphanDelay = 3 * time.Second
)

// server is the state of a node process.
type server struct {
	out      *control.Sender
	version  string
	cacheDir string
	stop     context.CancelFunc

	expectPulses func()

	assigned  chan assignment
	directory chan directory
	probes    chan probe
	inputs    chan input
	deadlock  atomic.Pointer[[]job.Wait]

	running     atomic.Pointer[share]
	idle, ended chan struct{} // for the goroutine that sends statuses
}

// share is a node with its network, which a job of one node does without.
type share struct {
	node  *node.Node
	mesh  *mesh.Mesh
	clock *outputClock
}

// Serve is a node process: it runs the ranks that the launcher at the other end of stdin and stdout
// gives it. The process must exit when Serve returns, which is soon after stdin or ctx ends.
func Serve(ctx context.Context, stdin io.Reader, stdout io.Writer, version, cacheDir string) error {
	if _, err := fmt.Fprintln(stdout, greeting+version); err != nil {
		return err
	}
	stopped, stop := context.WithCancel(context.Background())
	defer stop()
	s := &server{
		out: control.NewSender(stdout), version: version, cacheDir: cacheDir, stop: stop,
		assigned: make(chan assignment, 1), directory: make(chan directory, 1),
		probes: make(chan probe, 1), inputs: make(chan input, 1),
		idle: make(chan struct{}, 1), ended: make(chan struct{}, 1),
	}
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	orders := &watched{from: stdin}
	s.expectPulses = sync.OnceFunc(func() { go orders.await(ctx, leave) })
	go func() { leave(control.Receive(orders, s.obey)) }()
	go s.sendStatuses(ctx)
	go func() {
		select {
		case a := <-s.assigned:
			s.work(stopped, a, leave)
		case <-ctx.Done():
		}
	}()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return fmt.Errorf("node: %w", err)
	}
	return nil
}

func (s *server) obey(order any) {
	switch m := order.(type) {
	case pulse:
		s.expectPulses()
	case assignment:
		s.assigned <- m
	case directory:
		s.directory <- m
	case probe:
		s.probes <- m
	case input:
		s.inputs <- m
	case stop:
		if m.Deadlock {
			waits := s.running.Load().node.Waits()
			s.deadlock.Store(&waits)
		}
		s.stop()
		switch sh := s.running.Load(); {
		case sh != nil && m.Hurry:
			sh.node.Hurry()
		case sh == nil && !m.Hurry:
			s.out.Send(farewell{}) // compiling cannot be interrupted, and there is nothing to report
		}
	}
}

// work takes the node from its assignment to its farewell.
func (s *server) work(stopped context.Context, a assignment, leave context.CancelCauseFunc) {
	sh, err := s.prepare(stopped, a)
	if err != nil {
		s.out.Send(refusal{err.Error()})
		return
	}
	s.running.Store(sh)
	context.AfterFunc(stopped, sh.node.Stop)
	if sh.mesh != nil {
		sh.mesh.Start(sh.clock.receiver(sh.node.Receive), func(lost *mesh.PeerError) {
			time.AfterFunc(orphanDelay, func() {
				if stopped.Err() == nil {
					leave(lost)
				}
			})
			s.out.Send(linkLost{Peer: lost.Peer, Reason: lost.Err.Error(), Alone: lost.Alone})
		})
	}
	last := farewell{Report: sh.node.Run()}
	if waits := s.deadlock.Load(); waits != nil {
		last.Waits = *waits
	}
	s.out.Send(last)
	if sh.mesh != nil {
		// The launcher ends the process once every node has reported; until then, others may still send.
		sh.mesh.Close(context.Background())
	}
}

// prepare loads the modules and connects to the other nodes.
func (s *server) prepare(stopped context.Context, a assignment) (*share, error) {
	if err := enter(a.Dir, a.Spec.Grants); err != nil {
		return nil, err
	}
	cores, nodes := runtime.GOMAXPROCS(0), len(a.Spec.Hosts)
	sh := &share{clock: newOutputClock(a.Self, nodes, s.out)}
	cfg := node.Config{
		CacheDir: a.CacheDir, Cores: cmp.Or(a.Cores, max(cores/a.Sharers, 1)), Sharers: a.Sharers,
		Stdin: remoteInput{s}, Idle: s.noteIdle,
		Output: func(p job.Printed) { sh.clock.print(printed{Output: &p}) },
		Notify: func(n job.Notice) { sh.clock.print(printed{Notice: &n}) },
		Failed: func(f *job.Failure) { s.out.Send(*f) },
	}
	if a.OwnCache {
		cfg.CacheDir = s.cacheDir
	}
	var here ready
	var err error
	if nodes > 1 {
		sh.mesh, err = mesh.Listen(mesh.Config{
			Self: a.Self, Nodes: nodes, Version: s.version, Binding: a.Binding,
			CoreFree: func() bool { return a.Sharers <= cores && s.state().Idle },
		})
		if err != nil {
			return nil, err
		}
		sh.clock.Link = sh.mesh
		cfg.Link, here.Contact = sh.clock, sh.mesh.Contact()
	}
	if sh.node, err = node.New(a.Spec, a.Self, cfg); err != nil {
		return nil, err
	}
	// With a processor left over, Go would wake a thread at every step that a packet takes through QUIC,
	// which doubles the latency. Busy ranks make way for the network instead, when they yield.
	runtime.GOMAXPROCS(cfg.Cores)
	s.out.Send(here)
	all := <-s.directory
	if sh.mesh != nil {
		err = sh.mesh.Connect(stopped, all.Contacts)
	}
	if unreached, ok := errors.AsType[*mesh.PeerError](err); ok {
		err = fmt.Errorf("cannot reach %s: %w", a.Spec.Hosts[unreached.Peer], unreached.Err)
	}
	return sh, err
}

// enter changes to the launcher's working directory. A host need not have it, unless a grant is relative to it.
func enter(dir string, grants []job.Grant) error {
	err := os.Chdir(dir)
	for _, g := range grants {
		if err != nil && !filepath.IsAbs(g.Host) {
			return fmt.Errorf("the folder %s is relative to the working directory, which every host must then have: %w", g.Host, err)
		}
	}
	return nil
}

func (s *server) state() node.State {
	if sh := s.running.Load(); sh != nil {
		return sh.node.State()
	}
	return node.State{}
}

func (s *server) noteIdle() {
	signal := s.idle
	if s.state().Live == 0 {
		signal = s.ended
	}
	select {
	case signal <- struct{}{}:
	default:
	}
}

// sendStatuses is the one source of statuses, so they arrive in the order in which they were taken.
func (s *server) sendStatuses(ctx context.Context) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	idle := s.idle
	var pause <-chan time.Time
	for {
		var st status
		select {
		case <-idle:
			pause = time.After(idlePause)
			idle = nil
			continue
		case <-pause:
			idle = s.idle
		case p := <-s.probes:
			st.Wave = p.Wave
		case <-s.ended:
		case <-beat.C:
		case <-ctx.Done():
			return
		}
		// Counts first: a record that is counted as received has by then woken whom it will.
		if sh := s.running.Load(); sh != nil && sh.mesh != nil {
			st.Counts = sh.mesh.Counts()
		}
		state := s.state()
		st.Idle = state.Idle
		st.Live = state.Live
		s.out.Send(st)
	}
}

// remoteInput reads the launcher's stdin, only as much as rank 0 asks for.
type remoteInput struct{ *server }

func (r remoteInput) Read(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	r.out.Send(wantInput{len(b)})
	switch in := <-r.inputs; {
	case in.Error != "":
		return 0, errors.New(in.Error)
	case len(in.Data) == 0:
		return 0, io.EOF
	default:
		return copy(b, in.Data), nil
	}
}
