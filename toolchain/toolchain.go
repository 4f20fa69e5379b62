// Package toolchain builds C, C++, Fortran and Go programs into modules that
// wrun can run. It drives the compilers installed on the machine, against the
// guest SDK that is embedded in the binary.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"wrun/internal/folders"
)

// A Language selects the compiler that Compile stands in for.
type Language int

// The languages of mpicc, mpicxx and mpif90.
const (
	C Language = iota + 1
	CXX
	Fortran
)

// ErrFailed means that a compiler refused the program, and has said why on the
// Toolchain's Stderr.
var ErrFailed = errors.New("the build failed")

// A Toolchain says where builds keep their results and send their messages.
// The zero value uses the user's cache folder and discards messages.
type Toolchain struct {
	// CacheDir is wrun's cache folder. Many processes may share it.
	CacheDir string
	// Dir is the folder that relative paths start from; empty means the current one.
	Dir string
	// Exact makes Build and Compile build for the checker: every load and store of shared data stays at its own line,
	// arrays get guard zones, and reports can show variables. Loops over arrays then run at about half the speed.
	Exact bool
	// Wrun is the command that a linked program starts when it is run as ./prog. Empty means the wrun on PATH.
	Wrun string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// resolved returns a copy with every default filled in and absolute folders.
func (t Toolchain) resolved() (*Toolchain, error) {
	var err error
	if t.CacheDir == "" {
		if t.CacheDir, err = folders.Cache(); err != nil {
			return nil, fmt.Errorf("no folder for the build cache: %w", err)
		}
	}
	if t.CacheDir, err = filepath.Abs(filepath.Join(t.CacheDir, "build")); err != nil {
		return nil, err
	}
	if t.Dir, err = filepath.Abs(t.Dir); err != nil {
		return nil, err
	}
	if t.Stdout == nil {
		t.Stdout = io.Discard
	}
	if t.Stderr == nil {
		t.Stderr = io.Discard
	}
	return &t, nil
}

// path makes one of the user's paths absolute.
func (t *Toolchain) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(t.Dir, name)
}

func (t *Toolchain) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.Dir
	cmd.Stdout = t.Stdout
	cmd.Stderr = t.Stderr
	return cmd
}

// run runs a compiler, and turns its refusal into ErrFailed.
func run(cmd *exec.Cmd) error {
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return ErrFailed
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
	}
	return nil
}

func (t *Toolchain) note(format string, args ...any) {
	_, _ = fmt.Fprintf(t.Stderr, "wrun: note: "+format+"\n", args...)
}
