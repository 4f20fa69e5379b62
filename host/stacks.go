package host

import (
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/cluster/node"
	"wrun/host/internal/job"
)

// Stack says where some ranks were when the job ended. They were in the same calls, at the same lines.
type Stack struct {
	Ranks  []int   `json:"ranks"`
	Thread int     `json:"thread,omitempty"` // of each of them; 0 is that of main
	Frames []Frame `json:"frames"`           // innermost first
}

// Frame is one function of a stack.
type Frame struct {
	Function string `json:"function"`
	Place    string `json:"place,omitempty"`
	// Variables are the arguments of an MPI call. Other functions have theirs if they were built for Job.Check, or with -O0 -g.
	Variables []Variable `json:"variables,omitempty"`
}

// Variable is a name with its value, as people write it.
type Variable struct {
	Name string `json:"name"`
	// Value has those of the first few ranks, as "0 | 1 | 2 | ...", if they differ.
	Value string `json:"value"`
}

// withStacks are the verdicts whose message has the ranks' stacks.
var withStacks = []Verdict{Deadlock, Trap, Timeout, MPIError, Steps}

const (
	maxStacks, maxShownStacks = 64, 6
	maxValues                 = 3
)

// alike is ranks whose stacks differ only in their values.
type alike struct {
	ranks  []job.Rank
	thread job.Thread
	stacks [][]job.Frame
	failed bool
}

// foldStacks groups the ranks. Those that have failed come first.
func foldStacks(ranks []job.RankReport) []*alike {
	var groups []*alike
	byShape := map[string]*alike{}
	for _, r := range ranks {
		hasFailed := r.Outcome == job.Trap || r.Outcome == job.MPIError || r.Outcome == job.Steps
		for _, at := range r.Positions() {
			if len(at.Stack) == 0 {
				continue
			}
			failed := hasFailed && at.Thread == r.Thread
			shape := fmt.Sprint(failed, at.Thread)
			for _, f := range at.Stack {
				shape += fmt.Sprint("\n", f.Function, " ", f.Place, " ", len(f.Variables))
			}
			if byShape[shape] == nil {
				byShape[shape] = &alike{thread: at.Thread, failed: failed}
				groups = append(groups, byShape[shape])
			}
			g := byShape[shape]
			g.ranks = append(g.ranks, r.Rank)
			g.stacks = append(g.stacks, at.Stack)
		}
	}
	failed := slices.DeleteFunc(slices.Clone(groups), func(g *alike) bool { return !g.failed })
	return append(failed, slices.DeleteFunc(groups, func(g *alike) bool { return g.failed })...)
}

// frames returns the group's stack, with the values of all its ranks.
func (g *alike) frames() []job.Frame {
	frames := slices.Clone(g.stacks[0])
	for i := range frames {
		frames[i].Variables = slices.Clone(frames[i].Variables)
		for k := range frames[i].Variables {
			var values []string
			for _, stack := range g.stacks {
				values = append(values, stack[i].Variables[k].Value)
			}
			frames[i].Variables[k].Value = joinValues(values)
		}
	}
	return frames
}

func joinValues(values []string) string {
	const long = 40
	if len(slices.Compact(slices.Clone(values))) == 1 {
		return values[0]
	}
	shown := maxValues
	if len(values[0]) > long {
		shown = 1
	}
	if len(values) > shown {
		values = append(values[:shown], "...")
	}
	return strings.Join(values, " | ")
}

// addStacks adds the ranks' stacks to the result, and returns them as text.
func (result *Result) addStacks(ranks []job.RankReport) (text string) {
	groups := foldStacks(ranks)
	for i, g := range groups[:min(len(groups), maxStacks)] {
		frames := g.frames()
		result.Stacks = append(result.Stacks, Stack{Ranks: rankNumbers(g.ranks), Thread: int(g.thread), Frames: newFrames(frames)})
		if i < maxShownStacks {
			text += "\nstack of " + node.NameRanks(g.ranks) + g.thread.Suffix() + ":" + job.FrameTable(frames)
		}
	}
	if len(groups) > maxShownStacks {
		text += fmt.Sprintf("\nand %d other stacks; --summary lists up to %d", len(groups)-maxShownStacks, maxStacks)
	}
	return text
}

func newFrames(frames []job.Frame) (all []Frame) {
	for _, f := range frames {
		frame := Frame{Function: f.Function, Place: f.Place}
		for _, v := range f.Variables {
			frame.Variables = append(frame.Variables, Variable(v))
		}
		all = append(all, frame)
	}
	return all
}

func rankNumbers(ranks []job.Rank) (numbers []int) {
	for _, r := range ranks {
		numbers = append(numbers, int(r))
	}
	return numbers
}
