// Package engine compiles modules with wazero and runs them as guests. It is the only user of wazero's runtime.
package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/abi"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/module/debuginfo"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/tools/record"
	"wrun/internal/cache"
)

// Module is a compiled program, from which any number of guests can be made.
type Module struct {
	code     wazero.CompilationCache
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	debug    *debuginfo.Info
	layout   abi.Layout
	isGo     bool

	hasThreads bool
	segments   []rewrite.Segment // if it has

	isProfiled bool
	isChecked  bool
	build      rewrite.Build
	program    record.Program
}

// instanceConfig leaves wazero's own WASI state empty. Its default random source alone takes 5 KB a rank.
var instanceConfig = wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(rand.Reader)

// Options says how to compile a module.
type Options struct {
	CacheDir string // may be ""
	Check    bool   // its guests have their loads and stores checked, as they do anyway if it was built to want that
	Profile  bool   // they can be given a profile
}

// Compile checks, rewrites and compiles a module. Its error is one line.
func Compile(binary []byte, opt Options) (_ *Module, err error) {
	store := cache.Store{Dir: opt.CacheDir}
	rewritten, err := rewriteCached(binary, store, opt.Check)
	if err != nil {
		return nil, &job.Refusal{Err: err}
	}
	ctx := context.Background()
	m := &Module{code: compilationCache(store), debug: debuginfo.New(binary, rewritten)}
	m.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().
		WithCoreFeatures(rewrite.Features).
		WithMemoryLimitPages(memory.MaxSize/memory.PageSize+1). // a guest's reservation holds back the last page
		WithCompilationCache(m.code))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("cannot compile the module: %s", firstLine(fmt.Sprint(p)))
		} else if err != nil {
			err = &job.Refusal{Err: err}
		}
		if err != nil {
			m.Close()
		}
	}()
	// Each worker has start-up costs that a small module would not win back.
	const bytesAWorker = 128 << 10
	workers := min(runtime.GOMAXPROCS(0), 1+len(rewritten.Binary)/bytesAWorker)
	m.compiled, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, workers), rewritten.Binary)
	if err != nil {
		return nil, fmt.Errorf("invalid WebAssembly module: %s", firstLine(err.Error()))
	}
	m.build = rewritten.Build
	m.isProfiled = opt.Profile
	m.isChecked = opt.Check || m.build == rewrite.SanitizedBuild
	m.program = record.Program{Walks: rewritten.Walks, Line: m.debug.Line}
	m.layout = abi.Wasm32
	if rewritten.Wide {
		m.layout = abi.Wasm64
	}
	m.hasThreads = rewritten.HasThreads
	m.segments = rewritten.Segments
	if err := m.link(ctx); err != nil {
		return nil, err
	}
	if err := m.checkExports(); err != nil {
		return nil, err
	}
	// Go's linker puts this section first.
	m.isGo = bytes.Contains(binary[:min(len(binary), 32)], []byte("go:buildid"))
	return m, nil
}

// Layout returns the version of the ABI that the module has.
func (m *Module) Layout() abi.Layout { return m.layout }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func rewriteCached(binary []byte, store cache.Store, checked bool) (*rewrite.Module, error) {
	digest := sha256.New()
	fmt.Fprintln(digest, rewrite.Version, buildStamp(), checked)
	digest.Write(binary)
	key := cache.Key(digest.Sum(nil))
	m := new(rewrite.Module)
	if data, ok := store.Load(key); ok && m.UnmarshalBinary(data) == nil {
		return m, nil
	}
	options := debuginfo.Survey(binary)
	options.Check = checked || options.Build == rewrite.SanitizedBuild
	m, err := rewrite.Rewrite(binary, options)
	if err != nil {
		return nil, err
	}
	data, err := m.MarshalBinary()
	if err != nil {
		return nil, err
	}
	store.Save(key, data)
	return m, nil
}

// buildStamp tells builds of wrun apart, so that one never trusts another's rewriting. Machine code is keyed by
// the rewritten bytes, and outlives the build.
func buildStamp() int64 {
	name, _ := os.Executable()
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano() + info.Size()
}

// The functions that the host calls in a guest.
const (
	mainExport     = "_start"
	allocExport    = "wrun_alloc"
	freeExport     = "wrun_free"
	callbackExport = "wrun_callback"
	flushExport    = "wrun_flush"
	shortcutExport = "wrun_shortcut"
	uncaughtExport = "wrun_uncaught"
	refusedExport  = "wrun_refused"
	outboxExport   = "wrun_outbox"
	threadExport   = "wrun_thread"
)

// exportTypes has a p for each value that is as wide as a pointer.
var exportTypes = []struct {
	name string
	signature
}{
	{mainExport, signature{}},
	{allocExport, signature{"pp", "p"}},
	{freeExport, signature{"p", ""}},
	{callbackExport, signature{"ippppppp", "i"}},
	{flushExport, signature{}},
	{uncaughtExport, signature{"p", ""}},
	{refusedExport, signature{"", "I"}},
	{shortcutExport, signature{"", "p"}},
	{threadExport, signature{"p", ""}},
	{outboxExport, signature{"", "p"}},
}

func (m *Module) exports(name string) bool { return m.compiled.ExportedFunctions()[name] != nil }

func (m *Module) checkExports() error {
	functions := m.compiled.ExportedFunctions()
	if functions[mainExport] == nil {
		return errors.New("the module exports no _start function: it is a library, not a program")
	}
	for _, want := range exportTypes {
		f := functions[want.name]
		if f == nil {
			continue
		}
		wanted := signature{m.layout.Types(want.params), m.layout.Types(want.results)}
		if got := signatureOf(f); got != wanted {
			return fmt.Errorf("the module exports %s as %s, but wrun calls it as %s", want.name, got, wanted)
		}
		if _, _, imported := f.Import(); imported {
			return fmt.Errorf("the module exports an import as %s, which must be a function of its own", want.name)
		}
	}
	return nil
}

// WantsRebuild reports whether the checker would find more in the module if it had been built for that.
func (m *Module) WantsRebuild() bool { return m.build == rewrite.PlainBuild && m.exports(flushExport) }

// IgnoresPWD reports that the module was built without wrun's SDK or Go, which both start in $PWD.
func (m *Module) IgnoresPWD() bool { return !m.isGo && !m.exports(flushExport) }

// Close frees the module's code. None of its guests may run again.
func (m *Module) Close() {
	// Closing can fail only for files, and wazero holds none of ours.
	_ = m.runtime.Close(context.Background())
	_ = m.code.Close(context.Background())
}
