package exercise

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func loadFiles(t *testing.T, files map[string][]byte) (*Exercise, error) {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir)
}

func TestMistakesHaveLines(t *testing.T) {
	const start, sound = "version = 1\n", "[[case]]\nranks = 2\nexpected = 'x'\n"
	for file, want := range map[string]string{
		"":                                    ":1: the file must start with: version = 1",
		"\nversion = 2\nnovelty = 1":          ":2: this wrun reads version 1",
		start:                                 ":1: the exercise has no case",
		start + "ranks = 2\n" + sound:         ":2: ranks: no such key at the top",
		start + "[case]\nranks = 1":           ":2: the exercise has no case",
		start + sound + "name = unquoted":     ":5: ",
		start + sound + "ranks = 3":           ":5: ",
		start + sound + "Ranks = 3":           ":5: this key was given before",
		start + sound + sound + "pionts = 1":  ":8: pionts: a case has no such key",
		start + sound + "points = -1":         ":5: points: -1 is not a number",
		start + sound + "points = nan":        ":5: points: NaN is not a number",
		start + sound + "seeds = 1.5":         ":5: seeds: 1.5 is not a whole number",
		start + sound + "check = 'yes'":       `:5: check: "yes" is not true or false`,
		start + sound + "memory = 'lots'":     `:5: memory: "lots" is not a size`,
		start + sound + "visibility = 'hide'": `:5: visibility: "hide" is not one of`,
		start + sound + "args = '1 2'":        `:5: args: "1 2" is not a list`,
		start + sound + "args = [1.0]":        ":5: args: 1 is not text in quotes",
		start + sound + "nodes = 3":           ":5: 3 nodes need",
		start + sound + "speedup = 3":         ":5: 2 ranks cannot",

		start + sound + "speedup = 2\nbase_ranks = 2":                                ":6: base_ranks must be fewer",
		start + sound + "points\u00a0= 1":                                            ":5: the line has a no-break space",
		start + sound + "name = \u201cx\u201d":                                       ":5: the line has a curly quote",
		start + sound + "machine = 'cray'":                                           ":5: machine: there is no file cray; the built-in",
		start + sound + "machine = 'empty'":                                          ":5: machine: empty:1: the file must start",
		start + sound + "ignore = ['(']":                                             `:5: ignore: "(" is no regular expression`,
		start + sound + "hint = {hang = 'x'}":                                        `:5: hint: "hang" is not one of`,
		start + sound + "files = {a.txt = 'empty'}":                                  ":5: files: put both names in quotes",
		start + sound + "files = {'../a' = 'empty'}":                                 ":5: files: ../a is not a name within",
		start + sound + "checker = 'empty'":                                          ":5: checker: empty is not a C",
		start + sound + "compare = 'numbers'":                                        ":4: only numbers are compared",
		start + sound + "[case.hint]\ntrap = ''\n" + sound + "[case.hint]\ntrap = 1": ":10: hint: 1 is not text",
		start + sound + "forbid = ['MPI_Snd']":                                       `:5: forbid: "MPI_Snd" names no MPI call`,
		start + sound + "require = ['MPI_Put']\nforbid = ['one-sided']":              ":5: MPI_Put is both required and forbidden",
		start + sound + "input_file = 'none.txt'":                                    ":5: input_file: there is no file none.txt",
		start + "[[case]]\nranks = 1\nexpected_file = 'empty'":                       ":4: expected_file: empty is empty",
		start + sound + "input_file = '../x'":                                        ":5: input_file: ../x is not inside",
		start + sound + "expected_file = 'exercise.toml'":                            ":5: give expected or expected_file",
		start + sound + "[[case]]\nranks = 1":                                        ":5: the case needs expected",
		start + "[defaults]\nhint = '''\n\n'''\nranks = 0\n" + sound:                 ":6: ranks: 0 is not",
		start + "[defaults]\nname = 'a'\n" + sound + sound:                           `:7: another case is named "a"`,
		start + "\ncase = [{ranks = 1, expected = 'x', match = 'loose'}]":            ":3: match:",
		start + sound + "[[Case]]\nranks = 1":                                        ":2: spell [[case]] the same way",
	} {
		if _, err := loadFiles(t, map[string][]byte{FileName: []byte(file), "empty": nil}); !strings.Contains(fmt.Sprint(err), FileName+want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

const cleanFile = `version = 1
title = "t"
provided = ["starter/main.c"]
[defaults]
ranks = 4
max_steps = 1e7
forbid = ["collectives"]
allow = ["MPI_Barrier"]
[[case]]
match = "any-order"
files = { "in.txt" = "cases/out.txt" }
expected_file = "cases/out.txt"
input = """
1
2
"""
[[case]]
visibility = "hidden"
check = true
args = [3, "x"]
checker = "starter/main.c"
machine = "ethernet"
hint = { deadlock = "h" }
`

var cleanFiles = map[string][]byte{FileName: []byte(cleanFile), "cases/out.txt": []byte("é\nb\n"), "starter/main.c": []byte("int x;\n")}

// meaning is the part of an exercise that grading reads.
func meaning(t *testing.T, files map[string][]byte) (*Exercise, []Case) {
	e, err := loadFiles(t, files)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	for _, c := range e.Cases {
		cases = append(cases, *c)
		cases[len(cases)-1].settings = nil
	}
	return e, cases
}

func TestDefaults(t *testing.T) {
	_, cases := meaning(t, cleanFiles)
	a, b := cases[0], cases[1]
	if a.Ranks != 4 || a.Limits.Steps != 1e7 || a.Seeds != 1 || a.Expected != "é\nb\n" || a.Input != "1\n2\n" || !a.Match.AnyOrder || a.Hidden {
		t.Errorf("got %+v", a)
	}
	if b.Seeds != 3 || !b.Hidden || b.Match.AnyOrder || !reflect.DeepEqual(b.Args, []string{"3", "x"}) {
		t.Errorf("got %+v", b)
	}
	for name, want := range map[string]bool{"MPI_Iallreduce_c": true, "MPI_Bcast_init": true, "MPI_Barrier": false, "MPI_Send": false} {
		if a.Calls.Forbids(name) != want {
			t.Errorf("%s: want forbidden %v", name, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	_, want := meaning(t, cleanFiles)
	windows := strings.NewReplacer("\n", "\r\n", "max_steps", "Max-Steps", "any-order", "Any_Order", "hidden", "HIDDEN",
		"[[case]]", "[[Case]]", `{ "in.txt" = "cases/out.txt" }`, `["In/in.txt"]`, `"cases/out.txt"`, `'Cases\OUT.txt'`)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("é\r\nb\r\n"))
	_, got := meaning(t, map[string][]byte{
		"Exercise.TOML": []byte("\ufeff" + windows.Replace(cleanFile)), "cases/out.txt": wide, "Starter/Main.c": []byte("int x;\n"),
		"in/in.txt": []byte("\ufeffé\r\nb\r\n"),
	})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestExportGradesTheSame(t *testing.T) {
	e, all := meaning(t, cleanFiles)
	for withHidden, want := range map[bool][]Case{true: all, false: all[:1]} {
		files, err := e.Export(withHidden)
		if err != nil {
			t.Fatal(err)
		}
		if again, got := meaning(t, files); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(again.Provided, e.Provided) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}
