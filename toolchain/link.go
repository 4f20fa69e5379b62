package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"wrun/abi"
	"wrun/internal/pattern"
	"wrun/toolchain/internal/sysroot"
)

// defaultStack is Linux's.
const defaultStack = 8 << 20

var linkFlags = []string{
	"wasm-ld", "-mwasm64",
	// With the stack first, an overflow traps instead of running over the data.
	"--stack-first",
	// MPI_COMM_DUP_FN is 1, so no function may have that address.
	"--table-base=16",
	"--export-if-defined=__c_longjmp", "--export-if-defined=__tls_base",
	"--trace-symbol=__main_void", "--trace-symbol=__main_argc_argv",
}

// linkerArgs turns the inputs into the linker's own arguments.
func linkerArgs(inputs []string) ([]string, error) {
	var args []string
	stack := uint64(defaultStack)
	for _, in := range inputs {
		in = strings.TrimPrefix(in, "-Wl,")
		size, isStackSize := strings.CutPrefix(in, "stack-size=")
		switch {
		case isStackSize:
			bytes, err := strconv.ParseUint(size, 0, 31)
			if err != nil {
				return nil, fmt.Errorf("-z %s: the stack's size is a number of bytes, under 2 GiB", in)
			}
			stack = bytes
		case in != "-z":
			args = append(args, in)
		}
	}
	// The null guard is the far end of the stack.
	const alignment = 16
	return append(args, "-z", fmt.Sprint("stack-size=", abi.NullGuard+(stack+alignment-1)&^(alignment-1))), nil
}

// link joins the objects, archives and linker flags with the SDK.
func (d *driver) link(ctx context.Context, inv *invocation, inputs []string, scratch string) error {
	always, err := d.sdkObjects(ctx, "c/*.c")
	if err != nil {
		return err
	}
	onDemand, err := d.sdkObjects(ctx, "c/*/*.c", "c/*/*.cpp")
	if err != nil {
		return err
	}
	fortran, err := d.fortranObjects(ctx, inputs, scratch)
	if err != nil {
		return err
	}
	onDemand = append(onDemand, fortran...)
	args, err := linkerArgs(inputs)
	if err != nil {
		return err
	}
	// The linker takes each function from the first library that has it, so the SDK's replace musl's and libc++'s.
	libraries := []string{d.sysroot.Library(sysroot.LibCXX), d.sysroot.Library(sysroot.LibC), d.sysroot.Library(sysroot.Builtins)}
	args = slices.Concat(linkFlags, args, always, []string{"--start-lib"}, onDemand, []string{"--end-lib"}, libraries)
	output := cmp.Or(inv.output, "a.out")
	if err := d.runLinker(ctx, args, output, scratch); err != nil {
		return err
	}
	return d.makeRunnable(output)
}

// runLinker links, and does so again if calls disagree with their functions: see adapt.go.
func (d *driver) runLinker(ctx context.Context, args []string, output, scratch string) error {
	var said, traced bytes.Buffer
	link := func(more ...string) error {
		said.Reset()
		traced.Reset()
		cmd := d.command(ctx, d.zig, slices.Concat(args, more, []string{"-o", output})...)
		cmd.Stdout = &traced
		cmd.Stderr = &said
		return run(cmd)
	}
	err := link()
	mismatches := parseMismatches(said.String())
	if err == nil && len(mismatches) > 0 {
		err = link(keepFunctions(mismatches)...)
	}
	_, _ = d.Stdout.Write(traceOfMain().ReplaceAll(traced.Bytes(), nil))
	_, _ = d.Stderr.Write(mismatchWarning().ReplaceAll(said.Bytes(), nil))
	if err != nil {
		d.explain(said.String())
		return err
	}
	if err := secondMain(traced.String(), scratch); err != nil {
		_ = os.Remove(d.path(output))
		return err
	}
	d.warnOfGarbage(mismatches)
	return nil
}

var traceOfMain = pattern.New(`(?m)^(.*): ([a-z ]+) (__main_void|__main_argc_argv)\n`)

// secondMain reads the linker's trace. A main with parameters and one without are different symbols,
// so the linker itself would take both.
func secondMain(traced, scratch string) error {
	files := map[string]string{}
	for _, found := range traceOfMain().FindAllStringSubmatch(traced, -1) {
		file := found[1]
		// Natively a library's own main would not have been taken from its archive.
		if found[2] != "definition of" || strings.HasSuffix(file, "c-runtime-start.c.o") || strings.HasSuffix(file, ")") {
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
