package report

import (
	"time"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/profile"
	"wrun/host/internal/tools/trace"
	"wrun/internal/excerpt"
)

// criticalPath is the table of a seeded run's lines, by their share of the path.
type criticalPath struct {
	Computing float64 // the share of the path
	Lines     []pathLine
}

type pathLine struct {
	*profile.Line
	Source   string
	Share    float64
	Category int // as in the timeline, where computing follows the categories of call
}

func newCriticalPath(lines []*profile.Line, source *excerpt.Sources) *criticalPath {
	var length time.Duration
	for _, l := range lines {
		length += l.OnPath
	}
	if length == 0 {
		return nil
	}
	const leastShare = 0.005
	path := new(criticalPath)
	for _, l := range lines {
		shown := pathLine{Line: l, Source: source.Line(l.Place), Share: float64(l.OnPath) / float64(length)}
		switch l.Call {
		case "":
			shown.Category = len(trace.CategoryNames)
			path.Computing += shown.Share
		case job.SleepCall, job.ThreadWait:
			shown.Category = int(trace.Paused)
		default:
			shown.Category = int(trace.CategoryOf(l.Call))
		}
		if len(path.Lines) < maxCostliest && shown.Share >= leastShare {
			path.Lines = append(path.Lines, shown)
		}
	}
	return path
}

// joinLegs makes one leg of each run of them on a thread. A leg that takes the path to another thread stays by itself.
func joinLegs(path *job.Path) (legs []job.Leg) {
	if path == nil {
		return nil
	}
	isCrossing := true
	for _, leg := range path.Legs {
		last := len(legs) - 1
		stays := last >= 0 && legs[last].Rank == leg.Rank && legs[last].Thread == leg.Thread
		if stays && !isCrossing {
			legs[last].End = leg.End
			continue
		}
		isCrossing = last >= 0 && !stays
		legs = append(legs, leg)
	}
	return legs
}
