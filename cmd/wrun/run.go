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
	job.Trace = o.trace != "" || o.report != ""
	if !o.direct { // a native ./prog also stays where it was started
		if err := useAllocation(ctx, &job.Cluster); err != nil {
			return 0, err
		}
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
	documents, err := createDocuments(o)
	if err != nil {
		return 0, err
	}
	if o.workDir != "" {
		if err := os.Chdir(o.workDir); err != nil {
			return 0, fmt.Errorf("--wdir: %w", err)
		}
	}
	if o.explore > 0 {
		e, err := host.Explore(ctx, job, o.explore)
		if err != nil {
			return 0, err
		}
		tellResult(e.Result)
		tellExploration(o, e)
		return e.Result.ExitStatus(), writeDocuments(documents, e.Result)
	}
	result, err := host.Run(ctx, job)
	if err != nil {
		return 0, err
	}
	tellResult(result)
	return result.ExitStatus(), writeDocuments(documents, result)
}

func tellResult(result *host.Result) {
	if result.Verdict != host.OK {
		fmt.Fprintln(os.Stderr, "wrun:", result.Message)
	}
	for _, f := range result.Findings {
		// A program that ignores MPI-IO's errors ends well with nothing written. A failure's message names the file already.
		if f.Kind == "leak" || f.Kind == "denied-mpi-io" && result.Verdict == host.OK {
			fmt.Fprintln(os.Stderr, "wrun:", f.Message)
		}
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
