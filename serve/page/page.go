// Package page has the sources of the page that wrun serve shows, and builds its script.
//
// The script holds CodeMirror, so it is built where wrun is installed and is no part of the repository.
// package-lock.json pins every package by its hash.
package page

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"wrun/internal/folders"
)

// Static holds what is served as it is.
//
//go:embed static
var Static embed.FS

//go:embed src package.json package-lock.json
var sources embed.FS

// ErrNoNPM is the error of a build on a machine without Node.js.
var ErrNoNPM = errors.New("the editor of wrun serve is built with npm: install Node.js 18 or later, and run `wrun setup`")

// fileName differs between versions of the sources, so that several of wrun can share a folder.
func fileName() string {
	sum := sha256.New()
	_ = fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, _ error) error { // it is compiled in
		text, _ := sources.ReadFile(name)
		fmt.Fprintf(sum, "%s %d\n%s", name, len(text), text)
		return nil
	})
	return fmt.Sprintf("page-%.8x.js", sum.Sum(nil))
}

// Find returns the path of the script: that which came with wrun, or else the one in the toolchain's folder.
func Find() (path string, isBuilt bool, err error) {
	if self, err := os.Executable(); err == nil {
		if path = filepath.Join(folders.Bundle(self), fileName()); exists(path) {
			return path, true, nil
		}
	}
	home, err := folders.Toolchain()
	path = filepath.Join(home, fileName())
	return path, exists(path), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Build writes the script into a folder, whole or not at all. The licences of its packages are at its end.
func Build(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return ErrNoNPM
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(dir, "page-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, sources); err != nil {
		return err
	}
	for _, args := range [][]string{{"ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"}, {"run", "build"}} {
		npm := exec.CommandContext(ctx, "npm", args...)
		npm.Dir = work
		if said, err := npm.CombinedOutput(); err != nil {
			return fmt.Errorf("build the editor of wrun serve: npm %s: %w\n%s", args[0], err, said)
		}
	}
	built := filepath.Join(work, "app.js")
	script, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(built, append(script, licences(work)...), 0o644), os.Chmod(built, 0o644)); err != nil {
		return err
	}
	return os.Rename(built, filepath.Join(dir, fileName()))
}

// licences returns those of the packages that the script is made of, as comments.
func licences(work string) string {
	modules := os.DirFS(filepath.Join(work, "node_modules"))
	plain, _ := fs.Glob(modules, "*/LICENSE") // the patterns are valid
	scoped, _ := fs.Glob(modules, "@*/*/LICENSE")
	var text strings.Builder
	for _, name := range append(plain, scoped...) {
		licence, _ := fs.ReadFile(modules, name) // it has just been listed
		fmt.Fprintf(&text, "\n/*! %s\n%s*/\n", name, strings.ReplaceAll(string(licence), "*/", "* /"))
	}
	return text.String()
}
