package serve_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const ring = "/api/exercises/01-ring"

// lab is a server with the example course, and students who have signed in.
type lab struct {
	*testing.B
	teacher  client
	students []client
	answer   string

	mu    sync.Mutex
	waits []time.Duration
}

func newLab(b *testing.B, students int) *lab {
	l := &lab{B: b, answer: read(b, "../examples/exercises/01-ring/solution/ring.c")}
	l.teacher = join(b, startProcess(b, "../examples/exercises", "--data", b.TempDir()).link)
	for i := range students {
		l.students = append(l.students, l.teacher.enrol(fmt.Sprint("Student ", i)))
	}
	l.run(l.teacher) // which waits for the compiler to be ready
	l.waits = nil
	return l
}

// edited returns an answer whose code is new to every cache.
func (l *lab) edited() object {
	return object{"ring.c": strings.Replace(l.answer, "all[rank] = mine;", fmt.Sprintf("all[rank] = mine == %d ? 0 : mine;", 1000+rand.N(1<<30)), 1)}
}

func (l *lab) run(student client) {
	files := l.edited()
	l.timed(func() {
		student.expect(http.StatusOK, "POST "+ring+"/runs", object{"mode": "run", "files": files, "ranks": 4, "nodes": 1}, "rank 3 has")
	})
}

func (l *lab) timed(do func()) {
	start := time.Now()
	do()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waits = append(l.waits, time.Since(start))
}

// spread lets each student act some times, from a random moment of the period on.
func (l *lab) spread(period time.Duration, times int, act func(client)) {
	var all sync.WaitGroup
	for _, student := range l.students {
		first := rand.N(period)
		for i := range times {
			all.Go(func() {
				time.Sleep(first + time.Duration(i)*period)
				act(student)
			})
		}
	}
	all.Wait()
}

func (l *lab) report() {
	slices.Sort(l.waits)
	for unit, share := range map[string]int{"median-s": 50, "p95-s": 95, "worst-s": 100} {
		l.ReportMetric(l.waits[(len(l.waits)-1)*share/100].Seconds(), unit)
	}
}

// These time a request from its start to its end. Run them with -benchtime 1x.

func BenchmarkEditAndRun(b *testing.B) {
	l := newLab(b, 1)
	for range 20 {
		l.run(l.students[0])
	}
	l.report()
}

func BenchmarkClassRuns(b *testing.B) {
	l := newLab(b, 150)
	l.spread(30*time.Second, 3, l.run)
	l.report()
}

func BenchmarkBesideRunaways(b *testing.B) {
	l := newLab(b, 30)
	spin := object{"ring.c": "void ring_gather(int a, int *b, int c, int d) { for (volatile int i;;) i = 0; }"}
	for i := range 5 {
		response := l.teacher.enrol(fmt.Sprint("Runaway ", i)).request("POST "+ring+"/runs", object{"mode": "run", "files": spin, "ranks": 64, "nodes": 1})
		defer response.Body.Close()
	}
	l.spread(15*time.Second, 1, l.run)
	l.report()
}

func BenchmarkDeadline(b *testing.B) {
	l := newLab(b, 150)
	start := time.Now()
	l.spread(time.Minute, 1, func(student client) {
		l.timed(func() {
			student.expect(http.StatusOK, "POST "+ring+"/submissions", object{"nonce": "a", "files": l.edited()})
		})
	})
	l.teacher.await("/api/class", allDone)
	b.ReportMetric(time.Since(start).Seconds(), "graded-s")
	b.ReportMetric(float64(strings.Count(l.teacher.get("/marks.csv"), ",,,10,")), "full-marks")
	l.report()
}
