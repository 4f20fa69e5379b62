package toolchain

import (
	"reflect"
	"strings"
	"testing"
)

func TestCommandLinesAreSorted(t *testing.T) {
	for line, want := range map[string]invocation{
		"-c -O3 -march=native -I inc -DX=1 a.c -o a.o": {
			stage: stageObject, output: "a.o", optimized: true,
			inputs: []input{{"a.c", C}}, flags: []string{"-O3", "-I", "inc", "-DX=1"},
		},
		"a.o -L . -lsum -lmpi b.F90 -fopenmp -Wl,-rpath,/lib,--gc-sections -Wl,-z,now": {
			openMP: true,
			inputs: []input{{"a.o", 0}, {"-L.", 0}, {"-lsum", 0}, {"b.F90", Fortran}, {"-Wl,--gc-sections", 0}},
		},
		"-x c++ a.txt -x none b.c -z stack-size=64 -MD -MF a.d": {
			inputs:   []input{{"a.txt", CXX}, {"b.c", C}, {"-Wl,-z", 0}, {"-Wl,stack-size=64", 0}},
			depFlags: []string{"-MD", "-MF", "a.d"},
		},
		"-v":              {stage: stageQuery, flags: []string{"-v"}},
		"-showme:link -c": {stage: stageShow, show: "-showme:link"},
	} {
		want.language = C
		got, err := parseArgs(C, strings.Fields(line))
		if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", line, got, err, want)
		}
	}
}

func TestBadCommandLinesNameTheCause(t *testing.T) {
	for line, want := range map[string]string{
		"":                  "no input files",
		"-lm":               "no input files",
		"a.c -o":            "-o needs a value",
		"-c a.c b.c -o a.o": "several sources",
		"a.c -o ./a.c":      "overwrite the source",
	} {
		if _, err := parseArgs(C, strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}
