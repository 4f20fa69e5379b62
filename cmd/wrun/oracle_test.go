package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The oracle tests build a program with GNU's compiler and with wrun, run both in empty folders, and compare their
// standard output and their status. A program may have these beside it, and in it:
//
//	NAME.in          its standard input
//	NAME.c           C to link a Fortran program with
//	flags: ...       in a comment that is its first line, flags for both compilers
//
// To run one: go test ./cmd/wrun -run Against/NAME.

func TestFortranAgainstGfortran(t *testing.T) { compareFolder(t, "fortran/oracle/*.[fF]*") }

func TestCAndCXXAgainstGCC(t *testing.T) { compareFolder(t, "c/oracle/*.c*") }

func compareFolder(t *testing.T, pattern string) {
	t.Parallel()
	pattern, err := filepath.Abs("../../toolchain/testdata/" + pattern)
	if err != nil {
		t.Fatal(err)
	}
	sources, err := filepath.Glob(pattern)
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs match %s: %v", pattern, err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			compareWithGNU(t, source)
		})
	}
}

func compareWithGNU(t *testing.T, source string, flags ...string) {
	t.Helper()
	gnu, ours := []string{"gfortran", "-ffree-line-length-none"}, "fc"
	switch filepath.Ext(source) {
	case ".c":
		gnu, ours = []string{"gcc"}, "cc"
	case ".cpp":
		gnu, ours = []string{"g++"}, "c++"
	}
	want := buildAndRun(t, source, slices.Concat(gnu, flags, []string{"-w"}), nil)
	got := buildAndRun(t, source, append([]string{"wrun", ours}, flags...), []string{"wrun", "-n", "1", "--dir", "."})
	if want.output == "" {
		t.Error("the program prints nothing, so there is nothing to compare")
	}
	if got.status != want.status {
		t.Errorf("the status is %d, and %d with %s\n%s", got.status, want.status, gnu[0], got.errors)
	}
	compareLines(t, got.output, want.output)
}

type outcome struct {
	output, errors string
	status         int
}

func buildAndRun(t *testing.T, source string, compiler, launcher []string) outcome {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	stem := strings.TrimSuffix(source, filepath.Ext(source))
	compiler = append(compiler, source, "-o", "program")
	firstLine, _, _ := strings.Cut(string(text), "\n")
	if _, flags, ok := strings.Cut(firstLine, " flags:"); ok {
		compiler = append(compiler, strings.Fields(flags)...)
	}
	if _, err := os.Stat(stem + ".c"); err == nil && stem+".c" != source {
		compiler = append(compiler, stem+".c")
	}
	compiler = append(compiler, "-lm")
	dir := t.TempDir()
	if built := runIn(t, dir, nil, compiler); built.status != 0 {
		t.Fatalf("%s failed:\n%s", compiler[0], built.errors)
	}
	input, _ := os.ReadFile(stem + ".in") // most have none
	return runIn(t, dir, input, append(launcher, "./program"))
}

func runIn(t *testing.T, dir string, input []byte, command []string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d differs\n    wrun: %q\n     GNU: %q", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("there are %d lines, and %d with GNU's compiler", len(gotLines)-1, len(wantLines)-1)
	}
}
