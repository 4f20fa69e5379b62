package engine

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"wrun/host/internal/guest/guesttest"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/binding"
	"wrun/host/internal/sched"
)

const exitsWith42 = `(module
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (func $answer (result i32) (i32.const 42))
  (func (export "_start") (call $exit (call $answer))))`

// compileAndRun fails the test unless the module still exits with 42.
func compileAndRun(t *testing.T, binary []byte, dir string) {
	t.Helper()
	m, err := Compile(binary, Options{CacheDir: dir})
	if err != nil {
		t.Error(err)
		return
	}
	defer m.Close()
	var s *sched.Scheduler
	s = sched.New(1, func() { s.Stop() })
	s.Go(func(task *sched.Task) {
		g := m.NewGuest(GuestConfig{Memory: new(memory.Linear)})
		spec := &job.Spec{Placement: []job.NodeID{0}, Hosts: []string{"here"}}
		if e := g.Run(task, binding.NewNode(spec, 0, s, nil, nil).NewRank(0, task, g)); e.Verdict != job.Exit || e.Code != 42 {
			t.Errorf("ended as %+v", e)
		}
	})
	s.Run()
}

func entries(t *testing.T, dir string) []string {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(names) != 2 {
		t.Fatalf("the cache should hold a rewritten module and its machine code, but has %q", names)
	}
	return names
}

func TestSecondRunUsesTheCache(t *testing.T) {
	binary, dir := guesttest.Wat(t, exitsWith42), t.TempDir()
	compileAndRun(t, binary, dir)
	for _, name := range entries(t, dir) {
		before, _ := os.Stat(name)
		compileAndRun(t, binary, dir)
		if after, _ := os.Stat(name); !os.SameFile(before, after) {
			t.Errorf("%s was made again", name)
		}
	}
}

func TestDamagedEntriesAreRebuilt(t *testing.T) {
	binary, dir := guesttest.Wat(t, exitsWith42), t.TempDir()
	compileAndRun(t, binary, dir)
	for _, name := range entries(t, dir) {
		good, _ := os.ReadFile(name)
		damages := [][]byte{nil, good[:len(good)/2], make([]byte, len(good))}
		for at := 0; at < len(good); at += len(good)/20 + 1 {
			flipped := bytes.Clone(good)
			flipped[at] ^= 0x40
			damages = append(damages, flipped)
		}
		for _, damaged := range damages {
			if err := os.WriteFile(name, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			compileAndRun(t, binary, dir)
			if now, _ := os.ReadFile(name); !bytes.Equal(now, good) {
				t.Fatalf("%s was not rebuilt", name)
			}
		}
	}
}

func TestConcurrentRunsShareACache(t *testing.T) {
	binary, dir := guesttest.Wat(t, exitsWith42), filepath.Join(t.TempDir(), "new")
	var runs sync.WaitGroup
	for range 16 {
		runs.Go(func() { compileAndRun(t, binary, dir) })
	}
	runs.Wait()
	entries(t, dir)
}

func TestRunsWithoutAUsableCache(t *testing.T) {
	binary := guesttest.Wat(t, exitsWith42)
	for _, dir := range []string{"", os.DevNull, filepath.Join(os.DevNull, "below")} {
		compileAndRun(t, binary, dir)
	}
}
