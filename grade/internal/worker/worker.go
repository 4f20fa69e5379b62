// Package worker does each build and each run of a submission in a process of its own, which confines itself.
// A worker is sent only what that one task needs: never an expected output, and never another case.
package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"wrun/internal/control"
	"wrun/internal/plain"
)

// Subcommand is the argument with which a worker's executable is started. It must then call Serve.
const Subcommand = "grade-worker"

// request holds one task.
type request struct {
	Build *Build
	Run   *Run
	Try   *Try

	onPrinted func(Printed) // stays with the launcher
}

// Reply is a worker's answer.
type Reply struct {
	// Refused says why the compiler, or wrun, would not take the program.
	Refused  string
	Warnings string // of a compiler that has taken it
	Ran      *Ran
	Tried    *Tried
	// Spent is the processor time of the worker and of the processes that it started.
	Spent time.Duration
}

func init() { control.Register(request{}, Reply{}, Printed{}) }

// Serve does one task. The process is confined by then, and must exit.
func Serve(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	r, err := control.Only[request](stdin)
	if err != nil {
		return fmt.Errorf("%s is only for wrun grade to start: %w", Subcommand, err)
	}
	var reply Reply
	sender := control.NewSender(stdout)
	switch {
	case r.Build != nil:
		reply, err = r.Build.serve(ctx)
	case r.Try != nil:
		reply, err = r.Try.serve(ctx, sender)
	default:
		reply, err = r.Run.serve(ctx)
	}
	if err != nil {
		return err
	}
	sender.Send(reply)
	return nil
}

// Launcher starts workers.
type Launcher struct {
	Executable string
	// User, if set, is whom compilers run as.
	User *syscall.Credential
	// GivesWay lowers the priority of workers that take long.
	GivesWay bool
}

// TempDir makes a folder for a worker, which does not share this process's working directory.
func TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "wrun-grade-")
	if err != nil {
		return "", fmt.Errorf("make a temporary folder: %w", err)
	}
	return filepath.Abs(dir)
}

// do runs a worker to its end. Reply.Spent is valid even with an error.
func (l Launcher) do(ctx context.Context, r request, patience time.Duration, env ...string) (Reply, error) {
	var in bytes.Buffer
	control.NewSender(&in).Send(r)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("there was no answer in %v: the machine may be too busy", patience))
	defer cancel()
	var said clipped
	cmd := exec.CommandContext(ctx, l.Executable, Subcommand)
	cmd.Stdin = &in
	cmd.Stderr = &said
	cmd.Dir = "/"
	cmd.Env = env
	// In a group of its own it does not see Ctrl-C, which it might report as the submission's doing.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if r.Build != nil {
		cmd.SysProcAttr.Credential = l.User
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	reply, err := l.converse(cmd, r.onPrinted)
	if state := cmd.ProcessState; state != nil {
		reply.Spent = state.UserTime() + state.SystemTime()
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err != nil && len(said.text) > 0:
		const lines = 6
		err = errors.New(plain.Excerpt(string(bytes.TrimPrefix(said.text, []byte("wrun: "))), lines))
	}
	return reply, err
}

// converse runs a worker, passes on what its job prints, and returns its reply.
func (l Launcher) converse(cmd *exec.Cmd, onPrinted func(Printed)) (reply Reply, err error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return reply, err
	}
	if err := cmd.Start(); err != nil {
		return reply, err
	}
	if l.GivesWay {
		ended := make(chan struct{})
		defer close(ended)
		go giveWay(cmd.Process.Pid, ended)
	}
	isAnswered := false
	readErr := control.Receive(out, func(message any) {
		switch message := message.(type) {
		case Reply:
			reply = message
			isAnswered = true
		case Printed:
			if onPrinted != nil {
				onPrinted(message)
			}
		}
	})
	if isAnswered {
		readErr = nil
	}
	return reply, cmp.Or(cmd.Wait(), readErr)
}

// clipped keeps the start of what is written to it.
type clipped struct{ text []byte }

func (c *clipped) Write(p []byte) (int, error) {
	const most = 32 << 10
	c.text = append(c.text, p[:min(len(p), most-len(c.text))]...)
	return len(p), nil
}

// giveWay lowers a worker's priority as it ages, and that of its compilers, so that short tasks get ahead of long ones.
// A confined worker may not do that itself.
func giveWay(group int, ended <-chan struct{}) {
	const step = 500 * time.Millisecond
	for _, niceness := range []int{5, 10, 15, 19} {
		select {
		case <-ended:
			return
		case <-time.After(step):
			_ = syscall.Setpriority(syscall.PRIO_PGRP, group, niceness) // without it, others are only slower
		}
	}
}
