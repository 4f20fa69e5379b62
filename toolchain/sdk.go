package toolchain

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	guestsdk "wrun/guest-sdk"
	"wrun/internal/cache"
	"wrun/toolchain/internal/sysroot"
)

// recipe is this package's own source. It is part of every cache key, so that a
// wrun that builds differently never uses another's results.
//
//go:embed *.go internal/gcc/*.go internal/hlfir/*.go internal/llvmir/*.go
var recipe embed.FS

var (
	sdkDigest    = sync.OnceValue(func() string { return digestFiles(guestsdk.Files) })
	recipeDigest = sync.OnceValue(func() string { return digestFiles(recipe) })
)

func digestFiles(files embed.FS) string {
	var all []byte
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := files.ReadFile(name)
		all = append(append(all, name...), content...)
		return nil
	})
	return cache.Digest(all)
}

// unpackSDK returns a folder that holds the guest SDK's sources. It is also the
// Go module "wrun", as far as guests need it.
func (t *Toolchain) unpackSDK() (string, error) {
	dir := cache.Folder(t.CacheDir, "sdk", sdkDigest())
	return dir, cache.Ensure(dir, func(dir string) (*cache.Inputs, error) {
		sources := filepath.Join(dir, "guest-sdk")
		if err := os.RemoveAll(sources); err != nil {
			return nil, err
		}
		if err := os.CopyFS(sources, guestsdk.Files); err != nil {
			return nil, err
		}
		return nil, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+sdkModule+"\n\ngo "+sdkGoVersion+"\n"), 0o644)
	})
}

// A driver is one run of the C, C++ or Fortran compiler.
type driver struct {
	*Toolchain
	tools
	sdk string // the unpacked guest-sdk folder
}

func (t *Toolchain) newDriver() (*driver, error) {
	found, err := findTools()
	if err != nil {
		return nil, err
	}
	root, err := t.unpackSDK()
	if err != nil {
		return nil, err
	}
	return &driver{t, found, filepath.Join(root, "guest-sdk")}, nil
}

// cacheFolder names an entry that depends on wrun, on the toolchain and on the key.
func (d *driver) cacheFolder(kind string, key ...string) string {
	return cache.Folder(d.CacheDir, kind, append(key, sdkDigest(), recipeDigest(), d.identity())...)
}

// identity changes when the compiler or the libraries do.
func (t tools) identity() string { return fileIdentity(t.zig) + string(t.sysroot) }

func fileIdentity(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return name + " is missing;"
	}
	return fmt.Sprintf("%s %d %d;", name, info.Size(), info.ModTime().UnixNano())
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// clang returns a command that runs the clang within Zig.
func (d *driver) clang(ctx context.Context, args ...[]string) *exec.Cmd {
	return d.command(ctx, d.zig, slices.Concat([]string{"clang"}, sysroot.TargetFlags, sysroot.CodeFlags, slices.Concat(args...))...)
}

func (d *driver) runClang(ctx context.Context, args ...[]string) error {
	return run(d.clang(ctx, args...))
}

// sdkObjects compiles the C and C++ files that match the patterns in the SDK's folder, once for each toolchain.
func (d *driver) sdkObjects(ctx context.Context, patterns ...string) ([]string, error) {
	dir := d.cacheFolder("objects", patterns...)
	var sources, objects []string
	for _, pattern := range patterns {
		found, err := fs.Glob(guestsdk.Files, pattern)
		if err != nil {
			return nil, err
		}
		for _, source := range found {
			sources = append(sources, source)
			objects = append(objects, filepath.Join(dir, strings.ReplaceAll(source, "/", "-")+".o"))
		}
	}
	return objects, cache.Ensure(dir, func(string) (*cache.Inputs, error) {
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for i, source := range sources {
			group.Go(func() error { return d.compileSDK(ctx, source, objects[i]) })
		}
		return nil, group.Wait()
	})
}

// partOfLibc matches the SDK's files that replace or serve parts of musl, and so see its private headers.
var partOfLibc = oneOf(`c/(runtime|text)/.*\.c`)

// sdkFlags are the flags for one of the SDK's files. It gets no line tables, which is how its code is told from the user's.
func (d *driver) sdkFlags(source string) []string {
	flags := []string{"-O2", "-Wall", "-Wextra"}
	if partOfLibc.MatchString(source) {
		flags = append(flags, d.sysroot.InternalFlags()...)
	}
	if path.Ext(source) == ".cpp" {
		flags = slices.Concat(flags, d.cxxIncludeFlags(), []string{"-std=c++20", "-fno-access-control"})
	}
	return append(flags, d.cIncludeFlags()...)
}

func (d *driver) compileSDK(ctx context.Context, source, object string) error {
	return sysroot.Compile(filepath.Join(d.sdk, source), object, func(args ...string) error {
		cmd := d.clang(ctx, d.sdkFlags(source), args)
		cmd.Stdout = nil
		cmd.Stderr = nil
		cmd.Env = []string{} // the user's CPATH and its kin would let other headers in
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s cannot compile wrun's SDK: %w\n%s", d.zig, err, said)
		}
		return nil
	})
}
