package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEvictionDropsWhatWasUsedLongestAgo(t *testing.T) {
	const size = 100_000
	s, old, revived := Store{t.TempDir()}, Key{1}, Key{2}
	s.Save(old, make([]byte, size))
	s.Save(revived, make([]byte, size))
	oldBuild, newBuild := Folder(s.Dir, "program", "old"), Folder(s.Dir, "program", "new")
	for _, dir := range []string{oldBuild, newBuild} {
		err := Ensure(dir, func(dir string) (*Inputs, error) {
			return nil, os.WriteFile(filepath.Join(dir, "output"), make([]byte, size), 0o600)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	stranger := filepath.Join(s.Dir, "notes.txt")
	err := os.WriteFile(stranger, make([]byte, size), 0o600)
	for i, name := range []string{stranger, s.path(revived), s.path(old), oldBuild} {
		err = errors.Join(err, os.Chtimes(name, time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	if err != nil {
		t.Fatal(err)
	}

	s.Load(revived)
	evict(s.Dir, 5*size/2)
	for name, want := range map[string]bool{
		s.path(revived): true, newBuild: true, stranger: true,
		s.path(old): false, oldBuild: false, manifestOf(oldBuild): false,
	} {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: %v, but it should be kept: %t", filepath.Base(name), err, want)
		}
	}
}
