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
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/internal/cache"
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

	preparing  sync.Mutex
	isPrepared bool
	wasSoundAt atomic.Int64 // when it last took a program, in Unix seconds

	providing sync.Mutex
	objects   map[cache.Key]submission.Files // of teachers' sources; nil for those that need the student's headers
}

func newBuilder(o Options, private []string) (*builder, error) {
	cacheDir, err := filepath.Abs(filepath.Join(o.CacheDir, "sdk"))
	if err != nil {
		return nil, err
	}
	b := &builder{
		workers:  worker.Launcher{Executable: o.Executable, GivesWay: o.GivesWay},
		settings: worker.Build{Time: o.BuildTime, CacheDir: cacheDir, Confine: !o.Unconfined},
		private:  slices.Concat(private, []string{o.CacheDir, os.TempDir()}), compilers: map[submission.Language]*compiler{},
	}
	b.cacheDir = filepath.Dir(cacheDir)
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
		c = &compiler{builder: b, language: language, objects: map[cache.Key]submission.Files{}}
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
		if private == "" {
			continue
		}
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

// build compiles a program, or else its fallback, and returns the one that it has. exact builds for the checker.
func (b *builder) build(ctx context.Context, p *submission.Program, exact bool) (*submission.Program, worker.Built, error) {
	c, err := b.compilerFor(ctx, p.Language, "")
	if err != nil {
		return p, worker.Built{}, err
	}
	built, err := c.build(ctx, p, exact)
	if err != nil || built.Module != nil || p.Fallback == nil {
		return p, built, err
	}
	if other, otherBuilt, err := b.build(ctx, p.Fallback, exact); err == nil && otherBuilt.Module != nil {
		return other, otherBuilt, nil
	}
	return p, built, ctx.Err()
}

// build lets a refusal stand only if the same compiler, under the same walls, takes a sound program.
func (c *compiler) build(ctx context.Context, p *submission.Program, exact bool) (worker.Built, error) {
	if c.language == submission.Wasm {
		return worker.Built{Module: append([]byte{}, p.Files[p.Sources[0]]...)}, nil
	}
	b := c.builder.settings
	b.Readable = c.Folders
	b.Toolchain = c.toolchain
	b.Program = p
	b.Exact = exact
	if err := c.prepare(ctx); err != nil {
		return worker.Built{}, err
	}
	b.Objects = c.teachersObjects(ctx, b)
	built, err := c.builder.workers.Build(ctx, b)
	if built.Module != nil {
		c.wasSoundAt.Store(time.Now().Unix())
	} else if err == nil && !c.isAboutSource(built.Said, p) {
		err = c.trySample(ctx, b)
	}
	return built, err
}

// teachersObjects compiles the provided sources once for all submissions, if they build by themselves.
func (c *compiler) teachersObjects(ctx context.Context, b worker.Build) submission.Files {
	b.Program = b.Program.TeachersPart()
	if b.Program == nil {
		return nil
	}
	c.providing.Lock()
	defer c.providing.Unlock()
	key := digest(b.Program, b.Exact)
	if objects, isKnown := c.objects[key]; isKnown {
		return objects
	}
	b.OnlyObjects = true
	built, err := c.builder.workers.Build(ctx, b)
	if err == nil { // or else the whole build will say what is wrong
		c.objects[key] = built.Objects
	}
	return built.Objects
}

// isAboutSource reports whether a refusal needs no second look: the compiler has just worked, and now names a line of the program.
func (c *compiler) isAboutSource(said string, p *submission.Program) bool {
	const trustedFor = 5 // seconds
	return time.Now().Unix()-c.wasSoundAt.Load() <= trustedFor &&
		slices.ContainsFunc(p.Sources, func(source string) bool { return strings.HasPrefix(said, source+":") })
}

// prepare fills the cache, which a confined compiler can only read.
func (c *compiler) prepare(ctx context.Context) error {
	c.preparing.Lock()
	defer c.preparing.Unlock()
	if c.isPrepared {
		return nil
	}
	err := c.trySample(ctx, worker.Build{CacheDir: c.builder.settings.CacheDir, Toolchain: c.toolchain})
	c.isPrepared = err == nil
	return err
}

func (c *compiler) trySample(ctx context.Context, b worker.Build) error {
	sample := samples[c.language]
	b.Time = 10 * time.Minute
	b.Objects = nil
	b.Program = &submission.Program{
		Language: c.language, Files: submission.Files{sample.name: []byte(sample.text)}, Sources: []string{sample.name},
	}
	built, err := c.builder.workers.Build(ctx, b)
	if err == nil && built.Module == nil {
		return fmt.Errorf("the %s compiler refuses even a sound program:\n%s", c.language, built.Said)
	}
	return err
}
