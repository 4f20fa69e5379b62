package serve

import (
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"wrun/grade"
	"wrun/grade/exercise"
	"wrun/host"
	"wrun/serve/internal/course"
	"wrun/serve/internal/store"
)

// Limits on a run that a person has set up. A test has those of its cases.
const (
	maxRanks     = 64
	maxInput     = 256 << 10
	maxArgs      = 4 << 10
	maxOutput    = 256 << 10
	maxWritten   = 16 << 20
	runMemory    = 512 << 20 // shared out among the ranks
	leastMemory  = 24 << 20  // a rank
	runProcessor = 10 * time.Second
	runTimeout   = 30 * time.Second
	exploreSeeds = 20
)

// settings are what a person has chosen for a run.
type settings struct {
	Mode  string      `json:"mode"` // run, check, explore, scale or test
	Files store.Files `json:"files"`
	Ranks int         `json:"ranks"`
	Nodes int         `json:"nodes"`
	Args  string      `json:"args"` // as for a shell
	Input string      `json:"input"`
	Case  string      `json:"case"`    // whose files the run finds in its folder
	Clock string      `json:"machine"` // a built-in machine; empty for real time
	Seed  uint64      `json:"seed"`
}

// attempt checks the settings of any mode but test.
func (c settings) attempt(f *course.Form, from *exercise.Case) (a grade.Attempt, err error) {
	args, argsErr := shellquote.Split(c.Args)
	machine := host.BuiltInMachine(c.Clock)
	switch {
	case !slices.Contains([]string{"run", "check", "explore", "scale"}, c.Mode):
		return a, badRequest("%.20q is no way to run a program.", c.Mode)
	case c.Ranks < 1 || c.Ranks > maxRanks:
		return a, badRequest("Choose from 1 to %d ranks.", maxRanks)
	case c.Nodes < 1 || c.Nodes > c.Ranks:
		return a, badRequest("Choose at least one node, and no more nodes than ranks.")
	case argsErr != nil:
		return a, badRequest("The arguments have a quote that is not closed, or end with a backslash.")
	case len(c.Args) > maxArgs || len(c.Input) > maxInput:
		return a, badRequest("The arguments can have at most %d KiB, and the input %d KiB.", maxArgs>>10, maxInput>>10)
	case c.Clock != "" && machine == nil:
		return a, badRequest("The machines are %s.", host.MachineNames)
	case c.Case != "" && from == nil:
		return a, badRequest("The exercise no longer has the case %.60q. Reload the page.", c.Case)
	}
	a = grade.Attempt{
		Files: asBytes(c.Files), Rules: f.Rules, Ranks: c.Ranks, Args: args, Input: c.Input, Seed: c.Seed, Machine: machine,
		Check: c.Mode == "check" || c.Mode == "explore", Processor: runProcessor,
		Limits: host.Limits{Timeout: runTimeout, Memory: uint64(max(runMemory/c.Ranks, leastMemory)), Output: maxOutput, Write: maxWritten / uint64(c.Ranks)},
	}
	if c.Nodes > 1 { // or else it is left to the machine
		a.Nodes = c.Nodes
	}
	if from != nil {
		a.Given = from.Files
	}
	switch c.Mode {
	case "explore":
		a.Explore = exploreSeeds
		a.Processor *= 2
	case "scale":
		a.Processor *= 2
		for ranks := c.Nodes; ranks < c.Ranks; ranks *= 2 {
			a.Scale = append(a.Scale, ranks)
		}
		a.Scale = append(a.Scale, c.Ranks)
	}
	return a, nil
}
