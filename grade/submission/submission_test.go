package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"wrun/internal/prelude"
)

// zipped packs files, given as a name and a text each.
func zipped(t *testing.T, files ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		w, err := archive.Create(files[i])
		if err == nil {
			_, err = w.Write([]byte(files[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// tarred is zipped for a tar packed with gzip.
func tarred(t *testing.T, files ...string) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	var err error
	for i := 0; i < len(files) && err == nil; i += 2 {
		err = archive.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))})
		if err == nil {
			_, err = archive.Write([]byte(files[i+1]))
		}
	}
	if err := errors.Join(err, archive.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func find(t *testing.T, content string) []*Submission {
	path := filepath.Join(t.TempDir(), "upload.ZIP")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	class, err := Find([]string{path}, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(class.Close)
	return class.Submissions
}

func TestExports(t *testing.T) {
	inner := zipped(t, "lab/ring.c", "", "lab/util.c", "", "__MACOSX/lab/._ring.c", "", "lab/report.pdf", "")
	for want, files := range map[string][]string{
		"Al B #2 [ring.c util.c]; Zoë C #1 [ring.c]; ": {
			"Zo\x89 C_1_assignsubmission_file_/ring.c", "", "Al B_2_assignsubmission_file/lab.zip", inner,
			"Al B_2_assignsubmission_onlinetext_/onlinetext.html", "",
		},
		"Al B 1 #1 [a.c]; Al B 2 #2 [b.c]; ": {"Al B_1_assignsubmission_file_a.c", "", "Al B_2_assignsubmission_file_b.c", ""},
		"bal #123 [ring.c util.c]; czoe #456 [my_ring.c]; upload # [stray.c]; ": {
			"all/bal_123_90001_ring-2.c", "", "all/bal_123_90002_util.c", "", "all/czoe_LATE_456_90003_my_ring.c", "", "all/stray.c", "",
		},
		"al1 #2024-01-31-23-59-00 [ring.c]; ": {
			"Lab 1_al1_attempt_2024-01-31-23-59-00.txt", "", "Lab 1_al1_attempt_2024-01-31-23-59-00_ring.c", "",
		},
		"Al B-C #12-34 [ring.c]; Zoe #13-34 [a.c]; ": {
			"12-34 - Al B-C - Jan 31, 2024 1159 PM/ring.c", "", "13-34 - Zoe - Feb 1, 2024 101 AM - a.c", "", "index.html", "",
		},
		"anon_12345 #12345 [a.c]; anon_Xy3zQ #Xy3zQ [b.c ring.c]; ": {
			"LATE_anon_Xy3zQ_71_ring-1.c", "", "LATE_anon_Xy3zQ_72_b.c", "", "anon_12345_9_a.c", "",
		},
		"al #7 [a.c]; zoe #8 [ring.c]; ":           {"al_7_41_a.c", "", "al_7_42_old.c", "", "al_7_43_Makefile-2", "p:\n\tcc a.c", "zoe_LATE_8_44_ring.c", ""},
		"Default group # [a.c]; Team 2 #5 [b.c]; ": {"Default group_assignsubmission_file/a.c", "", "Team 2_5_assignsubmission_file/b.c", ""},
		"a_l #2024-01-31-23-59-00 [a.c]; zoe #2024-01-30-10-00-00 [b.c]; ": {
			"HW_1_ring_a_l_attempt_2024-01-31-23-59-00_a.c", "", "HW_1_ring_zoe_attempt_2024-01-30-10-00-00_b.c", "",
		},
		"s_12 #2024-01-31-23-59-00 [a.c]; ": {
			"HW_1_s_12_attempt_2024-01-31-23-59-00_a.c", "", "HW_1_s_12_attempt_2024-01-31-23-59-00.txt", "Name: Al B (s_12)\r\nAssignment: HW_1",
		},
		"Al #12-34 [last.c]; Zoe #13-34 [last.c]; ": {
			"12-34 - Al - Jan 31, 2024 959 PM/a.c", "", "12-34 - Al - Feb 1, 2024 1201 AM/b.c", "", "12-34 - Al - Feb 1, 2024 105 AM/last.c", "",
			"12-34 - Al - Feb 2, 2024 900 AM/report.pdf", "", "13-34 - Zoe - 9 September 2025 310 PM - a.c", "", "13-34 - Zoe - 10 September 2025 1110 AM - last.c", "",
		},
		"submission_123456 #123456 [ring.c]; ": {
			"assignment_1_export/submission_123456/ring.c", "", "assignment_1_export/submission_metadata.yml", "",
		},
		"bal #123 [part-2.c part.c]; czoe #456 [ring.c]; ": {
			"bal_123_90001_part-1.c", "1", "bal_123_90002_part-2.c", "2",
			"czoe_456_90003_lab.tar-1.gz", tarred(t, "./lab/ring.c", "", "./lab/._ring.c", "", "./lab/a.out", ""),
		},
		"lab-al # [ring.c]; lab-zoe # [ring.c]; ": {
			"all/lab-al/.git/HEAD", "", "all/lab-al/ring.c", "", "all/lab-zoe/.git/HEAD", "", "all/lab-zoe/src/ring.c", "",
		},
		"upload # [a/a.c b/b.c]; ":                {"lab/.git/HEAD", "", "lab/a/.git/HEAD", "", "lab/a/a.c", "", "lab/b/.git/HEAD", "", "lab/b/b.c", ""},
		"upload # [hw_01_20240131_a.c src/b.c]; ": {`lab\hw_01_20240131_a.c`, "", `lab\a.h`, "", `lab\src\b.c`, "", "lab/.git/old.c", ""},
	} {
		if got := describe(t, find(t, zipped(t, files...))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func describe(t *testing.T, class []*Submission) (text string) {
	for _, s := range class {
		p, err := s.Program(Rules{})
		if err != nil {
			t.Fatalf("%s: %v", s.Name, err)
		}
		text += fmt.Sprintf("%s #%s %v; ", s.Name, s.ID, p.Sources)
	}
	return text
}

func TestUnpackedExportsAreTheSameWholeOrPieceByPiece(t *testing.T) {
	for want, files := range map[string][]string{
		"al #123 [ring.c util.c]; zoe #456 [a.c]; ": {"al_123_90001_ring.c", "al_123_90002_util.c", "zoe_456_90003_lab.zip"},
		"Al B #2 [ring.c]; ":                        {"Al B_2_assignsubmission_file/ring.c", "Al B_2_assignsubmission_onlinetext/text.html"},
		"al #2024-01-31-23-59-00 [ring.c]; ":        {"Lab_al_attempt_2024-01-31-23-59-00.txt", "Lab_al_attempt_2024-01-31-23-59-00_ring.c"},
		"lab-al # [a.c]; lab-zoe # [b.c]; ":         {"lab-al/.git/HEAD", "lab-al/a.c", "lab-zoe/.git/HEAD", "lab-zoe/b.c"},
	} {
		tree, dir := fstest.MapFS{}, t.TempDir()
		for _, name := range files {
			tree[name] = &fstest.MapFile{Data: []byte(zipped(t, "a.c", ""))}
		}
		if err := os.CopyFS(dir, tree); err != nil {
			t.Fatal(err)
		}
		pieces, _ := filepath.Glob(dir + "/*")
		for _, paths := range [][]string{{dir}, pieces} {
			class, err := Find(paths, false)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(t, class.Submissions); got != want {
				t.Errorf("%q:\ngot  %s\nwant %s", paths, got, want)
			}
			class.Close()
		}
	}
}

func TestModulesAreCompiledBeforeTheirUsers(t *testing.T) {
	got := describe(t, find(t, zipped(t, "a.f90", "use mpi; USE B\nend", "b.f90", "module b\nuse :: d, only: x\nuse c",
		"c.f90", "MODULE C ! last\nuse, non_intrinsic :: d", "d.f90", "module d\nmodule procedure b")))
	if want := "upload # [d.f90 c.f90 b.f90 a.f90]; "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHostileZips(t *testing.T) {
	var many []string
	for i := range MaxFiles + 1 {
		many = append(many, fmt.Sprint(i, ".c"), "")
	}
	half := zipped(t, "a.wasm", strings.Repeat("0", MaxBytes/2+1))
	for _, c := range []struct{ content, want string }{
		{"not a zip", "damaged"},
		{strings.Replace(zipped(t, "a.c", "int x;"), "PK\x03\x04", "PK\x03\x05", 1), "cannot be unpacked"},
		{zipped(t, "../a.c", ""), "leads outside"},
		{zipped(t, `lab\..\..\a.c`, ""), "leads outside"},
		{zipped(t, "/tmp/a.c", ""), "leads outside"},
		{zipped(t, "a.c", "1", "a.c", "2"), "two files named"},
		{zipped(t, "a.c", "", "a.c/b.c", ""), "two files named"},
		{zipped(t, many...), "more than 200"},
		{zipped(t, "a.zip", half, "b.zip", half), "larger than 32 MiB"},
		{zipped(t, "a.zip", zipped(t, "b.zip", zipped(t, "c.zip", zipped(t)))), "archives within archives"},
		{zipped(t, "a.wasm", "", "b.wasm", ""), "several modules"},
		{zipped(t, "a.c", `#include "b.c"`, "b.c", `#include "a.c"`), "include each other"},
		{zipped(t), "it has no files"},
		{zipped(t, "a.h", "", "lab.7z", ""), "file of its own, only lab.7z, a.h"},
		{zipped(t, "a.tgz", "not gzip"), "a.tgz: it is damaged"},
		{zipped(t, "a.tar", "no tar"), "a.tar: the tar is damaged"},
		{zipped(t, "a.tgz", tarred(t, "a.c", strings.Repeat("0123456789", 99))[:60]), "the tar is damaged"},
		{zipped(t, "a.tgz", tarred(t, "../a.c", "")), "leads outside"},
	} {
		s := find(t, c.content)[0]
		s.isAlone = false
		_, err := s.Program(Rules{})
		if _, rejected := errors.AsType[Rejection](err); !rejected || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestOneStudentCannotSpoilAnExport(t *testing.T) {
	class := find(t, zipped(t, "A_1_assignsubmission_file_/../B_2_assignsubmission_file_/a.c", "theirs", "B_2_assignsubmission_file_/a.c", "mine"))
	if _, err := class[0].Program(Rules{}); err == nil {
		t.Error("the name was taken")
	}
	if p, err := class[1].Program(Rules{}); err != nil || string(p.Files["a.c"]) != "mine" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestProgramAsSavedOnWindows(t *testing.T) {
	s := find(t, zipped(t, "Lab/RING.C", "\ufeff#include \"Util.H\"\r\n#include \"part.c\"\r\n", "Lab/util.h", "", "Lab/part.c", "",
		"Lab/Main.c", "the student's", "Lab/old.wasm", ""))[0]
	p, err := s.Program(Rules{Provided: Files{"main.c": []byte("the teacher's")}, Languages: []Language{C}})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(p.Sources, []string{"RING.c", "main.c"}) || string(p.Files["main.c"]) != "the teacher's" ||
		string(p.Files["RING.c"]) != "#include \"util.h\"\n#include \"part.c\"\n" {
		t.Errorf("got %q of %q", p.Sources, p.Files)
	}
}

func TestALinkedProgramCountsOnlyWithoutSources(t *testing.T) {
	linked := string(prelude.For("wrun")) + "\x00asm"
	for want, files := range map[string][]string{
		"ring.wasm": {"lab/ring", linked, "lab/run.sh", "#!/bin/sh\n./ring\n"},
		"ring.c":    {"lab/ring", linked, "lab/ring.c", ""},
	} {
		p, err := find(t, zipped(t, files...))[0].Program(Rules{})
		if err != nil || !reflect.DeepEqual(p.Files.names(), []string{want}) {
			t.Errorf("got %+v, %v, want only %s", p, err, want)
		}
	}
}

func TestNamesakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"al/lab", "zoe/lab", "other"} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	class, err := Find([]string{"al/lab", "zoe/lab/", "other", "other"}, false)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"al/lab", "zoe/lab", "other (1)", "other (2)"} {
		if got := class.Submissions[i].Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAClassInAnUnknownLayoutGetsNoScore(t *testing.T) {
	const program, part = "int main(void) {}", "void ring(int a,\n int b)\n{}"
	for want, files := range map[string][]string{
		"3 of its parts define main, such as al.c and bo.c": {"al.c", program, "bo.c", program, "cy.f90", "PROGRAM p"},
		"2 of its parts define ring, such as al/ and bo/":   {"al/ring.c", part, "al/Makefile", "", "bo.zip", zipped(t, "ring.c", part)},
		`cannot read the date "1 févr. 2024 1000"`:          {"1-2 - Al - 1 févr. 2024 1000/a.c", "", "1-2 - Al - 2 mars 2024 1000/a.c", ""},
		"seems to hold several students' work, in a layout": {"a.wasm", strings.Repeat("0", MaxBytes+1)},
	} {
		_, err := find(t, zipped(t, files...))[0].Program(Rules{})
		if _, isScored := errors.AsType[Rejection](err); isScored || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBuildFilesAndRules(t *testing.T) {
	files := Files{
		"Makefile": []byte("all: serial p\nserial: serial.c\np:\n\tmpicxx -DA -std=c++20 -Iinc src/a.c main.c"), "serial.c": {'\n'},
		"src/a.c": []byte("MPI_Send"), "main.c": {}, "h/b.h": {},
	}
	for want, rules := range map[string]Rules{
		"c++ map[main.c:[-DA -std=c++20 -xc++] src/a.c:[-DA -std=c++20 -xc++]] [inc h]": {},
		"c map[main.c:[] src/a.c:[-DA]] [inc h]":                                        {Provided: Files{"main.c": {}}},
		"c map[serial.c:[-DB -std=c11]] [inc h]":                                        {Flags: []string{"-DB", "-std=c11", "-std=c++11"}, Sources: []string{"SERIAL.*"}},
	} {
		p, err := FromFiles("s", files).Program(rules)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s %v %v", p.Language, p.Flags, p.Includes); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
