package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long anything may take on the slowest machine. Only a test that fails waits so long.
const patience = 3 * time.Minute

// transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *transcript) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// launched is a command that runs on a network's hub.
type launched struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.WriteCloser
	output transcript
	ended  chan struct{}
}

func (n *network) launch(argv ...string) *launched {
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	argv = inNamespace(n.hub, argv...)
	l := &launched{t: n.t, cmd: exec.CommandContext(ctx, argv[0], argv[1:]...), ended: make(chan struct{})}
	l.cmd.Stdout, l.cmd.Stderr, l.cmd.WaitDelay = &l.output, &l.output, time.Second
	l.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	l.input, err = l.cmd.StdinPipe()
	if err == nil {
		err = l.cmd.Start()
	}
	if err != nil {
		n.t.Fatal(err)
	}
	go func() {
		defer cancel()
		defer close(l.ended)
		_ = l.cmd.Wait() // expect looks at the status
	}()
	return l
}

// running waits until traffic.c is under way on every rank, and keeps it going until finish or its end.
func (l *launched) running() *launched {
	l.t.Helper()
	go func() {
		for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
			_, err = io.WriteString(l.input, "+")
		}
	}()
	for !strings.Contains(l.output.String(), "running\n") {
		select {
		case <-l.ended:
			l.t.Fatalf("the job ended too soon:\n%s", &l.output)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return l
}

// finish lets traffic.c end, and expects it to have found nothing wrong.
func (l *launched) finish(phrases ...string) {
	l.t.Helper()
	l.input.Close()
	l.expect(0, append(phrases, "all correct")...)
}

// expect waits for the command's end, and checks its status and what it printed.
func (l *launched) expect(status int, phrases ...string) {
	l.t.Helper()
	<-l.ended
	if got := l.cmd.ProcessState.ExitCode(); got != status {
		l.t.Errorf("exit status %d, want %d:\n%s", got, status, &l.output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(l.output.String(), phrase) {
			l.t.Errorf("no %q in:\n%s", phrase, &l.output)
		}
	}
}

// expectLost waits for a job whose node has been struck. Without wrun's watch, that would last past patience.
func (l *launched) expectLost(name, ranks string) {
	l.t.Helper()
	l.expect(1, fmt.Sprintf("wrun: node lost: %s, with ranks %s: ", name, ranks))
}
