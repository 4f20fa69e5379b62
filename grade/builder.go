package grade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"wrun/grade/exercise"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/internal/confine"
	"wrun/toolchain"
)

// builder finds the compilers of a batch.
type builder struct {
	workers  worker.Launcher
	settings worker.Build
	cacheDir string   // the grader's, which the build user does not own
	private  []string // folders that no compiler may read

	mu        sync.Mutex
	compilers map[submission.Language]*compiler
}

// compiler builds the programs of one language.
type compiler struct {
	toolchain.Installation
	builder  *builder
	language submission.Language
	err      error
	// toolchain is the folder of a copy that stands in for the installed C and C++ toolchain, if there is one.
	toolchain string

	prepared sync.Once
	broken   error
}

func newBuilder(o Options, e *exercise.Exercise) (*builder, error) {
	cacheDir, err := filepath.Abs(filepath.Join(o.CacheDir, "sdk"))
	if err != nil {
		return nil, err
	}
	b := &builder{
		workers:  worker.Launcher{Executable: o.Executable},
		settings: worker.Build{Time: o.BuildTime, CacheDir: cacheDir, Confine: !o.Unconfined},
		private:  []string{e.Dir, o.CacheDir, os.TempDir()}, compilers: map[submission.Language]*compiler{},
	}
	b.cacheDir = filepath.Dir(cacheDir)
	b.settings.Exact = slices.ContainsFunc(e.Cases, func(c *exercise.Case) bool { return c.Check })
	if o.BuildUser != "" {
		who, err := user.Lookup(o.BuildUser)
		if err != nil {
			return nil, fmt.Errorf("--build-user: %w", err)
		}
		if os.Geteuid() != 0 {
			return nil, errors.New("--build-user is only for root")
		}
		uid, _ := strconv.ParseUint(who.Uid, 10, 32) // numbers, on Unix
		gid, _ := strconv.ParseUint(who.Gid, 10, 32)
		b.workers.User = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		b.settings.Confine = b.settings.Confine && confine.HasLandlock() == nil
	}
	return b, errors.Join(os.MkdirAll(cacheDir, 0o755), b.workers.Own(cacheDir))
}

// compilerFor returns the compiler of a language, if it can be kept from the folder that a submission came from.
func (b *builder) compilerFor(ctx context.Context, language submission.Language, origin string) (*compiler, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.compilers[language]
	if c == nil {
		c = &compiler{builder: b, language: language}
		c.Installation, c.err = installed(ctx, language)
		if c.err == nil && b.workers.User != nil && language != submission.Wasm && language != submission.Go {
			c.err = c.lendToolchain()
		}
		b.compilers[language] = c
	}
	if c.err != nil || language == submission.Wasm || !b.settings.Confine {
		return c, c.err
	}
	if err := confine.HasLandlock(); err != nil {
		return nil, fmt.Errorf("the compiler cannot be confined: %w; --no-confine lets submissions read your files", err)
	}
	for _, private := range slices.Concat(b.private, []string{origin}) {
		for _, readable := range slices.Concat(c.Folders, worker.SystemLibraries) {
			if isWithin(private, readable) {
				return nil, fmt.Errorf("%s lies in %s, which the compiler must be able to read: move it", private, readable)
			}
		}
	}
	return c, nil
}

func installed(ctx context.Context, language submission.Language) (toolchain.Installation, error) {
	switch language {
	case submission.Wasm:
		return toolchain.Installation{}, nil
	case submission.Go:
		return toolchain.InstalledGo(ctx)
	case submission.Fortran:
		return toolchain.Installed(toolchain.Fortran)
	}
	return toolchain.Installed(toolchain.C)
}

func isWithin(path, dir string) bool {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name)
		name, _ = filepath.EvalSymlinks(name) // empty if there is no such file
		return name
	}
	below, err := filepath.Rel(resolve(dir), resolve(path))
	return err == nil && filepath.IsLocal(below)
}

// samples are programs that a working compiler must take.
var samples = map[submission.Language]struct{ name, text string }{
	submission.C:       {"main.c", "#include <mpi.h>\n#include <stdio.h>\nint main(void) { return MPI_Init(0, 0); }\n"},
	submission.CXX:     {"main.cpp", "#include <mpi.h>\n#include <new>\nint main() { return MPI_Init(0, 0); }\n"},
	submission.Fortran: {"main.f90", "program main\nuse mpi\ninteger :: e\ncall MPI_Init(e)\nend program\n"},
	submission.Go:      {"main.go", "package main\nimport _ \"wrun/guest-sdk/go/mpi\"\nfunc main() {}\n"},
}

// build returns the module, or why the program was refused. A refusal stands only if the same compiler,
// under the same walls, takes a sound program.
func (c *compiler) build(ctx context.Context, p *submission.Program) (module []byte, refused string, err error) {
	if c.language == submission.Wasm {
		return p.Files[p.Sources[0]], "", nil
	}
	b := c.builder.settings
	b.Readable = c.Folders
	b.Toolchain = c.toolchain
	b.Program = p
	c.prepared.Do(func() {
		// This fills the cache, which a confined compiler can only read.
		c.broken = c.trySample(ctx, worker.Build{CacheDir: b.CacheDir, Toolchain: b.Toolchain})
	})
	if c.broken != nil {
		return nil, "", c.broken
	}
	module, refused, err = c.builder.workers.Build(ctx, b)
	if refused != "" {
		err = c.trySample(ctx, b)
	}
	return module, refused, err
}

func (c *compiler) trySample(ctx context.Context, b worker.Build) error {
	sample := samples[c.language]
	b.Time = 10 * time.Minute
	b.Program = &submission.Program{
		Language: c.language, Files: submission.Files{sample.name: []byte(sample.text)}, Sources: []string{sample.name},
	}
	_, refused, err := c.builder.workers.Build(ctx, b)
	if refused != "" {
		return fmt.Errorf("the %s compiler refuses even a sound program:\n%s", c.language, refused)
	}
	return err
}
