package confine

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// TestWallsHold runs itself again in a folder of its own, since walls never come down.
func TestWallsHold(t *testing.T) {
	const inside = "WALLS_TEST_INSIDE"
	if os.Getenv(inside) == "" {
		self, _ := os.Executable()
		cmd := exec.CommandContext(t.Context(), self, "-test.run=TestWallsHold")
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), inside+"=1", "GORACE=atexit_sleep_ms=0")
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
		return
	}
	for _, dir := range []string{"open", "shelf", "private"} {
		if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(dir+"/file", nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, wall := range Ranks([]string{"shelf"}, []string{"open"}) {
		if wall.Err != nil {
			t.Fatalf("%s: %v", wall.Name, wall.Err)
		}
	}
	// Locked goroutines make sure that threads both old and new are confined.
	var threads, together sync.WaitGroup
	together.Add(16)
	for range 16 {
		threads.Go(func() {
			runtime.LockOSThread()
			together.Done()
			together.Wait()
			probe(t)
		})
	}
	threads.Wait()
}

func probe(t *testing.T) {
	read := func(name string) error { _, err := os.ReadFile(name); return err }
	_, socketErr := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	for what, err := range map[string]error{
		"write in a grant": os.WriteFile("open/new", nil, 0o600), "read a read-only grant": read("shelf/file"),
	} {
		if err != nil {
			t.Errorf("could not %s: %v", what, err)
		}
	}
	for what, err := range map[string]error{
		"read outside the grants": read("private/file"),
		"write a read-only grant": os.WriteFile("shelf/file", nil, 0o600),
		"remove a file outside":   os.Remove("private/file"),
		"change a mode":           os.Chmod("private/file", 0o644),
		"make a socket":           socketErr,
		"start a program":         exec.Command("/bin/true").Start(),
		"signal another process":  unix.Kill(os.Getppid(), 0),
	} {
		if err == nil {
			t.Errorf("could %s", what)
		}
	}
}
