package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A copier builds an entry by copying one input.
type copier struct {
	t          *testing.T
	dir, input string
	builds     atomic.Int32
}

func newCopier(t *testing.T) *copier {
	c := &copier{t: t, dir: Folder(t.TempDir(), "copy", "key"), input: filepath.Join(t.TempDir(), "input")}
	c.write(c.input, "one")
	return c
}

func (c *copier) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		c.t.Error(err)
	}
}

func (c *copier) output() string { return filepath.Join(c.dir, "output") }

func (c *copier) build(string) (*Inputs, error) {
	c.builds.Add(1)
	text, err := os.ReadFile(c.input)
	c.write(c.output(), string(text))
	return &Inputs{Read: []string{c.input}}, err
}

func (c *copier) expect(text string, builds int32) {
	c.t.Helper()
	err := Ensure(c.dir, c.build)
	if got, _ := os.ReadFile(c.output()); err != nil || string(got) != text || c.builds.Load() != builds {
		c.t.Errorf("got %q after %d builds (%v), want %q after %d", got, c.builds.Load(), err, text, builds)
	}
}

func TestConcurrentUsersShareOneBuild(t *testing.T) {
	c := newCopier(t)
	var users sync.WaitGroup
	for range 16 {
		users.Go(func() { c.expect("one", 1) })
	}
	users.Wait()
}

func TestChangeOrDamageBuildsAgain(t *testing.T) {
	c := newCopier(t)
	c.expect("one", 1)
	c.write(c.input, "one")
	c.expect("one", 1)
	c.write(c.input, "two")
	c.expect("two", 2)
	c.write(c.output(), "damaged")
	c.expect("two", 3)
	c.write(c.dir+".json", "{")
	c.expect("two", 4)
}

func TestFailedBuildIsNotKept(t *testing.T) {
	c := newCopier(t)
	failure := errors.New("failed")
	if err := Ensure(c.dir, func(string) (*Inputs, error) { return nil, failure }); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	c.expect("one", 1)
}

func TestInputSavedDuringTheBuildIsNotTrusted(t *testing.T) {
	c := newCopier(t)
	err := Ensure(c.dir, func(dir string) (*Inputs, error) {
		inputs, err := c.build(dir)
		c.write(c.input, "two")
		// File times are coarser than the clock.
		return inputs, errors.Join(err, os.Chtimes(c.input, time.Time{}, time.Now().Add(time.Second)))
	})
	if err != nil {
		t.Fatal(err)
	}
	c.expect("two", 2)
}
