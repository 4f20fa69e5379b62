package host_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// A released module runs on every later wrun, alone and in one job with new ones.
func TestFirstABIVersionStillRuns(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/abi/version1.wat")
	if err != nil {
		t.Fatal(err)
	}
	released := host.Program{Name: "version1", Module: guesttest.Wat(t, string(text)), Ranks: 3}
	run := func(t *testing.T, programs ...host.Program) {
		for name, cluster := range mpiClusters {
			t.Run(name, func(t *testing.T) {
				job := host.Job{Programs: programs, Cluster: cluster, Stderr: t.Output(), Limits: host.Limits{Timeout: time.Minute}}
				mustEnd(t.Context(), t, job, host.OK)
			})
		}
	}
	t.Run("alone", func(t *testing.T) { run(t, released) })
	t.Run("mixed", func(t *testing.T) {
		run(t, released, host.Program{Name: "peer", Module: guesttest.Build(t, "testdata/abi/peer.c"), Ranks: 2})
	})
}

// The module's memory is the guard and then as much as the limit, less a page for what the host holds.
func TestTheNullGuardIsNotChargedFor(t *testing.T) {
	t.Parallel()
	for pages, want := range map[int]host.Verdict{16 + 31: host.OK, 16 + 33: host.Memory} {
		module := guesttest.Wat(t, fmt.Sprintf(`(module (memory i64 %d) (func (export "_start")))`, pages))
		job := host.Job{Programs: []host.Program{{Name: "idle", Module: module, Ranks: 1}}, Limits: host.Limits{Memory: 2 << 20}}
		mustEnd(t.Context(), t, job, want)
	}
}

func TestClockCountsARanksOwnTime(t *testing.T) {
	t.Parallel()
	job := ranksJob(t, 16, "compute")
	job.Cores = 1
	run := func() (result *host.Result, least, total float64) {
		var stdout bytes.Buffer
		job.Stdout = &stdout
		result = mustEnd(t.Context(), t, job, host.OK)
		if _, err := fmt.Fscan(&stdout, &least, &total); err != nil {
			t.Fatal(err)
		}
		return result, least, total
	}

	start := time.Now()
	_, least, total := run()
	if elapsed := time.Since(start).Seconds(); least <= 0 || total > elapsed {
		t.Errorf("the ranks used at least %g s each and %g s together, of one core for %g s", least, total, elapsed)
	}

	job.Seed = new(uint64(1))
	result, least, _ := run()
	if steps := float64(result.Ranks[0].Steps); least*1e9 < 0.9*steps || least*1e9 > steps {
		t.Errorf("a seeded rank used %g s for %g steps", least, steps)
	}
}
