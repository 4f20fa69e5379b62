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
	"wrun/toolchain/internal/llvmir"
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
	mends := gcc.Mends{Dir: d.Dir, Source: u.arg, Headers: filepath.Join(d.sdk, "c", "include"), Scratch: u.scratch}
	f = &frontEnd{driver: d, unit: u, mends: mends}
	if u.arg == "-" && d.Stdin != nil {
		if f.stdin, err = io.ReadAll(d.Stdin); err != nil {
			return nil, err
		}
	}
	f.flags = d.cFlags(u)
	return f, nil
}

// try runs clang once, and returns its messages.
func (f *frontEnd) try(ctx context.Context, output []string) (string, error) {
	var colours []string
	if file, ok := f.Stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		colours = []string{"-fcolor-diagnostics"}
	}
	source := []string{"-x", map[Language]string{C: "c", CXX: "c++"}[f.language], f.arg}
	cmd := f.clang(ctx, colours, f.flags, f.mends.Flags(), source, output)
	var said strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(f.stdin), &said
	err := run(cmd)
	return said.String(), err
}

var colour = pattern.New("\x1b\\[[0-9;]*m")

// run tries for as long as what clang refuses is something that gcc accepts, and that can be mended.
func (f *frontEnd) run(ctx context.Context, output []string) error {
	for {
		said, err := f.try(ctx, slices.Concat(f.inv.depFlags, output))
		if errors.Is(err, ErrFailed) {
			plain := colour().ReplaceAllString(said, "")
			count := len(f.flags)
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
	if err := f.run(ctx, slices.Concat(f.dependencyNames(), llvmir.EmitFlags, []string{"-o", file})); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return string(text), err
}
