package submission

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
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
		"submission_123456 #123456 [ring.c]; ": {
			"assignment_1_export/submission_123456/ring.c", "", "assignment_1_export/submission_metadata.yml", "",
		},
		"upload # [hw_01_20240131_a.c src/b.c]; ": {`lab\hw_01_20240131_a.c`, "", `lab\a.h`, "", `lab\src\b.c`, "", "lab/.git/old.c", ""},
	} {
		got := ""
		for _, s := range find(t, zipped(t, files...)) {
			p, err := s.Program(nil, nil)
			if err != nil {
				t.Fatalf("%s: %v", s.Name, err)
			}
			got += fmt.Sprintf("%s #%s %v; ", s.Name, s.ID, p.Sources)
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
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
		{zipped(t, "a.zip", zipped(t, "b.zip", zipped(t, "c.zip", zipped(t)))), "zips within zips"},
		{zipped(t, "a.wasm", "", "b.wasm", ""), "several modules"},
		{zipped(t, "a.c", `#include "b.c"`, "b.c", `#include "a.c"`), "include each other"},
		{zipped(t), "no C, C++"},
	} {
		_, err := find(t, c.content)[0].Program(nil, nil)
		if _, rejected := errors.AsType[Rejection](err); !rejected || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestOneStudentCannotSpoilAnExport(t *testing.T) {
	class := find(t, zipped(t, "A_1_assignsubmission_file_/../B_2_assignsubmission_file_/a.c", "theirs", "B_2_assignsubmission_file_/a.c", "mine"))
	if _, err := class[0].Program(nil, nil); err == nil {
		t.Error("the name was taken")
	}
	if p, err := class[1].Program(nil, nil); err != nil || string(p.Files["a.c"]) != "mine" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestProgramAsSavedOnWindows(t *testing.T) {
	s := find(t, zipped(t, "Lab/RING.C", "\ufeff#include \"Util.H\"\r\n#include \"part.c\"\r\n", "Lab/util.h", "", "Lab/part.c", "",
		"Lab/Main.c", "the student's", "Lab/old.wasm", ""))[0]
	p, err := s.Program(Files{"main.c": []byte("the teacher's")}, []Language{C})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(p.Sources, []string{"RING.c", "main.c"}) || string(p.Files["main.c"]) != "the teacher's" ||
		string(p.Files["RING.c"]) != "#include \"util.h\"\n#include \"part.c\"\n" {
		t.Errorf("got %q of %q", p.Sources, p.Files)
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
