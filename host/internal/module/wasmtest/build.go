// Package wasmtest builds modules with real compilers, and runs them on wazero with none of wrun's host,
// for the tests of the packages that decode, rewrite and describe modules.
package wasmtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wrun/toolchain"
)

// TB is the part of testing.TB that a property test has too.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Text assembles WebAssembly text. It does not validate, so that tests can write broken modules.
func Text(t TB, text string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("wat2wasm", "--enable-all", "--no-check", "--debug-names", "--output=-", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
	module, err := cmd.Output()
	if err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, &stderr)
	}
	return module
}

// C builds what `wrun cc args` would.
func C(t *testing.T, args ...string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.wasm")
	if err := (toolchain.Toolchain{Stderr: t.Output()}).Compile(t.Context(), toolchain.C, append(args, "-o", out)); err != nil {
		t.Fatal(err)
	}
	return read(t, out)
}

// Go builds the package in a folder.
func Go(t *testing.T, dir string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.wasm")
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", out, ".")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	cmd.Stderr = t.Output()
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	return read(t, out)
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
