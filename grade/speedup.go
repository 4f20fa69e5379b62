package grade

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"wrun/grade/exercise"
	"wrun/grade/internal/worker"
	"wrun/host"
)

// A speed-up is the simulated time on the base ranks over that on the case's. A program could waste time on the base
// ranks, so that run counts for no more than all ranks of the case's run compute together: what one core would need for
// their work. A program in which each rank repeats the work would inflate that too, but not on two ranks.
// None of this holds an algorithm's own speed against it.

// judgeTime runs a case on its machine, and returns the outcome with the run that it is about.
func (t *trial) judgeTime(ctx context.Context, c *exercise.Case, r worker.Run) (outcome, worker.Run, error) {
	r.Machine = cmp.Or(c.Machine, host.BuiltInMachine("ideal"))
	r.Seed = 1
	r.Check = false // it would make sends wait
	ran, o, err := t.runAndInspect(ctx, c, r)
	if err != nil || c.Speedup == 0 || o.verdict != OK && o.part == 0 {
		return o, r, err
	}
	baseRun := withRanks(r, max(c.BaseRanks, 1))
	base, baseEnding, err := t.runOnly(ctx, c, baseRun)
	if err != nil {
		return o, r, err
	}
	m := measure{parallel: ran.Result, base: base}
	if baseRun.Program.Ranks == 1 && c.Ranks > 2 {
		if m.pair, _, err = t.runOnly(ctx, c, withRanks(r, 2)); err != nil {
			return o, r, err
		}
	}
	// A program with a manager cannot run alone. The work of two ranks then stands for that of one.
	if base == nil && (m.pair == nil || c.BaseRanks > 0) {
		baseEnding.Message = fmt.Sprintf("the speed-up is measured against %s, and that run failed\n%s", ranks(baseRun.Program.Ranks), baseEnding.Message)
		return baseEnding, baseRun, nil
	}
	timed := m.judge(c.Speedup, r.Machine.Name)
	if timed.verdict == OK && o.verdict != OK {
		return o, r, nil
	}
	return timed, r, nil
}

// withRanks returns a run on fewer ranks, each of which has more to do and to hold.
func withRanks(r worker.Run, count int) worker.Run {
	growth := uint64((r.Program.Ranks + count - 1) / count)
	r.Nodes = (r.Nodes*count + r.Program.Ranks - 1) / r.Program.Ranks
	r.Program.Ranks = count
	for _, limit := range []*uint64{&r.Limits.Steps, &r.Limits.Memory, &r.Limits.Write} {
		*limit = min(*limit, math.MaxInt64/growth) * growth
	}
	return r
}

// runOnly returns the result of a job that has ended well, or else nil and how it has.
func (t *trial) runOnly(ctx context.Context, c *exercise.Case, r worker.Run) (result *host.Result, o outcome, err error) {
	err = t.runInFolder(ctx, c, r, func(_ *folder, ran *worker.Ran, ending outcome) error {
		o = ending
		if o.verdict == OK {
			result = ran.Result
		} else if ran != nil {
			o.Stderr = ran.Stderr
		}
		return nil
	})
	return result, o, err
}

// measure is the runs that a speed-up is worked out from. base or pair may be nil.
type measure struct{ parallel, base, pair *host.Result }

func (m measure) judge(needed float64, machine string) outcome {
	credited := work(m.parallel)
	if m.pair != nil {
		credited = min(credited, work(m.pair))
	}
	before := fmt.Sprintf("one rank cannot run it, and would take %s for the same work", seconds(credited))
	if m.base != nil {
		before = fmt.Sprintf("on %s it takes %s", ranks(len(m.base.Ranks)), seconds(m.base.SimulatedSeconds))
		const worthSaying = 0.98
		if credited < worthSaying*m.base.SimulatedSeconds {
			before += fmt.Sprintf(", of which %s count: on more ranks it does no more work than that", seconds(credited))
		}
		credited = min(credited, m.base.SimulatedSeconds)
	}
	taken := m.parallel.SimulatedSeconds
	speedup := math.Floor(100*credited/taken+0.5) / 100
	busiest := slices.MaxFunc(m.parallel.Ranks, func(a, b host.RankResult) int { return cmp.Compare(a.ComputeSeconds, b.ComputeSeconds) })
	o := failure(Speedup, "a speed-up of %.2f, where %g is needed, by simulated time on %s\n  %s\n  on %s it takes %s; the busiest, rank %d, computes for %s",
		speedup, needed, machine, before, ranks(len(m.parallel.Ranks)), seconds(taken), busiest.Rank, seconds(busiest.ComputeSeconds))
	if speedup >= needed {
		o.verdict = OK
	}
	return o
}

// work returns how long one core would take for what all of a job's ranks compute.
func work(result *host.Result) (total float64) {
	for _, r := range result.Ranks {
		total += r.ComputeSeconds
	}
	return total
}

func seconds(s float64) string { return fmt.Sprintf("%.3f ms", 1000*s) }

func ranks(count int) string {
	if count == 1 {
		return "one rank"
	}
	return fmt.Sprint(count, " ranks")
}
