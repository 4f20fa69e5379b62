package report

import (
	"cmp"
	"slices"
	"time"

	"wrun/host/internal/tools/trace"
	"wrun/internal/excerpt"
)

// maxCostliest is how many lines the table of calls has.
const maxCostliest = 25

// totals cover the whole run, even if the timeline does not.
type totals struct {
	Calls, Bytes int64
	InMPI        float64 // percent of the ranks' time
	Costliest    []*line

	lines  []*line
	lineOf [][]int           // by row: where each of its own lines is in lines
	spent  [][]time.Duration // by rank, for its main thread: in each category, and last computing
}

// line is one function's calls from one place, on all ranks.
type line struct {
	Name     string         `json:"name"`
	Place    string         `json:"place"`
	Category trace.Category `json:"category"`

	Index  int           `json:"-"`
	Source string        `json:"-"`
	Count  int64         `json:"-"`
	Time   time.Duration `json:"-"`
	Share  float64       `json:"-"` // percent of the ranks' time
}

func addUp(timeline *trace.Timeline, source *excerpt.Sources) *totals {
	t := new(totals)
	known := map[[2]string]*line{}
	var lived, inMPI time.Duration
	for _, r := range timeline.Rows() {
		lineOf := make([]int, len(r.Lines))
		spent := make([]time.Duration, len(trace.CategoryNames)+1)
		outside := r.End - r.Start
		lived += outside
		for i, own := range r.Lines {
			l := known[[2]string{own.Name, own.Place}]
			if l == nil {
				l = &line{Name: own.Name, Place: own.Place, Category: trace.CategoryOf(own.Name), Index: len(t.lines)}
				known[[2]string{own.Name, own.Place}] = l
				t.lines = append(t.lines, l)
			}
			lineOf[i] = l.Index
			l.Count = l.Count + own.Count
			l.Time = l.Time + own.Time
			spent[l.Category] += own.Time
			outside -= own.Time
			if l.Category != trace.Paused {
				t.Calls = t.Calls + own.Count
				inMPI = inMPI + own.Time
			}
		}
		spent[len(spent)-1] = max(outside, 0)
		t.lineOf = append(t.lineOf, lineOf)
		if r.Thread == 0 {
			t.spent = append(t.spent, spent)
		}
	}
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(max(lived, 1)) }
	t.InMPI = percent(inMPI)
	t.Costliest = slices.SortedStableFunc(slices.Values(t.lines), func(a, b *line) int { return cmp.Compare(b.Time, a.Time) })
	t.Costliest = slices.DeleteFunc(t.Costliest, func(l *line) bool { return l.Category == trace.Paused })
	t.Costliest = t.Costliest[:min(len(t.Costliest), maxCostliest)]
	for _, l := range t.Costliest {
		l.Source, l.Share = source.Line(l.Place), percent(l.Time)
	}
	for _, cell := range timeline.Traffic {
		t.Bytes += cell.Bytes
	}
	return t
}
