package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"wrun/internal/folders"
	"wrun/internal/progress"
	"wrun/toolchain/internal/sysroot"
	"wrun/toolchain/internal/zig"
)

const (
	// partialPrefix names a sysroot that is still being built.
	partialPrefix = "partial-"
	// keepUnused is how long the sysroot of another version of wrun outlives its last use.
	keepUnused = 30 * 24 * time.Hour
)

// Setup installs what is missing of a language's toolchain, and tells Stdout what it does.
// C and C++ share one, and Fortran needs that too. It may be interrupted, and run by several processes at once.
func (t Toolchain) Setup(ctx context.Context, language Language) error {
	r, err := t.resolved()
	if err != nil {
		return err
	}
	if _, err := findTools(); err != nil {
		if err := r.inHome(ctx, r.installTools); err != nil {
			return err
		}
	}
	ready := "C and C++ are ready."
	if language == Fortran {
		ready = "C, C++ and Fortran are ready."
		if _, err := findFlang(); err != nil {
			if err := r.inHome(ctx, r.installFlang); err != nil {
				return err
			}
		}
	}
	if err := t.buildSample(ctx, language); err != nil {
		return fmt.Errorf("the toolchain is installed, but cannot build a program: %w", err)
	}
	r.say("%s", ready)
	return nil
}

func (t *Toolchain) say(format string, args ...any) {
	_, _ = fmt.Fprintf(t.Stdout, format+"\n", args...)
}

// inHome calls install while no other process changes the toolchain's folder.
func (t *Toolchain) inHome(ctx context.Context, install func(ctx context.Context, home string) error) error {
	home, err := folders.Toolchain()
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(home, 0o755), unix.Access(home, unix.W_OK)); err != nil {
		return fmt.Errorf("cannot write in %s: set %s to another folder", home, folders.ToolchainVariable)
	}
	// NFS locks only a file that is open for writing.
	lock, err := os.OpenFile(filepath.Join(home, "setup.lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer lock.Close()
	// A lock that blocks could not be interrupted.
	for tries := 0; ; tries++ {
		err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return install(ctx, home)
		}
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return fmt.Errorf("cannot lock %s: %w", lock.Name(), err)
		}
		if tries == 0 {
			t.say("Waiting for another wrun setup in %s", home)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (t *Toolchain) installTools(ctx context.Context, home string) error {
	if err := t.removeLeftovers(home); err != nil {
		return err
	}
	if err := zig.NewInstaller(filepath.Join(home, zig.Folder), runtime.GOARCH, t.Stdout).Install(ctx); err != nil {
		return err
	}
	if exists(sysrootIn(home)) {
		return nil
	}
	compiler, err := zig.Inspect(ctx, toolsIn(home).zig)
	if err != nil {
		return err
	}
	// The name is new each time, because the compilers of a setup that was killed may still be writing.
	partial, err := os.MkdirTemp(home, partialPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	built := filepath.Join(partial, "sysroot")

	t.say("Building the C and C++ libraries in %s. This takes a few minutes, once.", home)
	bar := progress.New(t.Stdout, "Building")
	defer bar.Clear()
	bar.Set(0, 1)
	if err := sysroot.Build(ctx, compiler.Program, compiler.Lib, built, bar.Set); err != nil {
		return err
	}
	return os.Rename(built, sysrootIn(home))
}

// removeLeftovers removes what a killed setup left, and sysroots that no wrun has used for long.
// A folder that the user chose may serve other users, whose builds leave no trace, so all its sysroots stay.
func (t *Toolchain) removeLeftovers(home string) error {
	entries, err := os.ReadDir(home)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(home, entry.Name())
		info, err := entry.Info()
		if err != nil {
			return err
		}
		isOlder := strings.HasPrefix(entry.Name(), sysrootPrefix) && path != sysrootIn(home)
		if isOlder && time.Since(info.ModTime()) > keepUnused && os.Getenv(folders.ToolchainVariable) == "" {
			t.say("Removing %s, which no wrun has used for a month", path)
			// Half a sysroot must never have a sysroot's name.
			doomed := filepath.Join(home, partialPrefix+entry.Name())
			if err := os.Rename(path, doomed); err != nil {
				return err
			}
			path = doomed
		}
		if strings.HasPrefix(filepath.Base(path), partialPrefix) {
			_ = os.RemoveAll(path) // the next setup tries again
		}
	}
	return nil
}

// buildSample shows that the toolchain works, and leaves the SDK's objects in the cache for the user's first build.
func (t Toolchain) buildSample(ctx context.Context, language Language) error {
	dir, err := os.MkdirTemp("", "wrun-setup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name, text := "sample.cpp", "int main() {}\n"
	if language == Fortran {
		name = "sample.f90"
		text = "use mpi\nend\n"
	}
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		return err
	}
	t.Dir = dir
	return t.Compile(ctx, language, []string{name, "-o", "sample.wasm"})
}
