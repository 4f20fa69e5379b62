package simulate

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"wrun/host/internal/job"
)

// Each moment points to the end of its own critical path. Paths share their beginnings, and the garbage collector
// takes those that lead nowhere any more.

const (
	// maxDrawnLegs is how many legs a traced run keeps one by one. Of later ones only the totals stay.
	maxDrawnLegs = 4_000_000
	// foldLegs is how many legs a path grows by before its older ones are added up.
	foldLegs = 4096
)

// paths is the world's part in keeping them.
type paths struct {
	keepsPaths bool
	legsToDraw int
}

// leg is a part of a path, from the end of the one before.
type leg struct {
	before   *leg
	end      time.Duration
	activity job.Activity
	depth    uint32
	isDrawn  bool
	totals   map[job.Activity]time.Duration // nil unless the leg stands for many
}

func (l *leg) endTime() time.Duration {
	if l == nil {
		return 0
	}
	return l.end
}

func (p *paths) extend(before *leg, activity job.Activity, end time.Duration) *leg {
	l := &leg{before: before, end: end, activity: activity, isDrawn: p.legsToDraw > 0}
	p.legsToDraw--
	if before != nil {
		l.depth = before.depth + 1
	}
	if !l.isDrawn && l.depth%foldLegs == 0 {
		l.foldEarlier()
	}
	return l
}

// foldEarlier adds up the legs that lie well before l. Other paths most likely share those, and need not do it again.
func (l *leg) foldEarlier() {
	old := l
	for i := 0; i < foldLegs/2 && old != nil; i++ {
		old = old.before
	}
	if old == nil || old.isDrawn || old.totals != nil {
		return
	}
	totals := map[job.Activity]time.Duration{}
	rest := old
	for ; rest != nil && !rest.isDrawn; rest = rest.before {
		rest.addTo(totals)
	}
	old.totals = totals
	old.before = rest
}

func (l *leg) addTo(totals map[job.Activity]time.Duration) {
	if l.totals == nil {
		totals[l.activity] += l.end - l.before.endTime()
	}
	for activity, spent := range l.totals {
		totals[activity] += spent
	}
}

// Path returns the critical path that ends at the moment.
func (m Moment) Path() *job.Path {
	path := new(job.Path)
	totals := map[job.Activity]time.Duration{}
	for l := m.path; l != nil; l = l.before {
		l.addTo(totals)
		if l.isDrawn {
			path.Legs = append(path.Legs, job.Leg{Rank: l.activity.Rank, Thread: l.activity.Thread, Start: l.before.endTime(), End: l.end})
		}
	}
	slices.Reverse(path.Legs)
	for _, activity := range slices.SortedFunc(maps.Keys(totals), compareActivities) {
		path.Times = append(path.Times, job.PathTime{Activity: activity, Time: totals[activity]})
	}
	return path
}

func compareActivities(a, b job.Activity) int {
	order := cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.Call, b.Call))
	switch {
	case order != 0 || a.IsOver == b.IsOver:
		return order
	case a.IsOver:
		return 1
	}
	return -1
}
