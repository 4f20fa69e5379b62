package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestFortranAgainstGfortran builds each program of the oracle folder with gfortran and with wrun, runs both in empty
// folders, and compares their standard output and their status. A program may have these beside it, and in it:
//
//	NAME.in          its standard input
//	NAME.c           C to link it with
//	! flags: ...     on its first line, flags for both compilers
//
// To run one: go test ./cmd/wrun -run Gfortran/NAME.
func TestFortranAgainstGfortran(t *testing.T) {
	t.Parallel()
	folder, err := filepath.Abs("../../toolchain/testdata/fortran/oracle")
	if err != nil {
		t.Fatal(err)
	}
	sources, err := filepath.Glob(filepath.Join(folder, "*.[fF]*"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no programs in %s: %v", folder, err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			want := buildAndRun(t, source, []string{"gfortran", "-w", "-ffree-line-length-none"}, nil)
			got := buildAndRun(t, source, []string{"wrun", "fc"}, []string{"wrun", "-n", "1", "--dir", "."})
			if want.output == "" {
				t.Error("the program prints nothing, so there is nothing to compare")
			}
			if got.status != want.status {
				t.Errorf("the status is %d, and %d with gfortran\n%s", got.status, want.status, got.errors)
			}
			compareLines(t, got.output, want.output)
		})
	}
}

type fortranRun struct {
	output, errors string
	status         int
}

func buildAndRun(t *testing.T, source string, compiler, launcher []string) fortranRun {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	stem := strings.TrimSuffix(source, filepath.Ext(source))
	compiler = append(compiler, source, "-o", "program")
	firstLine, _, _ := strings.Cut(string(text), "\n")
	if flags, ok := strings.CutPrefix(firstLine, "! flags:"); ok {
		compiler = append(compiler, strings.Fields(flags)...)
	}
	if _, err := os.Stat(stem + ".c"); err == nil {
		compiler = append(compiler, stem+".c")
	}
	dir := t.TempDir()
	if built := runIn(t, dir, nil, compiler); built.status != 0 {
		t.Fatalf("%s failed:\n%s", compiler[0], built.errors)
	}
	input, _ := os.ReadFile(stem + ".in") // most have none
	return runIn(t, dir, input, append(launcher, "./program"))
}

func runIn(t *testing.T, dir string, input []byte, command []string) fortranRun {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, bytes.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return fortranRun{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("line %d differs\n    wrun: %q\ngfortran: %q", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("there are %d lines, and %d with gfortran", len(gotLines)-1, len(wantLines)-1)
	}
}
