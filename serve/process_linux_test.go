package serve_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A limit on the size of files fails writes as a full disk does, and needs no root.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	p := startProcess(t, course, "--data", data)
	teacher := join(t, p.link)
	links := teacher.links(strings.Fields("A B C D E F G H I J K L M N O P")...)
	var students []client
	for _, link := range links {
		students = append(students, join(t, link))
	}
	journal, err := os.Stat(filepath.Join(data, "wrun.db-wal"))
	check(t, err)
	check(t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(journal.Size()) + 300<<10, Max: unix.RLIM_INFINITY}, nil))
	acknowledged := 0
	for _, student := range students {
		status, body := student.ask("POST "+sum+"/submissions", submission("a", solution(t)+strings.Repeat(" ", 60<<10)))
		if status == http.StatusOK {
			acknowledged++
		} else if status != http.StatusInsufficientStorage || !strings.Contains(body, "was not kept") {
			t.Errorf("status %d: %s", status, body)
		}
	}
	if acknowledged == 0 || acknowledged == len(students) {
		t.Fatalf("%d submissions were acknowledged, so the disk did not fill midway", acknowledged)
	}
	students[0].get(sum+"/submissions", `"id":1,`)
	p.end(os.Kill)
	startProcess(t, course, "--data", data, "--listen", p.address())
	teacher.await("/api/class", allDone)
	if marks := teacher.get("/marks.csv"); strings.Count(marks, ",10,") != acknowledged {
		t.Errorf("%d submissions were acknowledged, and the marks are\n%s", acknowledged, marks)
	}
}

func TestRunawayLosesPriority(t *testing.T) {
	t.Parallel()
	p := startProcess(t, course, "--data", t.TempDir())
	runaway := startRunaway(join(t, p.link).enrol("Ada"))
	defer runaway.Close()
	for range 300 {
		said, _ := exec.Command("ps", "-o", "nice=", "--ppid", strconv.Itoa(p.Process.Pid)).Output() // it fails if there is no child
		if slices.Contains(strings.Fields(string(said)), "19") {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Error("no worker has had the lowest priority")
}
