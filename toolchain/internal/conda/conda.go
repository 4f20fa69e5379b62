// Package conda installs packages of conda-forge with the user's micromamba or conda.
package conda

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// ErrMissing means that there is no program to install packages with.
var ErrMissing = errors.New("neither micromamba nor conda is on PATH")

// An Environment is a folder of packages. It cannot be moved, because packages hold its path.
type Environment struct {
	// Prefix is the folder. Programs go to Prefix/bin.
	Prefix string
	// Packages are specifications such as "zig=0.15.2".
	Packages []string
	// Platform is conda's name for another machine to install for, such as linux-aarch64. Empty means this one.
	Platform string
}

// marker is written last, so an installation that was cut short lacks it.
func (e Environment) marker() string { return filepath.Join(e.Prefix, "conda-meta", "complete") }

// Complete reports whether Create has run to its end.
func (e Environment) Complete() bool {
	_, err := os.Stat(e.marker())
	return err == nil
}

// Create replaces whatever is at the prefix with the packages. The caller must keep other processes from doing the same.
func (e Environment) Create(ctx context.Context) error {
	installer, err := Find()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(e.Prefix); err != nil {
		return err
	}
	args := []string{"create", "--quiet", "--yes", "--prefix", e.Prefix, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.CommandContext(ctx, installer, append(args, e.Packages...)...)
	if e.Platform != "" {
		// The installer cannot ask another machine for its C library, so it is told the oldest that conda-forge serves.
		cmd.Env = append(os.Environ(), "CONDA_SUBDIR="+e.Platform, "CONDA_OVERRIDE_GLIBC=2.17")
	}
	// An interrupt lets the installer leave its package cache in order.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	said, err := cmd.CombinedOutput()
	if err != nil {
		_ = os.RemoveAll(e.Prefix) // the next try removes it too
		return fmt.Errorf("%s cannot install %v from conda-forge: %w\n%s", filepath.Base(installer), e.Packages, err, said)
	}
	return os.WriteFile(e.marker(), nil, 0o644)
}

// Find returns the path of the installer, or ErrMissing.
func Find() (string, error) {
	// Where a shell has the installer as a function, only a variable tells where the program is.
	for _, name := range []string{"micromamba", os.Getenv("MAMBA_EXE"), "conda", os.Getenv("CONDA_EXE")} {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
	}
	return "", ErrMissing
}
