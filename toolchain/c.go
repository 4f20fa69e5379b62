package toolchain

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/llvmir"
)

// lenientFlags make warnings of what gcc 12 only warns of, and pass over gcc's
// own options.
var lenientFlags = []string{
	"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
	"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
	"-Wno-error=incompatible-pointer-types", "-Wno-error=incompatible-function-pointer-types",
	"-Wno-error=return-mismatch", "-Wno-error=c++11-narrowing", "-Wno-error=register",
	"-Wno-error=reserved-user-defined-literal", "-Wno-vla-cxx-extension", "-Wno-error=deprecated-non-prototype",
	// clang takes intmax_t for long long, where Linux has long.
	"-Wno-error=format",
}

// defaultOptimization is for users who name no level. Their programs were tried
// unoptimised, so it avoids the assumptions that break such programs most often.
// It also keeps malloc a call, so that --check sees a read of a block that was never set.
var defaultOptimization = []string{"-O2", "-fno-strict-aliasing", "-fno-strict-return", "-fno-builtin-malloc"}

// cIncludeFlags find MPI and the C library. The SDK's include folder adds what glibc has beyond musl.
func (d *driver) cIncludeFlags() []string {
	own := []string{"-isystem", filepath.Join(d.sdk, "c"), "-idirafter", filepath.Join(d.sdk, "c", "include")}
	return append(own, d.sysroot.CFlags()...)
}

// cxxIncludeFlags find the C++ library.
func (d *driver) cxxIncludeFlags() []string {
	return append([]string{"-isystem", filepath.Join(d.sdk, "c", "include", "c++")}, d.sysroot.CXXFlags()...)
}

// cFlags are wrun's flags for a unit followed by the user's, which override them.
func (d *driver) cFlags(u unit) []string {
	flags := slices.Concat(d.cIncludeFlags(), lenientFlags)
	if u.language == CXX {
		flags = append(flags, d.cxxIncludeFlags()...)
	}
	if !u.inv.optimized {
		flags = append(flags, defaultOptimization...)
	}
	if u.inv.openMP {
		flags = append(flags, "-fopenmp=libomp")
	}
	flags = slices.Concat(flags, []string{"-gline-tables-only"}, u.inv.flags)
	if u.inv.exact {
		flags = append(flags, "-g")
	}
	if u.inv.lastFlag("-fsanitize=") != "" { // the SDK has no part for these two
		flags = append(flags, "-fno-sanitize=vptr,function")
	}
	return flags
}

// compileC goes by way of IR, which it edits between the front end and the optimiser.
func (d *driver) compileC(ctx context.Context, u unit) error {
	front, err := d.newFrontEnd(u)
	if err != nil {
		return err
	}
	if u.inv.stage == stageFront {
		return front.run(ctx, []string{"-o", cmp.Or(u.output, "-")})
	}
	ir, err := front.ir(ctx)
	if err != nil {
		return err
	}
	// WebAssembly has no common symbols, which -fcommon asks for. Weak ones merge in the same way.
	ir = llvmir.StandardMain(commonSymbol().ReplaceAllString(ir, "$1 = weak "))
	ir = llvmir.WidenVariadics(llvmir.PassRegionCallers(ir))
	if !u.inv.optimized {
		ir = llvmir.KeepPolls(ir)
		// That a new block overlaps nothing still holds, and lets loops over it be vectorised.
		ir = strings.Replace(ir, "\ndeclare ptr @malloc(", "\ndeclare noalias ptr @malloc(", 1)
	}
	return d.assemble(ctx, u, ir, front.flags)
}

var commonSymbol = pattern.New(`(\n@\S+) = common `)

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
