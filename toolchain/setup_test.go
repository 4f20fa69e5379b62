package toolchain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wrun/internal/folders"

	"golang.org/x/sync/errgroup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newUser gives the test an empty home, with the installed Zig on PATH. It returns the toolchain's folder there,
// and the installed sysroot, which takes too long to build again.
func newUser(t *testing.T) (home, sysroot string) {
	found, err := findTools()
	must(t, err)
	t.Setenv("PATH", filepath.Dir(found.zig))
	t.Setenv("HOME", t.TempDir())
	t.Setenv(folders.ToolchainVariable, "")
	home, err = folders.Toolchain()
	must(t, err)
	must(t, os.MkdirAll(home, 0o755))
	return home, string(found.sysroot)
}

func list(t *testing.T, dir string) []string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// interrupter ends a context when the build of the libraries first reports.
type interrupter context.CancelFunc

func (interrupt interrupter) Write(p []byte) (int, error) {
	if strings.HasPrefix(string(p), "Building: ") {
		interrupt()
	}
	return len(p), nil
}

func TestAnInterruptedSetupLeavesNoToolchain(t *testing.T) {
	home, _ := newUser(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := (Toolchain{Stdout: interrupter(cancel)}).Setup(ctx, C); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got, want := list(t, home), []string{"setup.lock", "zig-0.15.2"}; !slices.Equal(got, want) {
		t.Errorf("it left %q, want %q", got, want)
	}
	err := Toolchain{}.Compile(t.Context(), C, []string{"prog.c"})
	if err == nil || !strings.Contains(err.Error(), "run `wrun setup`") {
		t.Errorf("a build says: %v", err)
	}
}

func TestSetupsTakeTurns(t *testing.T) {
	home, sysroot := newUser(t)
	must(t, os.Symlink(sysroot, sysrootIn(home)))
	var said [3]strings.Builder
	var group errgroup.Group
	for i := range said {
		setup := &Toolchain{Stdout: &said[i]}
		group.Go(func() error { return setup.inHome(t.Context(), setup.installTools) })
	}
	must(t, group.Wait())
	if all := said[0].String() + said[1].String() + said[2].String(); strings.Count(all, "Using Zig") != 1 || !hasTools(home) {
		t.Errorf("they said:\n%s", all)
	}

	// One that waits can be interrupted.
	setup := &Toolchain{Stdout: &said[0]}
	err := setup.inHome(t.Context(), func(ctx context.Context, _ string) error {
		ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		return setup.inHome(ctx, setup.installTools)
	})
	if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(said[0].String(), "Waiting for another wrun setup") {
		t.Errorf("got %v, after:\n%s", err, &said[0])
	}
}

func TestOnlySysrootsThatNoOneUsesAreRemoved(t *testing.T) {
	home, _ := newUser(t)
	ours := filepath.Base(sysrootIn(home))
	longAgo := time.Now().Add(-2 * keepUnused)
	for _, name := range []string{ours, "sysroot-unused", "sysroot-used", "partial-1", "flang"} {
		must(t, os.MkdirAll(filepath.Join(home, name, "lib"), 0o755))
		must(t, os.Chtimes(filepath.Join(home, name), longAgo, longAgo))
	}
	noteUse(filepath.Join(home, "sysroot-used"))
	setup := &Toolchain{Stdout: t.Output()}

	t.Setenv(folders.ToolchainVariable, home)
	must(t, setup.removeLeftovers(home))
	if got, want := list(t, home), []string{"flang", ours, "sysroot-unused", "sysroot-used"}; !slices.Equal(got, want) {
		t.Errorf("a folder that may be shared has %q, want %q", got, want)
	}
	t.Setenv(folders.ToolchainVariable, "")
	must(t, setup.removeLeftovers(home))
	if got, want := list(t, home), []string{"flang", ours, "sysroot-used"}; !slices.Equal(got, want) {
		t.Errorf("the user's own folder has %q, want %q", got, want)
	}
}
