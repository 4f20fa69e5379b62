package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"wrun/internal/pattern"
)

var linkFlags = []string{
	"-nostdlib",
	// With the stack first, an overflow traps instead of running over the data.
	"-Wl,--stack-first,-z,stack-size=8388608",
	// MPI_COMM_DUP_FN is 1, so no function may have that address.
	"-Wl,--table-base=16",
	"-Wl,--trace-symbol=__main_void,--trace-symbol=__main_argc_argv",
}

var libraries = []string{
	"-lc-printscan-long-double",
	"-lwasi-emulated-signal", "-lwasi-emulated-mman",
}

// openMPMarker is in every program that includes the SDK's omp.h.
const openMPMarker = "wrun: OpenMP has one thread"

// link joins the objects, archives and linker flags with the SDK.
func (d *driver) link(ctx context.Context, inv *invocation, inputs []string, scratch string) error {
	always, err := d.sdkObjects(ctx, "c/*.c")
	if err != nil {
		return err
	}
	onDemand, err := d.sdkObjects(ctx, "c/runtime/*.c")
	if err != nil {
		return err
	}
	fortran, err := d.fortranObjects(ctx, inputs, scratch)
	if err != nil {
		return err
	}
	onDemand = append(onDemand, fortran...)
	cxx := []string{"-L" + d.clang.library("noeh"), "-lc++", "-lc++abi"}
	if d.unwinds(inv) {
		cxx = []string{"-L" + d.clang.library(withExceptions), "-lc++", "-lc++abi", "-lunwind"}
		onDemand = slices.DeleteFunc(onDemand, func(object string) bool { return strings.HasSuffix(object, "exceptions.c.o") })
	}
	sdk := slices.Concat(always, []string{"-Wl,--start-lib"}, onDemand, []string{"-Wl,--end-lib"}, libraries)
	if inv.uses(CXX) {
		sdk = append(sdk, cxx...)
	}
	if threads := d.clang.library("libwasi-emulated-pthread.a"); exists(threads) {
		sdk = append(sdk, threads)
	}
	sdk = append(sdk, "-lc", d.clang.builtins)
	output := cmp.Or(inv.output, "a.out")
	if err := d.linkAdapting(ctx, inputs, sdk, output, scratch); err != nil {
		return err
	}
	module, err := os.ReadFile(d.path(output))
	if inv.openMP || bytes.Contains(module, []byte(openMPMarker)) {
		d.note("%s uses OpenMP, and will run with one thread a rank", output)
	}
	return err
}

// linkAdapting links again for as long as it can mend calls whose types differ
// from the function's.
func (d *driver) linkAdapting(ctx context.Context, inputs, sdk []string, output, scratch string) error {
	for {
		var said, traced bytes.Buffer
		cmd := d.command(ctx, d.clang.path, slices.Concat(d.clang.targetFlags(), linkFlags, inputs, sdk, []string{"-o", output})...)
		cmd.Stdout, cmd.Stderr = &traced, &said
		err := run(cmd)
		_, _ = d.Stdout.Write(traceOfMain().ReplaceAll(traced.Bytes(), nil))
		if clash := secondMain(traced.String(), scratch); err == nil && clash != nil {
			_ = os.Remove(d.path(output))
			return clash
		}
		mismatches := parseMismatches(said.String())
		if err != nil || len(mismatches) == 0 {
			_, _ = d.Stderr.Write(said.Bytes())
			if err != nil {
				d.explain(said.String())
			}
			return err
		}
		for _, m := range mismatches {
			if inputs, err = d.adapt(ctx, m, inputs, scratch); err != nil {
				_ = os.Remove(d.path(output)) // it would trap at the call
				return err
			}
		}
	}
}

var traceOfMain = pattern.New(`(?m)^(.*): ([a-z ]+) (__main_void|__main_argc_argv)\n`)

// secondMain reads the linker's trace. A main with parameters and one without are different symbols,
// so the linker itself would take both.
func secondMain(traced, scratch string) error {
	files := map[string]string{}
	for _, found := range traceOfMain().FindAllStringSubmatch(traced, -1) {
		file := found[1]
		if found[2] != "definition of" || strings.HasSuffix(file, "libc.a(__main_void.o)") {
			continue
		}
		if object, temporary := strings.CutPrefix(file, scratch+"/"); temporary {
			_, file, _ = strings.Cut(strings.TrimSuffix(object, ".o"), "-")
		}
		files[found[3]] = file
	}
	if len(files) < 2 {
		return nil
	}
	return fmt.Errorf("duplicate symbol: %s and %s both have a main", files["__main_void"], files["__main_argc_argv"])
}
