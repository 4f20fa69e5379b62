package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wrun/internal/shell"
	"wrun/toolchain/internal/llvmir"
)

// Compile does what mpicc, mpicxx or mpif90 would do with the arguments.
func (t Toolchain) Compile(ctx context.Context, language Language, args []string) error {
	inv, err := parseArgs(language, args)
	if err != nil {
		return err
	}
	resolved, err := t.resolved()
	if err != nil {
		return err
	}
	d, err := resolved.newDriver()
	if err != nil {
		return err
	}
	inv.exact = inv.exact || t.Exact
	switch inv.stage {
	case stageShow:
		return d.show(inv)
	case stageQuery:
		if inv.asksForLinker() {
			return d.printLinker()
		}
		if language == Fortran {
			return d.queryFortran(ctx, inv)
		}
		return d.runClang(ctx, inv.flags)
	default:
		return d.compile(ctx, inv)
	}
}

// A unit is one source file on its way to an object.
type unit struct {
	input
	inv     *invocation
	scratch string // a path to which extensions are added for temporary files
	output  string
}

func (d *driver) compile(ctx context.Context, inv *invocation) error {
	scratch, err := os.MkdirTemp("", "wrun-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var linked []string
	for i, in := range inv.inputs {
		if in.language == 0 {
			linked = append(linked, in.arg)
			continue
		}
		u := unit{input: in, inv: inv, scratch: filepath.Join(scratch, strconv.Itoa(i)+"-"+filepath.Base(in.arg))}
		switch inv.stage {
		case stageLink:
			u.output = u.scratch + ".o"
		case stageObject:
			u.output = cmp.Or(inv.output, withExtension(filepath.Base(in.arg), ".o"))
		case stageAssembly:
			u.output = cmp.Or(inv.output, withExtension(filepath.Base(in.arg), ".s"))
		default:
			u.output = inv.output
		}
		compile := d.compileC
		if in.language == Fortran {
			compile = d.compileFortran
		}
		if err := compile(ctx, u); err != nil {
			return err
		}
		linked = append(linked, u.output)
	}
	if inv.stage != stageLink {
		return nil
	}
	return d.link(ctx, inv, linked, scratch)
}

// assemble optimises a unit's IR and writes its output.
func (d *driver) assemble(ctx context.Context, u unit, ir string, flags []string) error {
	return d.assembleWith(ctx, d.runClang, u, ir, flags)
}

// assembleWith is assemble with another clang.
func (d *driver) assembleWith(ctx context.Context, clang func(context.Context, ...[]string) error, u unit, ir string, flags []string) error {
	ir, more := u.inv.prepareForReports(ir)
	flags = slices.Concat(flags, more)
	source := u.scratch + ".ll"
	if err := os.WriteFile(source, []byte(ir), 0o644); err != nil {
		return err
	}
	mode := "-c"
	if u.inv.stage == stageAssembly {
		mode = "-S"
	}
	flags = slices.Concat(flags, []string{"-Wno-override-module", source})
	if err := clang(ctx, flags, []string{mode, "-o", u.output}); err != nil {
		return err
	}
	mismatched := llvmir.MismatchedCallees(readIfRegular(d.path(u.output)))
	if len(mismatched) == 0 {
		return nil
	}
	// Some of these calls become direct only by optimisation, so they are edited after it.
	optimised := u.scratch + ".optimised.ll"
	if err := clang(ctx, flags, []string{"-w", "-S", "-emit-llvm", "-o", optimised}); err != nil {
		return err
	}
	text, err := os.ReadFile(optimised)
	if err != nil {
		return err
	}
	if err := os.WriteFile(source, []byte(llvmir.CallThroughPointers(string(text), mismatched)), 0o644); err != nil {
		return err
	}
	return clang(ctx, flags, []string{"-w", "-Xclang", "-disable-llvm-passes", mode, "-o", u.output})
}

// readIfRegular returns nothing for an output such as /dev/stdout, which cannot be read back.
func readIfRegular(name string) []byte {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(name)
	return content
}

// show answers the flags with which build systems ask an MPI compiler what it
// adds. Only wrun can link, so the answer is wrun's command and the headers.
func (d *driver) show(inv *invocation) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := []string{self, map[Language]string{C: "cc", CXX: "c++", Fortran: "fc"}[inv.language]}
	words := []string{"-I" + filepath.Join(d.sdk, map[bool]string{false: "c", true: "fortran"}[inv.language == Fortran])}
	switch {
	case strings.HasSuffix(inv.show, ":link"):
		words = nil
	case !strings.HasSuffix(inv.show, ":compile"):
		words = slices.Concat(command, words, inv.flags)
		for _, in := range inv.inputs {
			words = append(words, in.arg)
		}
	}
	_, err = fmt.Fprintln(d.Stdout, shell.Join(words...))
	return err
}

func withExtension(name, extension string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + extension
}
