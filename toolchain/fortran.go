package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/hlfir"
	"wrun/toolchain/internal/llvmir"
	"wrun/toolchain/internal/sysroot"
)

// flang has no WebAssembly target, so a file passes through two that lay out data as wasm64 does.
const (
	// frontTriple is for reading the source. The intrinsic modules that come with flang name every kind of real that
	// its host has, and no other target has them all.
	frontTriple = "x86_64-unknown-linux-gnu"
	// lowerTriple is for making LLVM's IR. Its calling convention is the one that llvmir.FromFlang can undo.
	lowerTriple = "aarch64-unknown-linux-gnu"
)

// A fortranUnit is one Fortran file on its way through flang.
type fortranUnit struct {
	*driver
	unit
	fortranOptions
	flang   *flang
	modules string // the folder of the SDK's modules
	inSDK   bool
	// definesMPI says that the file has its own MPI_Send or the like, which the interfaces of mpif.h would clash with.
	definesMPI bool
}

// compileFortran makes a unit's output.
func (d *driver) compileFortran(ctx context.Context, u unit) error {
	options, err := parseFortranFlags(u)
	if err != nil {
		return err
	}
	compiler, err := findFlang()
	if err != nil {
		return err
	}
	modules, _, err := d.fortranModules(ctx, compiler)
	if err != nil {
		return err
	}
	if u.arg == "-" {
		u.arg = u.scratch + ".f90"
		if err := d.saveStdin(u.arg); err != nil {
			return err
		}
	}
	f := &fortranUnit{driver: d, unit: u, fortranOptions: options, flang: compiler, modules: modules}
	f.definesMPI = definesMPICall(d.path(u.arg))
	switch {
	case f.hasFlag("-M"), f.hasFlag("-MM"):
		return f.writeRule(ctx, u.output)
	case f.hasFlag("-E"):
		return f.runFront(ctx, f.Stderr, "-E", "-o", cmp.Or(u.output, "-"))
	case f.hasFlag("-fsyntax-only"):
		return f.runFront(ctx, f.Stderr, "-fsyntax-only")
	}
	if len(f.unchecked) > 0 {
		d.note("%s is built without the checks of %s, which flang does not have", u.arg, strings.Join(f.unchecked, " "))
	}
	if err := f.build(ctx); err != nil {
		return err
	}
	if slices.Contains(u.inv.depFlags, "-MD") || slices.Contains(u.inv.depFlags, "-MMD") {
		return f.writeRule(ctx, withExtension(f.target(), ".d"))
	}
	return nil
}

func (d *driver) saveStdin(name string) error {
	if d.Stdin == nil {
		return os.WriteFile(name, nil, 0o644)
	}
	text, err := io.ReadAll(d.Stdin)
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o644)
}

func (f *fortranUnit) hasFlag(flag string) bool { return slices.Contains(f.inv.flags, flag) }

// searchPath is where includes and modules are looked for, after the current folder. The SDK comes first,
// so that a -I that is left from a native build does not bring in another MPI.
func (f *fortranUnit) searchPath() []string {
	header := filepath.Join(f.sdk, "fortran")
	if f.definesMPI {
		header = filepath.Join(header, "implicit")
	}
	return slices.Concat([]string{header, f.modules, filepath.Dir(f.arg)}, f.folders, []string{cmp.Or(f.moduleDir, ".")})
}

// frontArguments run flang's front end on the source.
func (f *fortranUnit) frontArguments(action ...string) []string {
	args := []string{"-fc1", "-triple", frontTriple, "-U__x86_64__", "-U__x86_64", "-D__wasm__", "-D__LP64__", "-ffp-contract=off"}
	// flang would warn of each MPI call in a procedure that does not see the interfaces of mpif.h, if another one does.
	args = append(args, "-Wno-external-interface-mismatch")
	for _, folder := range f.searchPath() {
		args = append(args, "-I", folder)
	}
	return slices.Concat(args, []string{"-module-dir", cmp.Or(f.moduleDir, ".")}, f.source, f.meaning, action, []string{"-x", "f95", f.arg})
}

func (f *fortranUnit) runFront(ctx context.Context, messages io.Writer, action ...string) error {
	cmd := f.command(ctx, f.flang.path, f.frontArguments(action...)...)
	var said bytes.Buffer
	cmd.Stderr = &said
	err := run(cmd)
	_, _ = messages.Write(versionWarning().ReplaceAll(said.Bytes(), nil))
	return err
}

// versionWarning comes with every file, and has no flag. The user did not choose that version.
var versionWarning = pattern.New(`(?m)^warning: OpenMP support for version \d+ in flang is still incomplete\n`)

func (f *fortranUnit) build(ctx context.Context) error {
	high, err := f.highLevelIR(ctx)
	if err != nil {
		return err
	}
	if f.bounds {
		high = hlfir.CheckSubscripts(high)
	}
	ir, err := f.lower(ctx, high)
	if err != nil {
		return err
	}
	ir = llvmir.WidenVariadics(llvmir.PassRegionCallers(llvmir.StandardMain(llvmir.FromFlang(ir))))
	if f.inv.exact && f.inv.openMP {
		ir = llvmir.DropIdleAccesses(ir)
	}
	if !f.inv.optimized {
		ir = llvmir.KeepPolls(ir)
	}
	return f.assembleWith(ctx, f.runOwnClang, f.unit, ir, []string{f.level})
}

// runOwnClang runs the clang that comes with flang.
func (f *fortranUnit) runOwnClang(ctx context.Context, args ...[]string) error {
	return run(f.command(ctx, f.flang.clang, slices.Concat(sysroot.TargetFlags, slices.Concat(args...))...))
}

// flangLevel decides whether array expressions become loops, or calls of the runtime. The checker sees only loops.
func (f *fortranUnit) flangLevel() string {
	if f.level == "-O0" && !f.inv.exact {
		return "-O0"
	}
	return "-O2"
}

// flang 22 makes wrong loops of these for an array whose lower bound is not 1.
var shift = pattern.New(`hlfir\.(?:cshift|eoshift) `)

// highLevelIR returns the source in flang's HLFIR, which does not yet depend on a calling convention.
func (f *fortranUnit) highLevelIR(ctx context.Context) (string, error) {
	file := f.scratch + ".mlir"
	// Through the runtime, allocate finds what is already allocated and sizes that overflow.
	action := []string{f.flangLevel(), "-emit-hlfir", "-mmlir", "-mlir-print-debuginfo", "-mllvm", "-use-alloc-runtime", "-o", file}
	if err := f.runFront(ctx, f.Stderr, action...); err != nil {
		return "", err
	}
	high, err := os.ReadFile(file)
	if err != nil || f.flangLevel() == "-O0" || !shift().Match(high) {
		return string(high), err
	}
	if err := f.runFront(ctx, io.Discard, append(action, "-mllvm", "-use-hlfir-intrinsic-ops=false")...); err != nil {
		return "", err
	}
	high, err = os.ReadFile(file)
	return string(high), err
}

// largestStackArray is the most elements that a local array may have on the stack. gfortran has a like limit.
const largestStackArray = "8192"

// wideReals are the kinds that WebAssembly and the runtime lack, by their types in LLVM. Some builds of flang refuse the second themselves.
var wideReals = []struct {
	name, kind string
	use        pattern.Lazy
}{
	{"x86_fp80", "real(10)", pattern.New(`(?m)^(?:define|  |@)[^"\n]*\bx86_fp80\b`)},
	{"fp128", "real(16)", pattern.New(`(?m)^(?:define|  |@)[^"\n]*\bfp128\b`)},
}

// lower returns LLVM's IR, which LLVM has not yet optimised.
func (f *fortranUnit) lower(ctx context.Context, high string) (string, error) {
	high = strings.Replace(high, `llvm.target_triple = "`+frontTriple, `llvm.target_triple = "`+lowerTriple, 1)
	if err := os.WriteFile(f.scratch+".mlir", []byte(high), 0o644); err != nil {
		return "", err
	}
	args := []string{
		"-fc1", "-triple", lowerTriple, f.flangLevel(), "-ffp-contract=off", "-emit-llvm", f.scratch + ".mlir", "-o", "-",
		"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false",
		"-mmlir", "-fdynamic-heap-array", "-mmlir", "-fstack-array-size=" + largestStackArray,
		// The runtime must make the copy of a section, so that a nonblocking call can keep it.
		"-mmlir", "-no-inline-hlfir-copy-in",
	}
	// Code without lines is not the user's, and a report names the line that called it.
	if f.inv.showsVariables() {
		args = append(args, "-debug-info-kind=standalone")
	} else if !f.inSDK {
		args = append(args, "-debug-info-kind=line-tables-only")
	}
	for _, flag := range []string{"-fno-underscoring", "-fwrapv", "-fopenmp"} {
		if slices.Contains(f.meaning, flag) {
			args = append(args, flag)
		}
	}
	var ir strings.Builder
	cmd := f.command(ctx, f.flang.path, args...)
	cmd.Stdout = &ir
	if err := run(cmd); err != nil {
		return "", err
	}
	for _, wide := range wideReals {
		if strings.Contains(ir.String(), wide.name) && wide.use.MatchString(ir.String()) {
			return "", fmt.Errorf("%s uses %s, but the widest real in WebAssembly is real(8)", f.arg, wide.kind)
		}
	}
	// flang says that variables are declared in the file that it has just read.
	return llvmir.RenameFile(ir.String(), f.scratch+".mlir", f.arg), nil
}

// queryFortran answers --version and the other flags that need no input.
func (d *driver) queryFortran(ctx context.Context, inv *invocation) error {
	compiler, err := findFlang()
	if err != nil {
		return err
	}
	return run(d.command(ctx, compiler.path, inv.flags...))
}
