package host_test

import (
	"os"
	"testing"
	"time"

	"wrun/host"
	"wrun/host/internal/guesttest"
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
