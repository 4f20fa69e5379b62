package grade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/grade/exercise"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/plain"
)

// programName is argv[0] in every run.
const programName = "program.wasm"

// trial runs one submission's module.
type trial struct {
	*grader
	program  *submission.Program
	module   []byte
	cacheDir string
}

// outcome is a verdict and its explanation.
type outcome struct {
	verdict  Verdict
	feedback string
}

// judge runs a case until it has passed, or has failed once.
func (t *trial) judge(ctx context.Context, c *exercise.Case) (outcome, error) {
	r := worker.Run{
		Program: host.Program{Name: programName, Module: t.module, Args: c.Args, Ranks: c.Ranks},
		Input:   c.Input, Limits: c.Limits, Check: c.Check, Confine: !t.Unconfined, CacheDir: t.cacheDir,
	}
	if c.Nodes > 1 {
		// Only one node is repeatable. On several, a rank that polls takes more steps the busier the machine is,
		// so a runaway is looked for on one, and steps are then left unlimited.
		r.Seed = 1
		if _, o, err := t.run(ctx, r); err != nil || o.verdict == Build || o.verdict == Verdict(host.Steps) {
			return t.explain(c, r, o), err
		}
		r.Nodes = c.Nodes
		r.ShareAcrossHosts = c.ShareAcrossHosts
		r.Seed = 0
		r.Limits.Steps = 0
	}
	var busiest host.RankResult
	for seed := range uint64(c.Seeds) {
		if c.Nodes == 1 {
			r.Seed = seed + 1
		}
		ran, o, err := t.run(ctx, r)
		if err == nil && o.verdict == OK {
			o = inspect(c, ran)
		}
		if err != nil || o.verdict != OK {
			return t.explain(c, r, o), err
		}
		for _, rank := range ran.Result.Ranks {
			if rank.Steps > busiest.Steps {
				busiest = rank
			}
		}
	}
	if c.Speedup == 0 {
		return outcome{verdict: OK}, nil
	}
	alone := r
	alone.Program.Ranks = 1
	alone.Seed = 1
	ran, o, err := t.run(ctx, alone)
	if err != nil || o.verdict != OK {
		o.feedback = "the speed-up is measured against one rank, and that run failed\n" + o.feedback
		return t.explain(c, alone, o), err
	}
	return t.explain(c, r, judgeSpeedup(c, ran.Result.Ranks[0].Steps, busiest)), nil
}

// run runs one job, and judges how it ended.
//
// Time is only a backstop for what steps do not count. A timeout is the program's if it had the processor
// for that long. If the clock ran out first, the machine was busy or asleep, and the job gets longer.
// Only on several nodes can a rank sleep its time away, since a seeded clock skips ahead.
func (t *trial) run(ctx context.Context, r worker.Run) (*worker.Ran, outcome, error) {
	const growth, tries = 4, 3
	r.Processor = r.Limits.Timeout
	for try := range tries {
		r.Limits.Timeout *= growth
		reply, err := t.workers.Run(ctx, r)
		if err != nil {
			return nil, outcome{}, err
		}
		if reply.Refused != "" {
			return nil, outcome{Build, "wrun cannot run the module: " + reply.Refused}, nil
		}
		switch result := reply.Ran.Result; {
		case result.MachineShort || result.Verdict == host.NodeLost || result.Verdict == host.Interrupted:
			return nil, outcome{}, errors.New(result.Message)
		case result.Verdict == host.OK:
			return reply.Ran, outcome{verdict: OK}, nil
		case result.Verdict != host.Timeout || reply.Spent >= r.Processor || try > 0 && r.Nodes > 1 && isAsleep(result):
			const lines = 24
			message := strings.ReplaceAll(result.Message, "\nwrun: ", "\n")
			return nil, outcome{Verdict(result.Verdict), plain.Excerpt(message, lines) + stderrOf(reply.Ran)}, nil
		}
	}
	return nil, outcome{}, errors.New("the job ran out of time again and again, but hardly used the processor: the machine may be too busy")
}

// isAsleep reports whether a job was stopped while a rank slept, and none computed.
func isAsleep(result *host.Result) bool {
	return slices.ContainsFunc(result.Ranks, func(r host.RankResult) bool { return r.Call == "sleep" }) &&
		!slices.ContainsFunc(result.Ranks, func(r host.RankResult) bool { return r.Outcome == host.Stopped && r.Call == "" })
}

// inspect judges the calls and the output of a job that ended well.
func inspect(c *exercise.Case, ran *worker.Ran) outcome {
	made := map[string]bool{}
	for _, rank := range ran.Result.Ranks {
		for _, name := range slices.Sorted(maps.Keys(rank.Calls)) {
			if !made[name] && c.Calls.Forbids(name) {
				return outcome{Calls, fmt.Sprintf("rank %d at %s calls %s, which this case forbids", rank.Rank, rank.Calls[name], name)}
			}
			made[name] = true
		}
	}
	for _, set := range c.Calls.Require {
		if !slices.ContainsFunc(set.Names, func(name string) bool { return made[name] }) {
			return outcome{Calls, fmt.Sprintf("no rank called %s, which this case requires", set.Text)}
		}
	}
	if difference := c.Match.Difference(c.Expected, ran.Stdout); difference != "" {
		if c.Match.Tolerance > 0 {
			difference += fmt.Sprintf("\ndecimal numbers may be off by %g", c.Match.Tolerance)
		}
		return outcome{WrongOutput, difference + stderrOf(ran)}
	}
	return outcome{verdict: OK}
}

func judgeSpeedup(c *exercise.Case, alone uint64, busiest host.RankResult) outcome {
	credited := min(alone, c.SerialSteps)
	speedup := float64(credited) / float64(max(busiest.Steps, 1))
	o := outcome{OK, fmt.Sprintf("a speed-up of %.2f, where %g is needed\n  one rank alone takes %d steps", speedup, c.Speedup, alone)}
	if credited < alone {
		o.feedback += fmt.Sprintf(", of which %d count", credited)
	}
	o.feedback += fmt.Sprintf("\n  of %d ranks the busiest, rank %d, takes %d", c.Ranks, busiest.Rank, busiest.Steps)
	if speedup < c.Speedup {
		o.verdict = Speedup
	}
	return o
}
