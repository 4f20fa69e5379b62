package node

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"time"

	"wrun/host/internal/guest/wasi"
	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/simulate"
)

// The streams of a seed are independent, so a rank's random numbers do not depend on the schedule.
const (
	scheduleStream = iota
	calendarStream
	firstRankStream
)

func stream(seed uint64, number int) *rand.ChaCha8 {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(number))
	return rand.NewChaCha8(key)
}

// seed gives the node a scheduler and a world that depend only on the seed.
func (n *Node) seed(seed uint64) {
	n.scheduler = sched.NewSeeded(rand.New(stream(seed, scheduleStream)), n.spec.Machine != nil, n.idle)
	n.world = simulate.New(n.scheduler.Seeded(), n.spec)
	// The date varies, since many programs draw their random numbers from it.
	const year = 365 * 24 * 60 * 60
	second := rand.New(stream(seed, calendarStream)).IntN(year)
	n.seeded = &wasi.Seeded{
		Start:  time.Date(2001, time.January, 1, 0, 0, second, 0, time.UTC),
		Now:    func(rank int) time.Duration { return n.ranks[rank].guest.Now() },
		Random: func(rank int) io.Reader { return stream(seed, firstRankStream+rank) },
	}
	if n.cfg.Stdin != nil {
		n.cfg.Stdin = wasi.ByLines(n.cfg.Stdin)
	}
	// Whoever takes the output stops the job at this limit too, but not at a repeatable moment.
	if output, room := n.cfg.Output, n.spec.Limits.Output; room > 0 {
		n.cfg.Output = func(p job.Printed) {
			output(p)
			if uint64(len(p.Text)) > room {
				n.Stop()
			}
			room -= min(room, uint64(len(p.Text)))
		}
	}
}

// criticalPath returns the path to the end of the last rank, or nil unless the run is seeded and profiled.
func (n *Node) criticalPath() *job.Path {
	if n.world == nil || n.profile == nil {
		return nil
	}
	var end simulate.Moment
	for _, r := range n.ranks {
		end = simulate.Later(end, r.guest.End())
	}
	return end.Path()
}
