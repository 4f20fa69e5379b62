package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wrun/toolchain/internal/fortran"
	"wrun/toolchain/internal/llvmir"
)

// fortranOptions are the user's flags that bear on Fortran.
type fortranOptions struct {
	fortran.Options
	preprocess bool
	macros     []string
	moduleDir  string
	level      string
}

var (
	fixedFormFile = oneOf(`(?i).*\.(f|for|f77)`)
	// These change what a program means, and LFortran has nothing like them.
	unsupportedFortranFlag = oneOf(`-f(default-|real-|integer-|convert=|backslash|no-automatic|init-local-zero|d-lines-as-code).*`, `-[ri]8`)
)

func (d *driver) fortranOptions(u unit) (fortranOptions, error) {
	o := fortranOptions{Options: fortran.Options{Dir: d.Dir}, level: "-O2", preprocess: strings.HasPrefix(filepath.Ext(u.arg), ".F")}
	fixed, columns := fixedFormFile.MatchString(u.arg), 72
	for i := 0; i < len(u.inv.flags); i++ {
		flag := u.inv.flags[i]
		if takesValue.MatchString(flag) {
			i++
			flag += u.inv.flags[i]
		}
		switch length, setsLength := strings.CutPrefix(flag, "-ffixed-line-length-"); {
		case unsupportedFortranFlag.MatchString(flag):
			return o, fmt.Errorf("wrun fc does not support %s", flag)
		case setsLength:
			columns, _ = strconv.Atoi(length)
			columns = cmp.Or(max(columns, 0), math.MaxInt)
		case flag == "-ffixed-form", flag == "-ffree-form":
			fixed = flag == "-ffixed-form"
		case flag == "-cpp", flag == "-nocpp":
			o.preprocess = flag == "-cpp"
		case strings.HasPrefix(flag, "-D"), strings.HasPrefix(flag, "-U"):
			o.macros = append(o.macros, flag)
		case strings.HasPrefix(flag, "-I"):
			o.IncludeDirs = append(o.IncludeDirs, flag[len("-I"):])
		case strings.HasPrefix(flag, "-J"):
			o.moduleDir = flag[len("-J"):]
		case strings.HasPrefix(flag, "-O"):
			o.level = flag
		}
	}
	if fixed {
		o.Columns = columns
	}
	o.IncludeDirs = append(o.IncludeDirs, filepath.Join(d.sdk, "fortran"))
	o.Header = filepath.Join(d.sdk, "fortran", "mpif.h")
	return o, nil
}

func (d *driver) compileFortran(ctx context.Context, u unit) error {
	compiler, err := findLFortran()
	if err != nil {
		return err
	}
	modules, err := d.fortranSDK(ctx, compiler)
	if err != nil {
		return err
	}
	return d.translateFortran(ctx, u, compiler, modules)
}

// fortranText returns a unit's text, preprocessed if it asks for that.
func (d *driver) fortranText(ctx context.Context, u unit, o fortranOptions) (string, error) {
	if !o.preprocess {
		text, err := os.ReadFile(d.path(u.arg))
		u.inv.read = append(u.inv.read, d.path(u.arg))
		return string(text), err
	}
	rule := u.scratch + ".d"
	args := slices.Concat([]string{"-E", "-traditional-cpp", "-undef", "-nostdinc", "-w", "-MD", "-MF", rule, "-D__LFORTRAN__"}, o.macros)
	for _, dir := range o.IncludeDirs {
		args = append(args, "-I"+dir)
	}
	var text bytes.Buffer
	cmd := d.command(ctx, d.clang.path, append(args, "-x", "c", u.arg)...)
	cmd.Stdout = &text
	if err := run(cmd); err != nil {
		return "", err
	}
	headers, err := d.prerequisites(rule)
	u.inv.read = append(u.inv.read, headers...)
	return text.String(), err
}

func (d *driver) translateFortran(ctx context.Context, u unit, compiler *lfortran, sdkModules string) error {
	o, err := d.fortranOptions(u)
	if err != nil {
		return err
	}
	text, err := d.fortranText(ctx, u, o)
	if err != nil {
		return err
	}
	if slices.Contains(u.inv.flags, "-E") {
		if u.output != "" {
			return os.WriteFile(d.path(u.output), []byte(text), 0o644)
		}
		_, err := fmt.Fprint(d.Stdout, text)
		return err
	}
	source, err := fortran.Read(u.arg, text, o.Options)
	if err != nil {
		return err
	}
	u.inv.read = append(u.inv.read, source.Files...)
	u.inv.openMP = u.inv.openMP || strings.Contains(strings.ToLower(source.Text()), "use omp_lib")

	search := []string{"-J", d.path(o.moduleDir)}
	for _, dir := range slices.Concat([]string{o.moduleDir, filepath.Dir(u.arg)}, o.IncludeDirs, []string{sdkModules}) {
		search = append(search, "-I"+d.path(dir))
	}
	var lastFlags []string
	pass := func(flags ...string) (string, error) {
		lastFlags = flags
		if err := os.WriteFile(u.scratch+".f90", []byte(source.Text()), 0o644); err != nil {
			return "", err
		}
		return compiler.output(ctx, d.Dir, search, flags, []string{u.scratch + ".f90", "-o", u.scratch + ".unused"})
	}
	ir, err := fortranIR(source, u.arg, pass)
	if refused, ok := errors.AsType[*refusal](err); ok {
		fails := func() bool { _, err := pass(lastFlags...); return err != nil }
		_, _ = fmt.Fprint(d.Stderr, source.Explain(source.Blame(refused.diagnostics, fails)))
		return fmt.Errorf("%s: %w", u.arg, ErrFailed)
	}
	if err != nil || u.inv.stage == stageFront {
		return err
	}
	if !u.inv.optimized {
		ir = llvmir.KeepPolls(ir)
	}
	return d.assemble(ctx, u, ir, []string{o.level})
}

// fortranIR runs LFortran's passes on the source as it stands at each moment.
func fortranIR(source *fortran.Source, name string, lfortran func(flags ...string) (string, error)) (string, error) {
	source.MarkLines()
	definesModules := source.DefinesModules()
	tree, err := semanticTree(source, lfortran)
	if err != nil {
		return "", err
	}
	plan, err := source.Analyze(tree)
	if err != nil {
		return "", err
	}
	plan.File = name
	if definesModules {
		// Only -c writes .mod files. It does so before it generates code, which
		// may fail for want of the stubs, and a module must not refer to those.
		_, _ = lfortran("-c")
	}
	source.AddStubs(&plan)
	for {
		ir, err := lfortran("--separate-compilation", "--show-llvm")
		if err == nil {
			return llvmir.FromLFortran(ir, plan), nil
		}
		if !source.PassElementsAsArrays(err.Error()) {
			return "", err
		}
	}
}

// semanticTree returns LFortran's analysis of the source, once what would spoil that is mended.
func semanticTree(source *fortran.Source, lfortran func(flags ...string) (string, error)) (string, error) {
	analyse := func(flags ...string) (string, error) { return lfortran(append(flags, "--show-asr", "--no-indent")...) }
	tree, err := analyse()
	if err != nil && source.RespellHandles() {
		tree, err = analyse()
	}
	if err != nil && fortran.RefusesExternals(err.Error()) {
		if tree, err = analyse("--symtab-only"); err == nil {
			source.RedeclareExternals(tree)
			tree, err = analyse()
		}
	}
	if err == nil && source.DeclareImplicitTypes(tree) {
		return analyse()
	}
	return tree, err
}
