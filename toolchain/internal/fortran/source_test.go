package fortran

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSourceBecomesOneStatementALine(t *testing.T) {
	for name, c := range map[string]struct {
		columns    int
		text, want string
	}{
		"comments":       {0, "x = '!;' ! don't\n\n! whole\ny = 1; z = 2", "x = '!;'|y = 1|z = 2"},
		"continuation":   {0, "x = a + & ! why\n! between\n  b + lo&\n  &ng", "x = a + b + long"},
		"open constant":  {0, "x = 'a ! &\n  &b'", "x = 'a ! b'"},
		"Windows":        {0, "\ufeffx = &\r\n&1\r\nEND\r\n", "x = 1|END"},
		"fixed":          {16, "C comment\n 1 0  X = 1     IGNORED\n     &+ 2\n     0Y = 3 ! why", "10 X = 1 + 2|Y = 3"},
		"fixed name":     {10, "      X=LO\n     !NG", "X=LONG"},
		"fixed tabs":     {8, "10\tX=\n\t12", "10 X=2"},
		"types first":    {0, "common /a/ x\ninterface\nreal function f()\nend function\nend interface\nreal x\nx = 1", "real x|interface|real function f()|end function|end interface|x = 1"},
		"site":           {0, "if (f(1)) CALL MPI_Barrier(c(1, 2), e)", "if (f(1)) CALL MPI_Barrier_site1(c(1, 2), e)"},
		"keywords":       {0, "call mpi_barrier(IERROR=e, comm=c)", "call mpi_barrier_site1(c, e)"},
		"imports":        {0, "use mpi, only: MPI_Send, MPI_SUM", "use mpi, only:MPI_SUM"},
		"not MPI's call": {0, "call mpi_mine(1)\nx = 'call mpi_send(x)'", "call mpi_mine(1)|x = 'call mpi_send(x)'"},
	} {
		source, err := Read("a.f", c.text, Options{Columns: c.columns})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := strings.ReplaceAll(strings.TrimSpace(source.Text()), "\n", "|"); got != "program unnamed_program|"+c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestDiagnosticsNameTheIncludedFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"part.h": "! first\ncall MPI_Init(e)\n", "loop.h": "include 'loop.h'"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	source, err := Read("a.f90", "x = 1\nINCLUDE \"part.h\"\n", Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	got := source.Explain("t.f90:1-1:1-2: style suggestion: no\nt.f90:3-3:1-2: error: mpi_init_site2 is odd\n")
	if want := "part.h:2: error: mpi_init is odd\n    call MPI_Init(e)\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for text, want := range map[string]string{"include 'loop.h'": "loop.h:1: loop.h includes itself", "\ninclude 'x'": "a.f90:2: cannot find the included file x"} {
		if _, err := Read("a.f90", text, Options{Dir: dir}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLineEndingsDoNotMatter(t *testing.T) {
	pieces := []string{"\n", "     ", " ", "\t", "&", "'", "!", ";", "1", "x", "(", ")", ",", "=", "call mpi_init", "interface", "é"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		options := Options{Columns: rapid.SampledFrom([]int{0, 3, 72}).Draw(t, "columns")}
		read := func(text string) string {
			source, err := Read("a.f", text, options)
			if err != nil {
				return err.Error()
			}
			return source.Text()
		}
		if unix, windows := read(text), read("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); unix != windows {
			t.Fatalf("%q and %q", unix, windows)
		}
	})
}

func TestBrokenStatementsAreReadOrRefused(t *testing.T) {
	openings := []string{
		"", "10 ", "read", "write", "print", "open", "format", "data ", "common", "equivalence", "forall", "end forall", "do concurrent", "do 10 ",
		"if", "where", "real", "character", "implicit real", "save", "type ", "subroutine ", "module ", "block data", "contains", "end", "exit ",
		"select case", "case", "end select", "call ", "call mpi_barrier", "use mpi_f08, only:", "interface", "end interface",
	}
	piece := rapid.SampledFrom([]string{"(", ")", ",", "/", "=", "=>", ":", "::", "*", "'", "-", " ", "a", "1", "(a)", "(a,a)", "(a=1:2)"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(openings).Draw(t, "opening") + strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "rest"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		source, err := Read("a.f90", strings.Join(rapid.SliceOf(line).Draw(t, "lines"), "\n"), Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.f90:") {
				t.Fatalf("%q names no line", err)
			}
			return
		}
		source.MarkLines()
		if got := source.Blame("crashed", func() bool { return false }); got != "crashed" {
			t.Fatalf("a statement is blamed though LFortran never failed: %s", got)
		}
	})
}
