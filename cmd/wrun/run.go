package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"wrun/host"
	"wrun/toolchain"
)

// maxModule is far above any real module, and keeps a mistyped /dev/zero from filling the memory.
const maxModule = 1 << 30

// run builds the programs, runs the job and returns its exit status.
func run(ctx context.Context, o *options) (int, error) {
	job := o.baseJob()
	job.Trace = o.trace != "" || o.report != ""
	job.Profile = o.profile != "" || o.report != ""
	isLauncher, err := useAllocation(ctx, o, &job)
	if err != nil || !isLauncher {
		return 0, err
	}
	slots, err := job.Cluster.Slots()
	if err != nil {
		return 0, usageError{err}
	}
	if len(job.Programs) > 1 {
		slots = 1
	}
	for i := range job.Programs {
		p := &job.Programs[i]
		if p.Ranks == 0 {
			p.Ranks = slots
		}
		if p.Module, err = load(ctx, locate(p.Name, o.workDir), o.job.Check); err != nil {
			return 0, err
		}
	}
	documents, err := prepareDocuments(o, []document[*host.Result]{
		{flag: "--summary", path: o.summary, write: (*host.Result).WriteSummary},
		{flag: "--trace", path: o.trace, write: (*host.Result).WriteTrace},
		{flag: "--profile", path: o.profile, write: (*host.Result).WriteProfile},
	})
	if err != nil {
		return 0, err
	}
	// Otherwise a write to a reader that has gone would end wrun before it has written its documents.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if o.explore > 0 {
		e, err := host.Explore(ctx, job, o.explore)
		if e == nil {
			return 0, err
		}
		return finish(ctx, e.Result, err, documents, func() { tellExploration(o, e) })
	}
	result, err := host.Run(ctx, job)
	if result == nil {
		return 0, err
	}
	return finish(ctx, result, err, documents, func() {})
}

// baseJob returns the command line's job, connected to this process.
func (o *options) baseJob() host.Job {
	job := o.job
	job.Stdin = os.Stdin
	job.Stdout = os.Stdout
	job.Stderr = os.Stderr
	job.CacheDir = host.DefaultCacheDir()
	job.Confine = !o.unconfined
	job.Env = append(openMPVariables(), job.Env...)
	job.Withheld = withheld(job.Env)
	job.Notices = true
	return job
}

// openMPVariables are the only ones that ranks get unasked. They hold no secret, and scripts count on them.
func openMPVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, "OMP_") })
}

// withheld returns the names of wrun's own variables that are not among those that the ranks get.
func withheld(passed []string) (names []string) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(passed, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			names = append(names, name)
		}
	}
	return names
}

// lastWords is how long wrun's messages may wait for a reader once the user wants the job gone.
const lastWords = 300 * time.Millisecond

// finish writes the documents and tells how the job ended. outputErr says why the job's output could not be written.
func finish(ctx context.Context, result *host.Result, outputErr error, documents []document[*host.Result], tellMore func()) (int, error) {
	documentErr := writeDocuments(documents, result)
	if errors.Is(outputErr, syscall.EPIPE) && result.Verdict == host.Interrupted {
		return result.ExitStatus(), documentErr // as in `wrun prog | head`, where nothing is wrong
	}
	// stderr may be the very pipe that nothing reads.
	told := make(chan struct{})
	go func() {
		defer close(told)
		tellResult(result)
		tellMore()
	}()
	if result.Verdict != host.Timeout {
		select {
		case <-told:
		case <-ctx.Done():
		}
	}
	select {
	case <-told:
	case <-time.After(lastWords):
	}
	if result.Verdict == host.Output {
		outputErr = nil // the message has said it
	}
	return result.ExitStatus(), cmp.Or(outputErr, documentErr)
}

func tellResult(result *host.Result) {
	if result.Verdict != host.OK {
		fmt.Fprintln(os.Stderr, "wrun:", result.Message)
	}
	for _, f := range result.Findings {
		if f.IsNote() {
			fmt.Fprintln(os.Stderr, "wrun:", f.Message)
		}
	}
	if result.TraceIsCut() {
		fmt.Fprintf(os.Stderr, "wrun: the timeline ends early, at its limit of %d events\n", host.MaxTraceEvents)
	}
}

// locate returns the path of a program. Like mpirun, it also looks in the ranks' working directory.
func locate(program, workDir string) string {
	if _, err := os.Stat(program); errors.Is(err, fs.ErrNotExist) && workDir != "" && filepath.IsLocal(program) {
		return filepath.Join(workDir, program)
	}
	return program
}

// load returns a program's module, building it first if it is source.
func load(ctx context.Context, program string, checked bool) ([]byte, error) {
	if _, err := os.Stat(program); err != nil {
		return nil, fmt.Errorf("%s: %w", program, errors.Unwrap(err))
	}
	// What a compiler prints is no part of the job's output.
	path, err := toolchain.Toolchain{Stdout: os.Stderr, Stderr: os.Stderr, Exact: checked}.Build(ctx, program)
	if err != nil {
		return nil, err
	}
	return readFile(path, maxModule)
}
