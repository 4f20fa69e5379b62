package store

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// restored returns a folder with the database that a dump describes.
func restored(t *testing.T, version int) string {
	dump, err := os.ReadFile(fmt.Sprintf("testdata/version-%d.sql", version))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	s, err := open(dir, "rwc")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.db.Exec(string(dump)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func opened(t *testing.T, dir string) *Store {
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// expectWhole looks for all that each dump holds.
func expectWhole(t *testing.T, s *Store) {
	t.Helper()
	b, err := s.Submission(1)
	files, result, contentsErr := s.Contents(1)
	if err != nil || contentsErr != nil {
		t.Fatal(err, contentsErr)
	}
	for want, got := range map[string]string{
		"{2 student Zoë zoe@example.org 007 true} <nil>": fmt.Sprint(s.ByLink("link")),
		"{2 student Zoë zoe@example.org 007 true}":       fmt.Sprint(s.BySession("session")),
		"{3 map[a.c:draft]} <nil>":                       fmt.Sprint(s.Draft(2, "ring")),
		"[{ring 0 10 20 3} {ring 2 0 30 1}] <nil>":       fmt.Sprint(s.Schedules()),
		"deadlock 2.5 10 map[a.c:sent] all wait true":    fmt.Sprintln(b.Verdict, *b.Score, b.OutOf, files, result.Cases[0].Feedback.Message, result.Cases[0].Feedback.Timeline != nil),
		"[{2 2 ring 16 true":                             fmt.Sprint(s.Pending()),
	} {
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryVersionOpens(t *testing.T) {
	for i := range migrations {
		expectWhole(t, opened(t, restored(t, i+1)))
	}
}

func TestMigrations(t *testing.T) {
	dir := restored(t, 1)
	s := opened(t, dir)
	const step = "ALTER TABLE people ADD COLUMN room TEXT"
	if err := s.migrate(append(slices.Clone(migrations), step+"; DELETE FROM drafts; no such statement")); err == nil {
		t.Fatal("a broken step passed")
	}
	expectWhole(t, s)
	if err := s.migrate(append(slices.Clone(migrations), step)); err != nil {
		t.Fatal(err)
	}
	expectWhole(t, s)
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "from a newer wrun") {
		t.Errorf("a newer database gave %v", err)
	}
}
