// Package guesttest builds the modules that tests of the host run.
package guesttest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"wrun/toolchain"
)

// Wat assembles a module from WebAssembly text.
func Wat(t testing.TB, text string) []byte {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "wat2wasm", "--enable-memory64", "--output=-", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &said
	module, err := cmd.Output()
	if err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, &said)
	}
	return module
}

// Build builds a source file or a Go package, as `wrun PROGRAM` would.
func Build(t testing.TB, program string) []byte {
	t.Helper()
	return build(t, program, false)
}

// BuildExact builds a program as `wrun --check PROGRAM` would.
func BuildExact(t testing.TB, program string) []byte {
	t.Helper()
	return build(t, program, true)
}

func build(t testing.TB, program string, exact bool) []byte {
	t.Helper()
	var said bytes.Buffer
	path, err := toolchain.Toolchain{Stdout: &said, Stderr: &said, Exact: exact}.Build(t.Context(), program)
	if err != nil {
		t.Fatalf("build %s: %v\n%s", program, err, &said)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}
