package node

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"wrun/host/internal/cluster/headroom"
	"wrun/host/internal/guest/memory"
	"wrun/host/internal/job"
	"wrun/internal/confine"
)

// confine raises the walls, if the job asks for them. By now the cache is written and the socket open.
func (n *Node) confine() {
	if !n.spec.Confine {
		return
	}
	var readable, writable []string
	for _, grant := range n.spec.Grants {
		if grant.ReadOnly {
			readable = append(readable, grant.Host)
		} else {
			writable = append(writable, grant.Host)
		}
	}
	for _, wall := range confine.Ranks(readable, writable) {
		if wall.Err != nil && !errors.Is(wall.Err, confine.ErrUnavailable) {
			fault := fmt.Sprintf("cannot set up %s: %v; --no-confine runs without it", wall.Name, wall.Err)
			n.fail(&job.Failure{Verdict: job.NodeLost, Message: fault}, fault, now)
		}
	}
}

// openGauge is replaced by tests, to make the machine small.
var openGauge = func() (read func() headroom.Reading, done func()) {
	g := headroom.OpenGauge("/")
	return g.Read, g.Close
}

func readGauge() headroom.Reading {
	read, done := openGauge()
	defer done()
	return read()
}

// checkRoom refuses ranks that cannot all start, before setting them up uses the memory that is left.
func checkRoom(ranks int) error {
	const leastRankBytes, tooFewToMatter = 32 << 10, 256
	if ranks <= tooFewToMatter {
		return nil
	}
	if need, free := int64(ranks)*leastRankBytes, readGauge().Free; need > free {
		return fmt.Errorf("%d ranks need at least %s of memory, and only %s is free", ranks, job.Size(need), job.Size(max(free, 0)))
	}
	return nil
}

// watchMemory stops the node if the machine runs short. The function that it returns ends the watch and,
// now that the ranks have said where they were, blames the largest.
func (n *Node) watchMemory() (stop func()) {
	memories := make([]*memory.Linear, len(n.ranks))
	for i, r := range n.ranks {
		memories[i] = r.memory
	}
	var shortage *job.Failure
	var left job.Size
	read, done := n.cfg.Series.gauge()
	n.headroom = headroom.NewWatch(n.capped(read), memories, n.cfg.Cores, n.cfg.Sharers, func(free int64) {
		shortage = &job.Failure{Verdict: job.Memory, Machine: true}
		left = job.Size(max(free, 0))
		n.record(shortage, "", now)
		n.Stop()
	})
	return func() {
		n.headroom.Close()
		done()
		if shortage == nil {
			return
		}
		largest := &slices.MaxFunc(n.ranks, func(a, b *rank) int {
			return cmp.Compare(a.report.PeakMemory, b.report.PeakMemory)
		}).report
		largest.Outcome = job.Memory
		shortage.Message = fmt.Sprintf("out of memory on %s: only %s is left for the job, and %s has the most, %s",
			n.spec.Hosts[n.id], left, largest.Who(), job.Size(largest.PeakMemory))
		n.giveUp()
	}
}

// capped bounds a process of wrun's own by its ranks' limits, in case they find host memory that is charged to no one.
func (n *Node) capped(read func() headroom.Reading) func() headroom.Reading {
	if !n.spec.Confine || n.spec.Limits.Memory == 0 {
		return read
	}
	// A shared page counts once for each mapping, and Go keeps as much garbage as it has data.
	const overhead, fixed = 4, 512 << 20
	each := int64(min(n.spec.Limits.Memory, 1<<40))
	most := read().Own + fixed + overhead*each*int64(len(n.ranks))
	return func() headroom.Reading {
		r := read()
		r.Free = min(r.Free, (most-r.Own)*int64(max(n.cfg.Sharers, 1)))
		return r
	}
}

func (n *Node) grew(by int) bool { return n.headroom.Grew(by) }
