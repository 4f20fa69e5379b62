package sysroot

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"wrun/toolchain/internal/llvmir"
)

type builder struct {
	zig, zigLib string
	root        Sysroot
	scratch     string
}

// A job compiles one file of a library.
type job struct {
	library string
	source  string
	flags   []string
	// variadic says that it may pass or take variadic arguments, so that its IR must be edited.
	variadic bool
	cost     int // roughly, beside the other jobs
}

// Build fills the folder dir with a sysroot. zig is the executable, and zigLib its lib folder.
// It calls progress, one call at a time, with how much of the work is done.
func Build(ctx context.Context, zig, zigLib, dir string, progress func(done, total int)) error {
	b := &builder{zig: zig, zigLib: zigLib, root: Sysroot(dir), scratch: filepath.Join(dir, "scratch")}
	for _, folder := range []string{b.scratch, b.root.path("lib")} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	defer os.RemoveAll(b.scratch)
	if err := b.copyHeaders(); err != nil {
		return fmt.Errorf("copy Zig's headers: %w", err)
	}
	jobs, err := b.jobs()
	if err != nil {
		return err
	}
	if err := b.compileAll(ctx, jobs, progress); err != nil {
		return err
	}
	objects := map[string][]string{}
	for i, j := range jobs {
		objects[j.library] = append(objects[j.library], objectName(i, j))
	}
	for library, members := range objects {
		if err := b.run(ctx, slices.Concat([]string{"ar", "rcsD", b.root.Library(library)}, members)); err != nil {
			return err
		}
	}
	return nil
}

// objectName is what the linker's messages call a file, so it has the source's name in it.
func objectName(index int, j job) string {
	return filepath.Base(j.source) + "." + strconv.Itoa(index) + ".o"
}

func (b *builder) compileAll(ctx context.Context, jobs []job, progress func(done, total int)) error {
	var mu sync.Mutex
	done, total := 0, 0
	for _, j := range jobs {
		total += j.cost
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i, j := range jobs {
		group.Go(func() error {
			if err := b.compile(ctx, j, objectName(i, j)); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			done += j.cost
			progress(done, total)
			return nil
		})
	}
	return group.Wait()
}

func (b *builder) compile(ctx context.Context, j job, object string) error {
	if j.library == Builtins {
		return b.run(ctx, slices.Concat([]string{"build-obj", "-femit-bin=" + object}, j.flags, []string{j.source}))
	}
	// The paths of this machine stay out of the libraries, which are then the same wherever they are built.
	clang := slices.Concat([]string{"clang", "-ffile-prefix-map=" + b.zigLib + "=", "-ffile-prefix-map=" + string(b.root) + "="},
		TargetFlags, CodeFlags, j.flags)
	if !j.variadic {
		return b.run(ctx, append(clang, "-c", j.source, "-o", object))
	}
	return Compile(j.source, filepath.Join(b.scratch, object), func(args ...string) error {
		return b.run(ctx, slices.Concat(clang, args))
	})
}

// Compile makes an object of a library's source file by way of IR, in which it widens the variadic arguments.
// clang runs the compiler with the file's flags and then the arguments.
func Compile(source, object string, clang func(args ...string) error) error {
	file := object + ".ll"
	defer os.Remove(file)
	if err := clang(slices.Concat(llvmir.EmitFlags, []string{source, "-o", file})...); err != nil {
		return err
	}
	ir, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte(llvmir.WidenVariadics(string(ir))), 0o644); err != nil {
		return err
	}
	return clang("-c", file, "-o", object)
}

// run runs Zig in the scratch folder.
func (b *builder) run(ctx context.Context, args []string) error {
	cmd := exec.CommandContext(ctx, b.zig, args...)
	cmd.Dir = b.scratch
	// The user's CPATH and its kin would let native headers in.
	cmd.Env = []string{"ZIG_LIB_DIR=" + b.zigLib, "ZIG_GLOBAL_CACHE_DIR=" + b.scratch, "ZIG_LOCAL_CACHE_DIR=" + b.scratch, "TMPDIR=" + b.scratch}
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("zig %s cannot build the libraries: %w\n%s", args[0], err, said)
	}
	return nil
}
