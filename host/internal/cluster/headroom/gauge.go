// Package headroom ends a job that is about to exhaust the machine or its cgroup, before the kernel kills anything.
package headroom

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

// Reading is the state of the memory, in bytes.
type Reading struct {
	Free int64 // what the process can still take, under the tightest limit
	Own  int64 // what it has
}

// Gauge reads Linux's accounts of memory. It keeps their files open, so it works behind the walls.
// Where there are none, memory seems endless. It is not safe for concurrent use.
type Gauge struct {
	meminfo, statm *os.File
	cgroups        []cgroup
	buffer         []byte
}

// cgroup is a control group that holds the process and has a limit.
type cgroup struct {
	limit       int64
	usage, stat *os.File
	cachePrefix string
}

// layouts has the mount point and the file names of each version of cgroups, by its controller's name.
var layouts = map[string]struct{ mount, limit, usage, cachePrefix string }{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", ""},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
}

// OpenGauge finds the accounts below root, which is "/" but in tests.
func OpenGauge(root string) *Gauge {
	open := func(parts ...string) *os.File {
		f, _ := os.Open(path.Join(root, path.Join(parts...))) // a missing file reads as empty
		return f
	}
	g := &Gauge{meminfo: open("proc/meminfo"), statm: open("proc/self/statm"), buffer: make([]byte, 8<<10)}
	memberships, _ := os.ReadFile(path.Join(root, "proc/self/cgroup"))
	for line := range strings.Lines(string(memberships)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, dir, _ := strings.Cut(line, ":")
		layout, ok := layouts[controller]
		// Every ancestor's limit counts. A container sees only its own group, at the top.
		for dir = path.Join("/", dir); ok; dir, ok = path.Dir(dir), dir != "/" {
			text, _ := os.ReadFile(path.Join(root, layout.mount, dir, layout.limit))
			if limit := number(string(text)); limit > 0 && limit < math.MaxInt64/2 {
				g.cgroups = append(g.cgroups, cgroup{
					limit, open(layout.mount, dir, layout.usage), open(layout.mount, dir, "memory.stat"), layout.cachePrefix,
				})
			}
		}
	}
	return g
}

// Read takes a reading.
func (g *Gauge) Read() Reading {
	_, resident, _ := strings.Cut(g.text(g.statm), " ")
	r := Reading{Free: math.MaxInt64 / 2, Own: number(resident) * int64(os.Getpagesize())}
	if _, kilobytes, ok := strings.Cut(g.text(g.meminfo), "MemAvailable:"); ok {
		r.Free = number(kilobytes) << 10
	}
	for _, c := range g.cgroups {
		free := c.limit - number(g.text(c.usage))
		stat := g.text(c.stat)
		for _, droppable := range []string{"active_file ", "inactive_file "} {
			_, size, _ := strings.Cut(stat, "\n"+c.cachePrefix+droppable)
			free += number(size)
		}
		r.Free = min(r.Free, free)
	}
	return r
}

func (g *Gauge) text(f *os.File) string {
	n, _ := f.ReadAt(g.buffer, 0)
	return string(g.buffer[:n])
}

// number returns the first word of text as a number, or 0.
func number(text string) int64 {
	for word := range strings.FieldsSeq(text) {
		n, _ := strconv.ParseInt(word, 10, 64)
		return n
	}
	return 0
}

// Close closes the gauge's files.
func (g *Gauge) Close() {
	files := []*os.File{g.meminfo, g.statm}
	for _, c := range g.cgroups {
		files = append(files, c.usage, c.stat)
	}
	for _, f := range files {
		_ = f.Close() // they were only read
	}
}
