package headroom

import (
	"os"
	"runtime"
	"testing"
	"testing/fstest"

	"wrun/host/internal/guest/memory"
)

const mib = 1 << 20

func TestGaugeFindsTheTightestLimit(t *testing.T) {
	const meminfo = "MemTotal:  9000 kB\nMemAvailable:    4000 kB\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no limit": {map[string]string{"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/memory.max": "max\n"}, 4000 << 10},
		"version 2, on a parent": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "1000\n",
			"sys/fs/cgroup/a/memory.current": "900\n", "sys/fs/cgroup/a/memory.stat": "anon 5\ninactive_file 20\nactive_file 3\n",
		}, 123},
		"version 1, in a container": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/1\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "900\n",
			"sys/fs/cgroup/memory/memory.stat":           "cache 1\ninactive_file 7\ntotal_inactive_file 50\n",
		}, 150},
	} {
		tree, root := fstest.MapFS{"proc/meminfo": {Data: []byte(meminfo)}}, t.TempDir()
		for file, text := range c.files {
			tree[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(root, tree); err != nil {
			t.Fatal(err)
		}
		g := OpenGauge(root)
		if got := g.Read().Free; got != c.want {
			t.Errorf("%s: %d bytes free, want %d", name, got, c.want)
		}
		g.Close()
	}
}

func TestGaugeReadsThisMachine(t *testing.T) {
	g := OpenGauge("/")
	defer g.Close()
	if r := g.Read(); runtime.GOOS == "linux" && (r.Own < mib || r.Free < mib || r.Free > 1<<50) {
		t.Errorf("read %+v", r)
	}
}

// smallMachine returns ranks' memories and their watch, on two cores and with free bytes to spare.
func smallMachine(t *testing.T, ranks int, free int64) (grow func(rank, to int) bool, memories []*memory.Linear) {
	for range ranks {
		m, err := memory.Reserve(memory.MaxSize)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(m.Release)
		memories = append(memories, m)
	}
	w := NewWatch(func() Reading { return Reading{Free: free} }, memories, 2, 1, func(int64) {})
	t.Cleanup(w.Close)
	return func(rank, to int) bool {
		before := memories[rank].Size()
		memories[rank].Reallocate(uint64(to))
		return w.Grew(to - before)
	}, memories
}

func TestUntouchedMemoryCountsOnlyForRanksThatCanRunAtOnce(t *testing.T) {
	grow, _ := smallMachine(t, 40, 256*mib)
	for rank := range 40 {
		if !grow(rank, 100*mib) {
			t.Fatalf("rank %d was refused memory that two ranks can fill", rank)
		}
	}
	if grow(0, 200*mib) {
		t.Error("two ranks were allowed more than the machine has")
	}
}

func TestTouchedMemoryIsNotCountedTwice(t *testing.T) {
	grow, memories := smallMachine(t, 1, 64*mib)
	for size := 16 * mib; size <= 64*mib; size += 16 * mib {
		if !grow(0, size) {
			t.Fatalf("refused at %d MiB", size/mib)
		}
		clear(memories[0].Bytes())
	}
}

func TestSmallJobIsNotBlamedForAFullMachine(t *testing.T) {
	if grow, _ := smallMachine(t, 2, mib); !grow(0, 9*mib) || !grow(1, 9*mib) {
		t.Error("the job was ended")
	}
}
