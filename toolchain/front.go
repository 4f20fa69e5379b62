package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"wrun/internal/pattern"
	"wrun/toolchain/internal/gcc"
)

// A frontEnd is clang's reading of one C or C++ file. It may take several tries, of which the user hears one.
type frontEnd struct {
	*driver
	unit
	flags []string
	stdin []byte
	mends gcc.Mends
}

func (d *driver) newFrontEnd(u unit) (f *frontEnd, err error) {
	mends := gcc.Mends{Dir: d.Dir, Source: u.arg, Headers: filepath.Join(d.sdk, "c", "compat"), Scratch: u.scratch}
	f = &frontEnd{driver: d, unit: u, mends: mends}
	if u.arg == "-" && d.Stdin != nil {
		if f.stdin, err = io.ReadAll(d.Stdin); err != nil {
			return nil, err
		}
	}
	f.flags, err = d.cFlags(u)
	return f, err
}

// try runs clang once, and returns its messages.
func (f *frontEnd) try(ctx context.Context, before, after []string) (string, error) {
	if file, ok := f.Stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		before = append([]string{"-fcolor-diagnostics"}, before...)
	}
	source := []string{"-x", map[Language]string{C: "c", CXX: "c++"}[f.language], f.arg}
	cmd := f.command(ctx, f.clang.path, slices.Concat(f.clang.targetFlags(), before, f.flags, f.mends.Flags(), source, after)...)
	var said strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(f.stdin), &said
	err := run(cmd)
	return said.String(), err
}

var colour = pattern.New("\x1b\\[[0-9;]*m")

// run tries for as long as what clang refuses is something that gcc accepts, and that can be mended.
func (f *frontEnd) run(ctx context.Context, output []string) error {
	for {
		said, err := f.try(ctx, nil, slices.Concat(f.inv.depFlags, output))
		if errors.Is(err, ErrFailed) {
			plain, count := colour().ReplaceAllString(said, ""), len(f.flags)
			f.flags = gcc.WithoutUnknownFlags(f.flags, plain)
			mended, failure := f.mends.Add(plain)
			if failure != nil {
				return failure
			} else if mended || len(f.flags) < count {
				continue
			}
			defer f.explain(plain)
		}
		_, _ = fmt.Fprint(f.Stderr, said)
		return err
	}
}

// ir returns the file as IR that has not been optimised.
func (f *frontEnd) ir(ctx context.Context) (string, error) {
	file := f.scratch + ".ll"
	output := []string{"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names", "-o", file}
	if err := f.run(ctx, append(f.dependencyNames(), output...)); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	if err != nil || !mayConfuseWidths(text) {
		return string(text), err
	}
	_, err = f.try(ctx, []string{"-w", "-isystem", filepath.Join(f.sdk, "c", "widths")}, output)
	if errors.Is(err, ErrFailed) { // it declares printf itself, or defines an MPI call
		f.note("in %s, formats and datatypes must match their integers exactly: long and size_t have 4 bytes", f.arg)
		return string(text), nil
	} else if err != nil {
		return "", err
	}
	text, err = os.ReadFile(file)
	return string(text), err
}

var (
	// These are the handles of MPI_LONG, MPI_LONG_LONG, MPI_INT64_T and their unsigned kin.
	longDatatype = pattern.New(`inttoptr \(i32 (?:52[2367]|60[01]) to ptr\)`)
	widePrint    = pattern.New(`printf\(ptr.* i64 `)
	wideFormat   = pattern.New(`%[-+ #'.\d*]*(?:ll|[jL])[diouxX]`)
	longFormat   = pattern.New(`%\d*[lzt][diouxX]`)
)

// mayConfuseWidths reports whether a file needs the headers of guest-sdk/c/widths.
func mayConfuseWidths(ir []byte) bool {
	return longDatatype().Match(ir) || widePrint().Match(ir) || wideFormat().Match(ir) ||
		bytes.Contains(ir, []byte("scanf(")) && longFormat().Match(ir)
}
