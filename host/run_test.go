package host_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// ranksJob runs testdata/ranks.c. Its timeout only keeps a broken test from hanging.
func ranksJob(t testing.TB, ranks int, what string) host.Job {
	return host.Job{
		Programs: []host.Program{{Name: "ranks", Module: guesttest.Build(t, "testdata/ranks.c"), Args: []string{what}, Ranks: ranks}},
		Limits:   host.Limits{Timeout: time.Minute},
		CacheDir: host.DefaultCacheDir(),
	}
}

func mustEnd(ctx context.Context, t testing.TB, job host.Job, want host.Verdict) *host.Result {
	t.Helper()
	result, err := host.Run(ctx, job)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != want {
		t.Fatalf("verdict %s, want %s: %s", result.Verdict, want, result.Message)
	}
	return result
}

type writerFunc func([]byte)

func (f writerFunc) Write(b []byte) (int, error) {
	f(b)
	return len(b), nil
}

func TestPutReachesSpinningRanksOnOneBusyCore(t *testing.T) {
	job := ranksJob(t, 4, "flag")
	mustEnd(t.Context(), t, job, host.OK)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, stop := context.WithCancel(t.Context())
	var collector sync.WaitGroup
	collections := 0
	collector.Go(func() {
		for ; ctx.Err() == nil; collections++ {
			runtime.GC()
		}
	})
	mustEnd(t.Context(), t, job, host.OK)
	stop()
	collector.Wait()
	if collections == 0 {
		t.Error("the collector never ran")
	}
}

func TestInterruptSaysWhereRanksWereAndLeavesNothing(t *testing.T) {
	job := ranksJob(t, 6, "hang")
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	stdin, typist := io.Pipe()
	defer typist.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	lines := 0
	job.Stdin, job.Stdout = stdin, writerFunc(func(b []byte) {
		lines += bytes.Count(b, []byte("\n"))
		if lines == 6 {
			time.AfterFunc(300*time.Millisecond, interrupt)
		}
	})
	result := mustEnd(ctx, t, job, host.Interrupted)
	want := `interrupted
  rank 0     ranks.c:39  in read
  rank 1     ranks.c:40  computing
  rank 2     ranks.c:41  in sleep
  ranks 3-5  ranks.c:42  in MPI_Barrier`
	if result.Message != want || result.ExitStatus() != 130 {
		t.Errorf("status %d, message:\n%s", result.ExitStatus(), result.Message)
	}
}

func TestStalledReaderDoesNotKeepRanksRunning(t *testing.T) {
	job := ranksJob(t, 4, "flood")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var printed bytes.Buffer
	job.Stdout = writerFunc(func(b []byte) {
		if printed.Len() == 0 {
			time.Sleep(500 * time.Millisecond)
			interrupt()
		}
		printed.Write(b)
	})
	mustEnd(ctx, t, job, host.Interrupted)
	if printed.Len() > 3<<20 {
		t.Errorf("%d bytes piled up behind a reader that read nothing", printed.Len())
	}
}

// Each limit stops the rank at another point of printf, or of the write below it.
func TestStoppedRankHasPrintedEverythingOnce(t *testing.T) {
	job := ranksJob(t, 1, "flood")
	var whole strings.Builder
	for line := range 1000 {
		fmt.Fprintf(&whole, "rank 0 line %d\n", line)
	}
	before := 1
	for steps := uint64(100_000); steps < 103_000; steps += 97 {
		var printed strings.Builder
		job.Stdout, job.Limits.Steps = &printed, steps
		mustEnd(t.Context(), t, job, host.Steps)
		if got := printed.String(); !strings.HasPrefix(whole.String(), got) || len(got) < before {
			t.Fatalf("after %d steps, the output ends %q", steps, got[max(len(got)-50, 0):])
		}
		before = printed.Len()
	}
}

func TestRunsShareNothingAndGiveAllBack(t *testing.T) {
	job := ranksJob(t, 200, "sum")
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	mustEnd(t.Context(), t, job, host.OK)
	before, _ := os.ReadDir("/dev/fd")
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			var printed strings.Builder
			job := job
			job.Stdout, job.Grants = &printed, []host.Grant{{Host: "testdata"}}
			if result, err := host.Run(t.Context(), job); err != nil || printed.String() != "19900\n" {
				t.Errorf("printed %q; %+v, %v", &printed, result, err)
			}
		})
	}
	runs.Wait()
	if after, _ := os.ReadDir("/dev/fd"); len(after) > len(before) {
		t.Errorf("%d descriptors were open before, and %d after", len(before), len(after))
	}
}

func TestSummaryReadsBack(t *testing.T) {
	result := mustEnd(t.Context(), t, ranksJob(t, 2, "sum"), host.OK)
	var text bytes.Buffer
	var back host.Result
	if err := result.WriteSummary(&text); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &back); err != nil || !reflect.DeepEqual(&back, result) {
		t.Errorf("%v: %+v came back from\n%s", err, back, &text)
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	for want, job := range map[string]host.Job{
		"no program":        {},
		"at least one rank": {Programs: []host.Program{{}}},
		"at most":           {Programs: []host.Program{{Ranks: host.MaxRanks}, {Ranks: 1}}},
		"KEY=VALUE":         {Programs: []host.Program{{Ranks: 1}}, Env: []string{"=1"}},
		"empty":             {Programs: []host.Program{{Ranks: 1}}},
	} {
		if _, err := host.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkWholeJob(b *testing.B) {
	for _, ranks := range []int{2, 100, 1000, 10000} {
		b.Run(fmt.Sprint(ranks), func(b *testing.B) {
			job := ranksJob(b, ranks, "sum")
			for b.Loop() {
				mustEnd(b.Context(), b, job, host.OK)
			}
		})
	}
}
