package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"wrun/grade/submission"
	"wrun/internal/confine"
	"wrun/internal/folders"
	"wrun/toolchain"
)

// Limits on each process of a build.
const (
	buildMemory = 2 << 30
	buildFile   = 64 << 20
	// By the clock a build may take buildPatience times its processor time, and buildSlack for a cold disk.
	buildPatience = 30
	buildSlack    = 2 * time.Minute
)

// Build asks for one program to be compiled.
type Build struct {
	Program *submission.Program
	// Time is the most processor time for each process.
	Time time.Duration
	// Objects holds sources that have been compiled before. OnlyObjects asks for such, and for no module.
	Objects     submission.Files
	OnlyObjects bool
	// Exact builds for the checker, as wrun --check does.
	Exact bool
	// CacheDir holds wrun's SDK, compiled, and no one's program.
	CacheDir string
	// Toolchain is the folder of the C and C++ toolchain. Empty means the one that this process would use.
	Toolchain string
	// Confine leaves the compiler Readable, CacheDir and Dir. Of those it may write only to Dir and Go's cache.
	Confine  bool
	Readable []string
	Dir      string
}

// SystemLibraries are what compilers need in order to start.
var SystemLibraries = []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"}

func (b *Build) module() string { return filepath.Join(b.Dir, "program.wasm") }
func (b *Build) object(i int) string {
	return filepath.Join(b.Dir, fmt.Sprintf("wrun-objects/%d/%s.o", i, filepath.Base(b.Program.Sources[i])))
}

func (b *Build) goCache() string { return filepath.Join(b.CacheDir, "go-build") }

// Built is what came of a build.
type Built struct {
	Module  []byte           // nil if the compiler has refused the program
	Said    string           // why it has, or else its warnings
	Objects submission.Files // instead of the module, if the build was for those
}

// Build compiles a program.
func (l Launcher) Build(ctx context.Context, b Build) (built Built, err error) {
	if b.Dir, err = TempDir(); err != nil {
		return Built{}, err
	}
	defer os.RemoveAll(b.Dir)
	if err := l.Own(b.Dir); err != nil {
		return Built{}, err
	}
	tools := cmp.Or(b.Toolchain, os.Getenv(folders.ToolchainVariable))
	if tools != "" {
		if tools, err = filepath.Abs(tools); err != nil {
			return Built{}, err
		}
	}
	reply, err := l.do(ctx, request{Build: &b}, buildPatience*b.Time+buildSlack, folders.ToolchainVariable+"="+tools,
		"HOME="+os.Getenv("HOME"), "TMPDIR="+b.Dir, "SOURCE_DATE_EPOCH=0", "LC_ALL=C", "CLANG_CRASH_DIAGNOSTICS_DIR="+os.DevNull,
		"GOCACHE="+b.goCache(), "GOPATH="+b.Dir, "XDG_CONFIG_HOME="+b.Dir, "GOFLAGS=-trimpath", "GOPROXY=off", "GOTOOLCHAIN=local")
	// The kernel counts in ticks, so a process that it ends may show a little less than its limit.
	if failed := err != nil || reply.Refused != ""; failed && ctx.Err() == nil && reply.Spent >= b.Time*9/10 {
		return Built{Said: fmt.Sprintf("the compiler was stopped after %v of processor time", b.Time)}, nil
	}
	if err != nil || reply.Refused != "" {
		return Built{Said: reply.Refused}, err
	}
	built.Said = reply.Warnings
	if !b.OnlyObjects {
		built.Module, err = b.read(b.module())
		return built, err
	}
	built.Objects = submission.Files{}
	for i, source := range b.Program.Sources {
		if built.Objects[source], err = b.read(b.object(i)); err != nil {
			return Built{}, err
		}
	}
	return built, nil
}

// read goes through a root, so that a compiler which has been taken over cannot leave a link to the teacher's files.
func (b *Build) read(path string) ([]byte, error) {
	file, err := os.OpenInRoot(b.Dir, strings.TrimPrefix(path, b.Dir+"/"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// Own gives a folder to the user that compilers run as.
func (l Launcher) Own(dir string) error {
	if l.User == nil {
		return nil
	}
	return os.Chown(dir, int(l.User.Uid), int(l.User.Gid))
}

func (b *Build) serve(ctx context.Context) (Reply, error) {
	sources := filepath.Join(b.Dir, "src")
	if err := b.unpack(sources); err != nil {
		return Reply{}, err
	}
	if err := b.limit(); err != nil {
		return Reply{}, err
	}
	var said clipped
	err := b.compile(ctx, toolchain.Toolchain{CacheDir: b.CacheDir, Dir: sources, Exact: b.Exact, Stdout: &said, Stderr: &said})
	if err == nil {
		return Reply{Warnings: b.tidy(string(said.text), sources)}, nil
	}
	// The toolchain's other errors are about the program, unless they come from the system.
	_, isFile := errors.AsType[*fs.PathError](err)
	if isFile && !errors.Is(err, unix.EFBIG) || killedFromOutside(err) {
		return Reply{}, err
	}
	if !errors.Is(err, toolchain.ErrFailed) || len(said.text) == 0 {
		said.text = fmt.Appendln(said.text, err)
	}
	return Reply{Refused: b.tidy(string(said.text), sources)}, nil
}

func killedFromOutside(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return false
	}
	signal := exit.Sys().(syscall.WaitStatus).Signal()
	return signal == unix.SIGKILL || signal == unix.SIGTERM
}

func (b *Build) unpack(dir string) error {
	files := b.Program.Files
	if b.Program.Language == submission.Go && files["go.mod"] == nil {
		files["go.mod"] = []byte("module program\n\ngo 1.24\n")
	}
	for name, content := range files {
		if b.Program.Language == submission.Go && filepath.Ext(name) != ".go" && name != "go.mod" {
			continue // the go command refuses a package with C in it
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// limit binds this process, and so the compilers that it starts.
func (b *Build) limit() error {
	limits := map[int]uint64{unix.RLIMIT_CPU: uint64(b.Time / time.Second), unix.RLIMIT_FSIZE: buildFile, unix.RLIMIT_CORE: 0}
	if runtime.GOOS == "linux" { // where it covers mapped memory, and leaves out what Go only reserves
		limits[unix.RLIMIT_DATA] = buildMemory
	}
	for resource, most := range limits {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		most = min(most, limit.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}); err != nil {
			return fmt.Errorf("limit the compiler: %w", err)
		}
	}
	if !b.Confine {
		return nil
	}
	writable := []string{b.Dir}
	if b.Program.Language == submission.Go {
		// Go source cannot name a file outside its own folder, so submissions may share the compiled library.
		writable = append(writable, b.goCache())
	}
	readable := slices.Concat(b.Readable, SystemLibraries, []string{filepath.Join(b.CacheDir, "build")})
	return confine.Compiler(readable, writable)
}
