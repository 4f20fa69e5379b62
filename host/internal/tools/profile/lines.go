package profile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"wrun/host/internal/job"
)

// Line is a line of the user's, as reached by one chain of calls, with its times.
type Line struct {
	Where
	OnPath time.Duration // of the critical path
	Total  time.Duration // over all threads
}

// Where tells lines apart. A function may well be serial when called from one place, and parallel from another.
type Where struct {
	Place    string
	Function string
	Callers  string // the places of the user's calls that led there, the nearest first
	Call     string // that it waits in; empty if it computes
}

// maxCallers keeps a recursive program from having a Where for each of its stacks.
const maxCallers = 3

// whereOf returns the innermost line of the user's in a stack, or else the best there is.
func whereOf(s job.ProfileStack) Where {
	frames := job.UserFrames(slices.Clone(s.Frames), false)
	if len(frames) == 0 {
		return Where{Function: unknown, Call: s.Call}
	}
	var callers []string
	for _, f := range frames[1:] {
		if !f.Library && f.Function != frames[0].Function && !slices.Contains(callers, f.Place) && len(callers) < maxCallers {
			callers = append(callers, f.Place)
		}
	}
	return Where{frames[0].Place, frames[0].Function, strings.Join(callers, ", "), s.Call}
}

// Lines returns the lines of a seeded run, those with most of the critical path first. Where the path computes from one
// call to the next, the time goes to the lines that the same thread was sampled at there. speed is in steps a second.
func Lines(p *job.Profile, path *job.Path, speed float64) []*Line {
	var lines []*Line
	known := map[Where]*Line{}
	byStack := make([]*Line, len(p.Stacks))
	for i, s := range p.Stacks {
		where := whereOf(s)
		if known[where] == nil {
			known[where] = &Line{Where: where}
			lines = append(lines, known[where])
		}
		byStack[i] = known[where]
	}
	onPath := map[job.Activity]time.Duration{}
	for _, t := range path.Times {
		onPath[t.Activity] = t.Time
	}
	steps := map[job.Activity]uint64{}
	for _, s := range p.Samples {
		if s.IsOver && onPath[s.Activity] > 0 {
			steps[s.Activity] += s.Steps
		}
	}
	for _, s := range p.Samples {
		line := byStack[s.Stack]
		if !s.IsOver {
			line.Total += s.Waiting
			continue
		}
		line.Total += time.Duration(float64(s.Steps) * float64(time.Second) / speed)
		line.OnPath += time.Duration(float64(onPath[s.Activity]) * float64(s.Steps) / float64(max(steps[s.Activity], 1)))
	}
	for _, t := range path.Times {
		if steps[t.Activity] == 0 { // a call, or too few steps after one to be sampled
			byStack[t.Call].OnPath += t.Time
		}
	}
	lines = slices.DeleteFunc(lines, func(l *Line) bool { return l.OnPath == 0 && l.Total == 0 })
	slices.SortStableFunc(lines, func(a, b *Line) int { return cmp.Compare(b.OnPath, a.OnPath) })
	return lines
}
