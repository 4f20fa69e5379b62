package grade_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/grade/submission"
)

// home holds bin/wrun, and a cache that all the tests share.
var home string

// TestMain builds the command as it is released. Workers cannot be this test's own binary: the race detector
// needs more memory than a build may have, and makes wazero's compiler ten times slower.
func TestMain(m *testing.M) {
	status, err := func() (int, error) {
		var err error
		if home, err = os.MkdirTemp("", "grade-test-"); err != nil {
			return 1, err
		}
		defer os.RemoveAll(home)
		build := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(home, "bin", "wrun"), "wrun/cmd/wrun")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return 1, err
		}
		return m.Run(), nil
	}()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func options() grade.Options {
	return grade.Options{Executable: filepath.Join(home, "bin", "wrun"), CacheDir: filepath.Join(home, "wrun", "grade")}
}

func load(t testing.TB, dir string, paths ...string) (*exercise.Exercise, []*submission.Submission) {
	t.Helper()
	e, err := exercise.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	class, err := submission.Find(paths, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(class.Close)
	return e, class.Submissions
}

func batch(t testing.TB, o grade.Options, dir string, paths ...string) []*grade.Result {
	t.Helper()
	e, submissions := load(t, dir, paths...)
	results, err := grade.Batch(t.Context(), e, submissions, o)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// write puts files, given as a name and a text each, in a new folder.
func write(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
