package host_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"wrun/host"
	"wrun/host/internal/guest/guesttest"
)

// TestThreads runs programs that check themselves. The checker must find nothing in them.
func TestThreads(t *testing.T) {
	sources, err := os.ReadDir("testdata/threads")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		if filepath.Ext(source.Name()) == ".h" {
			continue
		}
		t.Run(source.Name(), func(t *testing.T) {
			t.Parallel()
			path, cache := filepath.Join("testdata/threads", source.Name()), t.TempDir()
			plain, exact := guesttest.Build(t, path), guesttest.BuildExact(t, path)
			for name, job := range map[string]host.Job{
				"one node": {}, "two nodes": {Cluster: host.Cluster{Nodes: 2}, Trace: true}, "seeded": {Seed: new(uint64(5))},
				"checked": {Check: true}, "checked on two nodes": {Check: true, Cluster: host.Cluster{Nodes: 2}},
			} {
				var output bytes.Buffer
				job.Programs = []host.Program{{Name: path, Module: plain, Ranks: 2}}
				if job.Check {
					job.Programs[0].Module = exact
				}
				job.Stdout = &output
				job.CacheDir = cache
				job.Limits.Timeout = 2 * time.Minute
				result, err := host.Run(t.Context(), job)
				if err != nil {
					t.Fatal(err)
				}
				if result.Verdict != host.OK || output.String() != "ok\n" {
					t.Errorf("%s: printed %q, and ended as %s: %s", name, &output, result.Verdict, result.Message)
				}
			}
		})
	}
}
