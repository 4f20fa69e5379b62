package toolchain

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	guestsdk "wrun/guest-sdk"
	"wrun/toolchain/internal/cache"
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
	return dir, cache.Ensure(dir, func(dir string) ([]string, error) {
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
	clang *clang
	sdk   string // the unpacked guest-sdk folder
}

func (t *Toolchain) newDriver() (*driver, error) {
	found, err := findClang()
	if err != nil {
		return nil, err
	}
	root, err := t.unpackSDK()
	if err != nil {
		return nil, err
	}
	return &driver{t, found, filepath.Join(root, "guest-sdk")}, nil
}

// cacheFolder names an entry that depends on wrun, on clang and on the key.
func (d *driver) cacheFolder(kind string, key ...string) string {
	return cache.Folder(d.CacheDir, kind, append(key, sdkDigest(), recipeDigest(), d.clang.identity())...)
}

func (d *driver) runClang(ctx context.Context, args ...[]string) error {
	return run(d.command(ctx, d.clang.path, append(d.clang.targetFlags(), slices.Concat(args...)...)...))
}

// sdkObjects compiles the C files that match the patterns in the SDK's folder,
// once for each toolchain.
func (d *driver) sdkObjects(ctx context.Context, patterns ...string) ([]string, error) {
	dir := d.cacheFolder("objects", patterns...)
	var sources, objects []string
	for _, pattern := range patterns {
		found, err := fs.Glob(guestsdk.Files, pattern)
		if err != nil {
			return nil, err
		}
		for _, source := range found {
			sources = append(sources, filepath.Join(d.sdk, source))
			objects = append(objects, filepath.Join(dir, strings.ReplaceAll(source, "/", "-")+".o"))
		}
	}
	return objects, cache.Ensure(dir, func(string) ([]string, error) {
		flags := append(d.cIncludeFlags(), "-c", "-O2", "-matomics")
		var group errgroup.Group
		group.SetLimit(runtime.NumCPU())
		for i, source := range sources {
			group.Go(func() error {
				args := slices.Concat(d.clang.targetFlags(), flags, []string{source, "-o", objects[i]})
				if said, err := exec.CommandContext(ctx, d.clang.path, args...).CombinedOutput(); err != nil {
					return fmt.Errorf("%s cannot compile wrun's SDK: %w\n%s", d.clang.path, err, said)
				}
				return nil
			})
		}
		return nil, group.Wait()
	})
}
