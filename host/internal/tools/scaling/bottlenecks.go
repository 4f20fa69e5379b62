package scaling

import (
	"cmp"
	"slices"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
)

// The kinds of bottleneck.
const (
	SerialCode    = "serial code"
	Imbalance     = "imbalance"
	Communication = "communication"
)

// Bottleneck is one cause for which a run takes longer than perfect scaling would.
type Bottleneck struct {
	Kind  string
	Share float64 // of the run's time
	Lines []Loss  // the worst few
}

// Loss is one line's part in a bottleneck.
type Loss struct {
	profile.Where
	Reason string // the call, or how the line fails to scale
	Share  float64
}

const (
	// leastShare is what a bottleneck must cost to be named, and a line in it a tenth of that.
	leastShare = 0.03
	maxLosses  = 4
	// aloneBelow is the average number of threads in a line, while the critical path is there, below which it is serial.
	aloneBelow = 1.15
)

// findBottlenecks compares each line's time on the largest run's critical path with what the base promises for it.
func (s *Study) findBottlenecks(base, largest Run) []Bottleneck {
	before := map[profile.Where]profile.Line{}
	for _, l := range base.Lines {
		before[l.Where] = *l
	}
	problem := 1.0 // how many times the base's it is
	if s.IsWeak {
		problem = float64(largest.Ranks) / float64(base.Ranks)
	}
	all := []Bottleneck{{Kind: SerialCode}, {Kind: Imbalance}, {Kind: Communication}}
	serial, imbalance, communication := &all[0], &all[1], &all[2]
	for _, l := range largest.Lines {
		add := func(b *Bottleneck, reason string, seconds float64) {
			b.Share += seconds / largest.Seconds
			b.Lines = append(b.Lines, Loss{l.Where, reason, seconds / largest.Seconds})
		}
		earlier, onPath := before[l.Where], l.OnPath.Seconds()
		// A rank's threads run side by side, so the work that counts is at most what the base's path had of it for each rank.
		work := min(earlier.Total.Seconds(), earlier.OnPath.Seconds()*float64(base.Ranks))
		perfect := work * problem / float64(largest.Ranks)
		switch {
		case l.Call == job.ThreadWait:
			add(imbalance, "threads wait for each other", onPath)
		case l.Call != "" && l.Call != job.SleepCall:
			add(communication, l.Call, onPath)
		case l.Total.Seconds() < aloneBelow*onPath:
			add(serial, "one rank at a time runs it", onPath-perfect)
		default:
			even := l.Total.Seconds() / float64(largest.Ranks)
			if work > 0 {
				even *= work / earlier.Total.Seconds()
			}
			even = min(even, max(onPath, perfect))
			add(serial, "its work grows with the ranks", even-perfect)
			add(imbalance, "some ranks have more of it", onPath-even)
		}
	}
	for i := range all {
		b := &all[i]
		b.Lines = slices.DeleteFunc(b.Lines, func(l Loss) bool { return l.Share < leastShare/10 })
		slices.SortStableFunc(b.Lines, func(a, b Loss) int { return cmp.Compare(b.Share, a.Share) })
		b.Lines = b.Lines[:min(len(b.Lines), maxLosses)]
	}
	slices.SortStableFunc(all, func(a, b Bottleneck) int { return cmp.Compare(b.Share, a.Share) })
	return slices.DeleteFunc(all, func(b Bottleneck) bool { return b.Share < leastShare })
}
