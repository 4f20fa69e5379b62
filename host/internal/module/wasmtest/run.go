package wasmtest

import (
	"bytes"
	"context"
	"errors"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
)

// ErrStopped ends a run that has used all its steps.
var ErrStopped = errors.New("out of steps")

// Program is a compiled module, original or rewritten. Its MPI calls only note their sites.
type Program struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	current  *Run
}

// Run says how to run a program once, and what came of it.
type Run struct {
	Export   string   // "_start" if empty
	Params   []uint64 // of the export
	Args     []string
	Quantum  int64 // 1<<20 if zero
	MaxSteps int64 // no limit if zero

	Results []uint64
	Err     error
	Output  bytes.Buffer
	Module  api.Module
	Steps   int64
	Yields  int
	Sites   []job.Site // of each MPI call

	granted int64
}

// Rewrite rewrites a module that must be accepted.
func Rewrite(t TB, module []byte) *rewrite.Module {
	t.Helper()
	m, err := rewrite.Rewrite(module, rewrite.Options{})
	if err != nil {
		t.Fatalf("rewriting: %v", err)
	}
	return m
}

// Compile compiles a module that must be valid. The caller closes it.
func Compile(t TB, module []byte) *Program {
	t.Helper()
	ctx := context.Background()
	p := &Program{runtime: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(rewrite.Features))}
	var err error
	if p.compiled, err = p.runtime.CompileModule(ctx, module); err != nil {
		t.Fatalf("compiling: %v", err)
	}
	own := p.runtime.NewHostModuleBuilder(rewrite.YieldModule)
	own.NewFunctionBuilder().WithGoFunction(api.GoFunc(p.yield), nil, nil).Export(rewrite.YieldName)
	_, ownErr := own.Instantiate(ctx)
	mpiErr := errors.Join(p.provideMPI(ctx, abi.ImportModule32), p.provideMPI(ctx, abi.ImportModule64), p.provideMPI(ctx, abi.ThreadsModule))
	_, wasiErr := wasi_snapshot_preview1.Instantiate(ctx, p.runtime)
	if err := errors.Join(ownErr, mpiErr, wasiErr); err != nil {
		t.Fatalf("instantiating the host: %v", err)
	}
	return p
}

func (p *Program) provideMPI(ctx context.Context, version string) error {
	mpi := p.runtime.NewHostModuleBuilder(version)
	for _, f := range p.compiled.ImportedFunctions() {
		if from, name, _ := f.Import(); from == version {
			mpi.NewFunctionBuilder().WithGoFunction(api.GoFunc(p.noteSite), f.ParamTypes(), f.ResultTypes()).Export(name)
		}
	}
	_, err := mpi.Instantiate(ctx)
	return err
}

// Close frees the program and its instances.
func (p *Program) Close() { _ = p.runtime.Close(context.Background()) }

// Run runs the program in a new instance, and fills in the results.
func (p *Program) Run(t TB, r *Run) *Run {
	t.Helper()
	ctx := context.Background()
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithArgs(append([]string{"program"}, r.Args...)...).WithStdout(&r.Output).WithStderr(&r.Output)
	r.Module, r.Err = p.runtime.InstantiateModule(ctx, p.compiled, config)
	if r.Err != nil {
		t.Fatalf("instantiating: %v", r.Err)
	}
	p.current = r
	if r.Export == "" {
		r.Export = "_start"
	}
	if r.Quantum == 0 {
		r.Quantum = 1 << 20
	}
	r.Results, r.Err = r.Module.ExportedFunction(r.Export).Call(ctx, r.Params...)
	if exit, ok := errors.AsType[*sys.ExitError](r.Err); ok && exit.ExitCode() == 0 {
		r.Err = nil
	}
	if budget := r.Module.ExportedGlobal(rewrite.BudgetExport); budget != nil {
		r.Steps = r.granted - int64(budget.Get())
	}
	return r
}

// Site is the latest site that the rewritten module recorded.
func (r *Run) Site() job.Site { return job.Site(r.Module.ExportedGlobal(rewrite.SiteExport).Get()) }

func (p *Program) yield(context.Context, []uint64) {
	r := p.current
	if r.MaxSteps > 0 && r.granted >= r.MaxSteps {
		panic(ErrStopped)
	}
	budget := r.Module.ExportedGlobal(rewrite.BudgetExport).(api.MutableGlobal)
	budget.Set(budget.Get() + uint64(r.Quantum))
	r.granted += r.Quantum
	r.Yields++
}

func (p *Program) noteSite(_ context.Context, stack []uint64) {
	p.current.Sites = append(p.current.Sites, p.current.Site())
	clear(stack)
}
