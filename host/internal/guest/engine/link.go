package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"wrun/abi"
	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
)

// signature is a function's type, with one letter a value.
type signature struct{ params, results string }

var letters = map[api.ValueType]byte{
	api.ValueTypeI32: 'i', api.ValueTypeI64: 'I', api.ValueTypeF32: 'f', api.ValueTypeF64: 'F',
}

func signatureOf(f api.FunctionDefinition) signature {
	spell := func(types []api.ValueType) string {
		word := make([]byte, len(types))
		for i, t := range types {
			word[i] = max(letters[t], '?')
		}
		return string(word)
	}
	return signature{spell(f.ParamTypes()), spell(f.ResultTypes())}
}

func (s signature) String() string {
	names := strings.NewReplacer("i", "i32 ", "I", "i64 ", "f", "f32 ", "F", "f64 ", "?", "other ")
	return fmt.Sprintf("(%.200s) -> (%.200s)",
		strings.TrimSpace(names.Replace(s.params)), strings.TrimSpace(names.Replace(s.results)))
}

// mpiFunction is a type and not a closure, which spares every call a frame.
type mpiFunction struct{ binding.Import }

func (f *mpiFunction) Call(ctx context.Context, stack []uint64) {
	g := ctx.(*instance).guest
	// A loop of long calls that never wait could take minutes to use up its turn.
	if g.flushing || g.task.IsStopped() {
		panic(sched.ErrStopped)
	}
	if g.world != nil {
		g.callSeeded(f, stack)
		return
	}
	if g.process.HasOutput() {
		g.passOutput(f)
	}
	f.Import.Call(g.rank, stack)
}

// passOutput sees to it that what a rank has printed comes before whatever its call causes.
func (g *Guest) passOutput(f *mpiFunction) {
	g.collectOutput()
	if !f.Local {
		g.process.ShareLines()
	}
}

// waitingName returns the name that a profile has for an import that may wait, or "".
func waitingName(module, name string, f api.GoFunction) string {
	switch call, isMPI := f.(*mpiFunction); {
	case isMPI && !call.Local:
		return name
	case module == abi.ThreadsModule && name == "wait":
		return job.ThreadWait
	case module == wasi.ImportModule && name == "poll_oneoff":
		return job.SleepCall
	}
	return ""
}

// resolve returns the host function that serves an import.
func (m *Module) resolve(module, name string) (api.GoFunction, signature, error) {
	switch {
	case module == rewrite.YieldModule && name == rewrite.CheckName:
		return api.GoFunc(serveCheck), signature{"iIIII", "I"}, nil
	case module == rewrite.YieldModule:
		return api.GoFunc(func(ctx context.Context, _ []uint64) { ctx.(*instance).guest.nextTurn() }), signature{}, nil
	case module == abi.ThreadsModule && m.layout == abi.Wasm64:
		if f, ok := threadImports[name]; ok {
			return api.GoFunc(func(ctx context.Context, stack []uint64) { f.call(ctx.(*instance).guest, stack) }), f.signature, nil
		}
	case module == wasi.ImportModule, module == wasi.ExtraModule:
		if f, ok := wasi.Lookup(module, name); ok {
			return api.GoFunc(func(ctx context.Context, stack []uint64) {
				f.Call(ctx.(*instance).guest.process, stack)
			}), signature{f.Params, f.Results}, nil
		}
	case module == m.layout.ImportModule:
		f, ok := binding.Lookup(m.layout, name)
		if !ok {
			return nil, signature{}, fmt.Errorf("the module imports %.80q, which this wrun does not implement", name)
		}
		return &mpiFunction{f}, signature{f.Params, f.Results}, nil
	case abi.IsImportModule(module):
		return nil, signature{}, fmt.Errorf("the module imports MPI from %s, but its memory is %d-bit, which goes with %s",
			module, 8*m.layout.PointerSize, m.layout.ImportModule)
	case strings.HasPrefix(module, "wrun_mpi_"):
		return nil, signature{}, fmt.Errorf("the module was built for the ABI %.40q, but this wrun has %q and %q: build it again",
			module, abi.ImportModule32, abi.ImportModule64)
	}
	return nil, signature{}, fmt.Errorf("the module imports %.80q from %.80q, which wrun does not provide", name, module)
}

// link instantiates host modules with just the functions that the module imports: wazero compiles a stub for
// each, and all of MPI would cost every run tens of milliseconds.
func (m *Module) link(ctx context.Context) error {
	builders := map[string]wazero.HostModuleBuilder{}
	for _, imported := range m.compiled.ImportedFunctions() {
		module, name, _ := imported.Import()
		f, want, err := m.resolve(module, name)
		if err != nil {
			return err
		}
		if got := signatureOf(imported); got != want {
			return fmt.Errorf("the module imports %s as %s, but its type is %s", name, got, want)
		}
		if call := waitingName(module, name, f); call != "" && m.isProfiled {
			f = profileWaits(call, f)
		}
		if m.isChecked && module == wasi.ImportModule {
			f = recordBuffers(name, len(want.params), f)
		}
		if m.hasThreads {
			f = withLock(f)
		}
		if builders[module] == nil {
			builders[module] = m.runtime.NewHostModuleBuilder(module)
		}
		builders[module].NewFunctionBuilder().WithGoFunction(f, imported.ParamTypes(), imported.ResultTypes()).Export(name)
	}
	if m.isProfiled {
		ctx = experimental.WithFunctionListenerFactory(ctx, stackListener{})
	}
	for module, b := range builders {
		compiled, err := b.Compile(ctx)
		if err == nil {
			_, err = m.runtime.InstantiateModule(ctx, compiled, instanceConfig.WithName(module))
		}
		if err != nil {
			return fmt.Errorf("link the module with %s: %w", module, err)
		}
	}
	return nil
}
