package toolchain

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wrun/toolchain/internal/llvmir"
)

// lenientFlags make warnings of what gcc 12 only warns of, and pass over gcc's
// own options.
var lenientFlags = []string{
	"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
	"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
	"-Wno-error=incompatible-pointer-types", "-Wno-error=incompatible-function-pointer-types",
	"-Wno-error=return-mismatch", "-Wno-error=c++11-narrowing", "-Wno-error=register",
}

// defaultOptimization is for users who name no level. Their programs were tried
// unoptimised, so it avoids the assumptions that break such programs most often.
var defaultOptimization = []string{"-O2", "-fno-strict-aliasing", "-fno-strict-return"}

// cIncludeFlags find MPI and the C library. The sysroot's own search would also
// let in the machine's native headers.
func (d *driver) cIncludeFlags() []string {
	return []string{
		"-nostdlibinc",
		"-isystem", filepath.Join(d.sdk, "c"),
		"-idirafter", filepath.Join(d.sdk, "c", "compat"),
		"-idirafter", d.clang.includeDir(),
		"-D_WASI_EMULATED_SIGNAL", "-D_WASI_EMULATED_MMAN", "-D_WASI_EMULATED_PROCESS_CLOCKS", "-D_WASI_EMULATED_GETPID",
	}
}

// cFlags are wrun's flags for a unit followed by the user's, which override them.
func (d *driver) cFlags(u unit) ([]string, error) {
	flags := slices.Concat(d.cIncludeFlags(), lenientFlags)
	if u.language == CXX {
		headers, err := d.clang.cxxIncludeDir()
		if err != nil {
			return nil, err
		}
		flags = append(flags, "-isystem", filepath.Join(d.sdk, "c", "compat", "c++"), "-isystem", headers, "-fignore-exceptions", "-D_GNU_SOURCE")
	}
	if !u.inv.optimized {
		flags = append(flags, defaultOptimization...)
	}
	if u.inv.openMP {
		flags = append(flags, "-D_OPENMP=201511", "-Wno-source-uses-openmp", "-Wno-unknown-pragmas")
	}
	return slices.Concat(flags, []string{"-gline-tables-only"}, u.inv.flags), nil
}

// compileC goes by way of IR, which it edits between the front end and the optimiser.
func (d *driver) compileC(ctx context.Context, u unit) error {
	flags, err := d.cFlags(u)
	if err != nil {
		return err
	}
	front := slices.Concat(d.clang.targetFlags(), flags, u.inv.depFlags, []string{"-x", map[Language]string{C: "c", CXX: "c++"}[u.language], u.arg})
	irFile := u.scratch + ".ll"
	if u.inv.stage == stageFront {
		front = append(front, "-o", cmp.Or(u.output, "-"))
	} else {
		front = append(front, u.dependencyNames()...)
		front = append(front, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-o", irFile)
	}
	cmd := d.command(ctx, d.clang.path, front...)
	if u.arg == "-" {
		cmd.Stdin = d.Stdin
	}
	if err := run(cmd); err != nil || u.inv.stage == stageFront {
		return err
	}
	text, err := os.ReadFile(irFile)
	if err != nil {
		return err
	}
	ir := llvmir.StandardMain(string(text))
	if !u.inv.optimized {
		ir = llvmir.KeepPolls(ir)
	}
	return d.assemble(ctx, u, ir, flags)
}

// dependencyNames keeps clang from naming a dependency file, and the target in
// it, after the temporary IR file.
func (u unit) dependencyNames() []string {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(u.inv.depFlags, func(flag string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
		})
	}
	if !has("-MD", "-MMD") {
		return nil
	}
	target := cmp.Or(u.inv.output, withExtension(filepath.Base(u.arg), ".o"))
	var names []string
	if !has("-MF") {
		names = append(names, "-MF", withExtension(target, ".d"))
	}
	if !has("-MT", "-MQ") {
		names = append(names, "-MQ", target)
	}
	return names
}
