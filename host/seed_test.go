package host_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// jobsOf returns a maker of jobs that run a program with some arguments.
func jobsOf(t *testing.T, source string) func(ranks int, args string) host.Job {
	module, cache := guesttest.Build(t, source), t.TempDir()
	return func(ranks int, args string) host.Job {
		return host.Job{
			Programs: []host.Program{{Name: "program", Module: module, Args: strings.Fields(args), Ranks: ranks}},
			CacheDir: cache, Limits: host.Limits{Timeout: 5 * time.Minute},
		}
	}
}

// transcript is all that a seed promises to repeat.
type transcript struct {
	verdict                        host.Verdict
	stdout, stderr, message, steps string
}

func runSeed(t *testing.T, j host.Job, seed uint64) transcript {
	t.Helper()
	var stdout, stderr bytes.Buffer
	j.Seed, j.Stdout, j.Stderr = &seed, &stdout, &stderr
	result, err := host.Run(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	steps := ""
	for _, r := range result.Ranks {
		steps += fmt.Sprintln(r.Steps, r.Outcome, r.Place)
	}
	return transcript{result.Verdict, stdout.String(), stderr.String(), result.Message, steps}
}

func TestSeedRepeatsARun(t *testing.T) {
	t.Parallel()
	c := jobsOf(t, "testdata/seeded.c")
	with := func(j host.Job, change func(*host.Job)) host.Job { change(&j); return j }
	for name, test := range map[string]struct {
		job  host.Job
		want host.Verdict
	}{
		"surroundings": {c(4, "world"), host.OK},
		"trap":         {c(4, "chaos trap"), host.Trap},
		"deadlock":     {c(4, "chaos deadlock"), host.Deadlock},
		"steps":        {with(c(4, "chaos on"), func(j *host.Job) { j.Limits.Steps = 1e7 }), host.Steps},
		"output":       {with(c(4, "chaos on"), func(j *host.Job) { j.Limits.Output = 3000 }), host.Output},
		"checked":      {with(c(4, "overtaken"), func(j *host.Job) { j.Check = true }), ""},
	} {
		t.Run(name, func(t *testing.T) {
			input := func() io.Reader { return strings.NewReader(strings.Repeat("a line\n", 300) + "the rest") }
			j := test.job
			j.Stdin, j.Cores = input(), 1
			first := runSeed(t, j, 7)
			if test.want != "" && first.verdict != test.want {
				t.Fatalf("want %s, got %+v", test.want, first)
			}
			j.Stdin, j.Cores = iotest.OneByteReader(input()), 8
			if again := runSeed(t, j, 7); again != first {
				t.Errorf("one seed gave\n%+v\nand then\n%+v", first, again)
			}
			j.Stdin = input()
			if name == "surroundings" && runSeed(t, j, 8).stdout == first.stdout {
				t.Errorf("two seeds both gave\n%s", first.stdout)
			}
		})
	}
}

func TestSeedsReachEveryOutcome(t *testing.T) {
	t.Parallel()
	c := jobsOf(t, "testdata/seeded.c")
	for _, test := range []struct {
		args         string
		ranks, seeds int
		want         string // every output
	}{
		{"wildcard", 4, 40, "123 132 213 231 312 321"},
		{"sleeper", 2, 1, "3600"},
		{"unflushed", 2, 3, "0"},
		{"unflushed locally", 2, 3, "0"},
		{"reused", 2, 3, "2"},
		{"unfetched", 2, 3, "0"},
		{"unwaited", 2, 3, "0"},
		{"overtaken", 2, 40, "0 1"},
		{"ordered", 2, 3, "1"},
		{"polled", 2, 1, "1"},
	} {
		t.Run(test.args, func(t *testing.T) {
			outputs := map[string]bool{}
			for seed := range uint64(test.seeds) {
				run := runSeed(t, c(test.ranks, test.args), seed)
				outputs[run.stdout] = true
				if run.verdict != host.OK {
					t.Fatalf("seed %d: %+v", seed, run)
				}
			}
			if got := strings.Join(slices.Sorted(maps.Keys(outputs)), " "); got != test.want {
				t.Errorf("the outputs are %q, want %q", got, test.want)
			}
		})
	}
}
