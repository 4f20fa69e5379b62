package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"wrun/host"
	"wrun/toolchain"
)

// maxModule is far above any real module, and keeps a mistyped /dev/zero from filling the memory.
const maxModule = 1 << 30

// run builds the programs, runs the job and returns its exit status.
func run(ctx context.Context, o *options) (int, error) {
	job := o.job
	job.Stdin, job.Stdout, job.Stderr = os.Stdin, os.Stdout, os.Stderr
	job.CacheDir, job.Confine = host.DefaultCacheDir(), !o.unconfined
	if err := useAllocation(ctx, &job.Cluster); err != nil {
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
		if p.Module, err = load(ctx, p.Name, o.workDir); err != nil {
			return 0, err
		}
	}
	var summary *os.File
	if o.summary != "" {
		// Before the job, so that a wrong path costs no run and no earlier verdict stays behind.
		if summary, err = os.Create(o.summary); err != nil {
			return 0, fmt.Errorf("--summary: %w", err)
		}
		defer summary.Close()
	}
	if o.workDir != "" {
		if err := os.Chdir(o.workDir); err != nil {
			return 0, fmt.Errorf("--wdir: %w", err)
		}
	}
	result, err := host.Run(ctx, job)
	if err != nil {
		return 0, err
	}
	if result.Verdict != host.OK {
		fmt.Fprintln(os.Stderr, "wrun:", result.Message)
	}
	for _, f := range result.Findings {
		// A program that ignores MPI-IO's errors ends well with nothing written. A failure's message names the file already.
		if f.Kind == "leak" || f.Kind == "denied-mpi-io" && result.Verdict == host.OK {
			fmt.Fprintln(os.Stderr, "wrun:", f.Message)
		}
	}
	if summary != nil {
		if err := errors.Join(result.WriteSummary(summary), summary.Close()); err != nil {
			return 0, fmt.Errorf("--summary: %w", err)
		}
	}
	return result.ExitStatus(), nil
}

// load returns a program's module, building it first if it is source. Like mpirun,
// it also looks in the ranks' working directory.
func load(ctx context.Context, program, workDir string) ([]byte, error) {
	_, err := os.Stat(program)
	if errors.Is(err, fs.ErrNotExist) && workDir != "" && filepath.IsLocal(program) {
		return load(ctx, filepath.Join(workDir, program), "")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, errors.Unwrap(err))
	}
	// What a compiler prints is no part of the job's output.
	path, err := toolchain.Toolchain{Stdout: os.Stderr, Stderr: os.Stderr}.Build(ctx, program)
	if err != nil {
		return nil, err
	}
	return readFile(path, maxModule)
}
