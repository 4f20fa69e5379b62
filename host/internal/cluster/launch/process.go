package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"wrun/host/internal/job"
	"wrun/internal/control"
)

const (
	// killDelay is the time between SIGTERM, which lets srun cancel its step, and SIGKILL.
	killDelay = 300 * time.Millisecond
	// maxComplaint is how much of a process's stderr is kept to explain its end.
	maxComplaint = 8 << 10
	// maxChatter is how much a login script may print before the node's greeting.
	maxChatter = 1 << 20
	// sshFailed is ssh's status for its own errors; any other comes from the remote command.
	sshFailed = 255
)

// process is the launcher's end of one node process.
type process struct {
	id      job.NodeID
	command Command
	orders  chan any // closing it closes the process's stdin
	kill    context.CancelFunc
	order   *outputOrder

	stdout    watched
	complaint head
	greeted   atomic.Bool

	// The supervisor's goroutine owns the rest.
	farewell *farewell
	lost     bool
	exited   bool
}

// event is a node's message, or its exit.
type event struct {
	from    *process
	message any
}

// exit is a process's last event.
type exit struct{ cause error }

// start runs the process. Its output goes straight to cfg.Output, and all else to events.
func (p *process) start(cfg *Config, events chan<- event) error {
	argv, err := p.command.argv()
	if err != nil {
		return err
	}
	// Ctrl-C must reach the launcher alone, which then collects what the ranks have printed. A command
	// that may ask for a password has to stay in the terminal's process group, so it ignores the signal.
	detach := p.command.local() || p.command.through("srun")
	if !detach {
		argv = append([]string{"/bin/sh", "-c", `trap '' INT; exec "$@"`, "sh"}, argv...)
	}
	var ctx context.Context
	ctx, p.kill = context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: detach}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = killDelay
	cmd.Stderr = &p.complaint
	if p.command.through("srun") {
		cmd.Env = srunEnvironment(os.Environ())
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start a node on %s: %w", p.command.Host, err)
	}
	// A launcher's children may keep the pipe open after it has been killed.
	context.AfterFunc(ctx, func() { stdout.Close() })
	p.stdout.from = stdout
	// At most two orders of each kind are ever outstanding, so a frozen node cannot fill this.
	p.orders = make(chan any, 16)
	go func() {
		defer stdin.Close()
		sendOrders(stdin, p.orders, p.command.needsPulses())
	}()
	go func() {
		defer p.kill()
		err := p.listen(cfg, events)
		p.order.end(p.id)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			defer time.AfterFunc(exitGrace, p.kill).Stop()
			err = p.explainExit(cmd.Wait())
		} else {
			p.kill()
			_ = cmd.Wait() // err says more than the signal
		}
		events <- event{p, exit{err}}
	}()
	return nil
}

// listen passes the node's messages on, and returns why there are no more.
func (p *process) listen(cfg *Config, events chan<- event) error {
	in := bufio.NewReaderSize(&p.stdout, 64<<10)
	version, err := readGreeting(in)
	if err != nil {
		return err
	}
	if version != cfg.Version {
		return fmt.Errorf("it has wrun %s, and this is wrun %s; every host needs the same version", version, cfg.Version)
	}
	p.greeted.Store(true)
	return control.Receive(in, func(message any) {
		m, ok := message.(printed)
		if !ok {
			events <- event{p, message}
			return
		}
		p.order.inTurn(p.id, m.After, func() {
			if m.Notice != nil {
				cfg.Notify(*m.Notice)
			} else if m.Output != nil && (m.Output.FD == 1 || m.Output.FD == 2) {
				cfg.Output(*m.Output)
			}
		})
	})
}

// readGreeting returns the node's version, passing over whatever a login script printed first.
func readGreeting(in *bufio.Reader) (string, error) {
	for seen := 0; seen < maxChatter; {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
		if _, version, ok := strings.Cut(string(line), greeting); ok {
			return strings.TrimSpace(version), nil
		}
		seen += len(line)
	}
	return "", errors.New("the program that answers there is not wrun")
}

func (p *process) explainExit(err error) error {
	text := "its process ended"
	if err != nil {
		text += " (" + err.Error() + ")"
	}
	if said := strings.TrimSpace(string(p.complaint)); said != "" {
		text += "\n  " + strings.NewReplacer("\r", "", "\n", "\n  ").Replace(said)
	}
	status, _ := errors.AsType[*exec.ExitError](err)
	unreached := p.command.through("ssh") && status != nil && status.ExitCode() == sshFailed
	if !p.greeted.Load() && !p.command.local() && !unreached {
		text += "\nif wrun is not installed there, copy this one binary to it, and put it on the PATH or name it with --wrun-path"
	}
	return errors.New(text)
}

// head keeps the first bytes that are written to it.
type head []byte

func (h *head) Write(b []byte) (int, error) {
	*h = append(*h, b[:min(len(b), maxComplaint-len(*h))]...)
	return len(b), nil
}
