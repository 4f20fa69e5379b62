package grade_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"wrun/grade"
)

// Each wrong answer says at its top which verdict it must get, and some words of the feedback.
var expectation = regexp.MustCompile(`Verdict: ([a-z-]+), with "(.+)"`)

func TestCourse(t *testing.T) {
	files, _ := filepath.Glob("../examples/exercises/*/exercise.toml")
	if len(files) < 13 {
		t.Fatalf("the course has %d exercises", len(files))
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			wrong, _ := filepath.Glob(filepath.Join(dir, "wrong", "*.c"))
			if _, err := os.Stat(filepath.Join(dir, "README.md")); err != nil || len(wrong) < 2 {
				t.Fatalf("the exercise needs a statement and wrong answers (%v)", err)
			}
			results := batch(t, options(), dir, append([]string{dir + "/solution", dir + "/starter"}, wrong...)...)
			if earned, most := results[0].Score(); results[0].Verdict != grade.OK || earned != most || most == 0 {
				t.Errorf("the solution: %+v", results[0])
			}
			if starter := results[1]; starter.Verdict == grade.OK || starter.Message != "" {
				t.Errorf("the starter must build, and must not pass: %+v", starter)
			}
			for i, path := range wrong {
				checkWrongAnswer(t, path, results[2+i])
			}
		})
	}
}

func checkWrongAnswer(t *testing.T, path string, r *grade.Result) {
	source, err := os.ReadFile(path)
	want := expectation.FindStringSubmatch(string(source))
	if want == nil {
		t.Fatalf("%s states no verdict (%v)", path, err)
	}
	r = r.ForStudent()
	first := slices.IndexFunc(r.Cases, func(c grade.CaseResult) bool { return c.Verdict != grade.OK })
	if earned, most := r.Score(); earned >= most || string(r.Verdict) != want[1] || !strings.Contains(r.Cases[first].Feedback.Text(), want[2]) {
		t.Errorf("%s: want %s, got %+v", path, want[0], r)
	}
}
