package grade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/abi"
	"wrun/grade/exercise"
	"wrun/grade/internal/compare"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/plain"
)

// programName is argv[0] in every run.
const programName = "program.wasm"

// trial runs one submission's module.
type trial struct {
	*Grader
	exercise *exercise.Exercise
	program  *submission.Program
	module   []byte
	cacheDir string
}

// outcome is a verdict and its explanation.
type outcome struct {
	verdict Verdict
	part    float64 // of the points, if a checker has given some but not all
	Feedback
}

func failure(verdict Verdict, format string, args ...any) outcome {
	return outcome{verdict: verdict, Feedback: Feedback{Message: fmt.Sprintf(format, args...)}}
}

// judge runs a case under each of its seeds, and then for its speed-up. The worst run counts.
func (t *trial) judge(ctx context.Context, c *exercise.Case) (outcome, error) {
	r := worker.Run{
		Program: host.Program{Name: programName, Module: t.module, Args: c.Args, Ranks: c.Ranks},
		Nodes:   c.Nodes, ShareAcrossHosts: c.ShareAcrossHosts, Check: c.Check, Input: c.Input, Limits: c.Limits,
		Confine: !t.options.Unconfined, CacheDir: t.cacheDir,
	}
	worst, worstRun := outcome{verdict: OK}, r
	for seed := 1; seed <= c.Seeds && (worst.verdict == OK || worst.part > 0); seed++ {
		r.Seed = uint64(seed)
		_, o, err := t.runAndInspect(ctx, c, r)
		if err != nil {
			return o, err
		}
		if worst.verdict == OK || o.verdict != OK && o.part < worst.part {
			worst = o
			worstRun = r
		}
	}
	if (worst.verdict == OK || worst.part > 0) && (c.Speedup > 0 || c.Machine != nil) {
		timed, timedRun, err := t.judgeTime(ctx, c, r)
		if err != nil {
			return timed, err
		}
		if timed.verdict != OK && timed.part == 0 || worst.verdict == OK {
			worst = timed
			worstRun = timedRun
		}
	}
	return t.explain(ctx, c, worstRun, worst)
}

// runAndInspect runs a job of a case, and judges all but its time.
func (t *trial) runAndInspect(ctx context.Context, c *exercise.Case, r worker.Run) (ran *worker.Ran, o outcome, err error) {
	err = t.runInFolder(ctx, c, r, func(f *folder, result *worker.Ran, ending outcome) (err error) {
		ran = result
		o = ending
		if o.verdict == OK {
			o, err = t.inspect(ctx, c, ran, f)
		}
		if o.verdict != OK && o.verdict != Calls && ran != nil {
			o.Stderr = ran.Stderr
		}
		return err
	})
	return ran, o, err
}

// runInFolder runs a job in a new folder with the case's files, and calls then while that is still there.
//
// Time is only a backstop for what steps do not count. A timeout is the program's if it had the processor
// for that long. If the clock ran out first, the machine was busy or asleep, and the job gets longer.
func (t *trial) runInFolder(ctx context.Context, c *exercise.Case, r worker.Run, then func(*folder, *worker.Ran, outcome) error) error {
	const growth, tries = 4, 3
	r.Processor = r.Limits.Timeout
	for range tries {
		r.Limits.Timeout *= growth
		f, err := newFolder(givenFiles(t.exercise, c))
		if err != nil {
			return err
		}
		defer f.remove()
		r.Dir = f.left()
		reply, err := t.workers.Run(ctx, r)
		if err != nil {
			return err
		}
		if reply.Refused != "" {
			return then(f, nil, failure(Build, "wrun cannot run the module: %s", reply.Refused))
		}
		switch result := reply.Ran.Result; {
		case result.MachineShort || result.Verdict == host.Interrupted:
			return errors.New(result.Message)
		case result.Verdict != host.Timeout || reply.Spent >= r.Processor:
			return then(f, reply.Ran, t.ending(result))
		}
	}
	return errors.New("the job ran out of time again and again, but hardly used the processor: the machine may be too busy")
}

// ending judges how a job has ended.
func (t *trial) ending(result *host.Result) outcome {
	if result.Verdict == host.OK {
		return outcome{verdict: OK}
	}
	const lines = 24
	o := failure(Verdict(result.Verdict), "%s", plain.Excerpt(strings.ReplaceAll(result.Message, "\nwrun: ", "\n"), lines))
	for _, f := range result.Findings {
		if !f.IsNote() {
			o.Findings = append(o.Findings, t.quote(f.Kind, f.Message, f.Places...))
		}
	}
	return o
}

// inspect judges the calls, the output and the files of a job that ended well.
func (t *trial) inspect(ctx context.Context, c *exercise.Case, ran *worker.Ran, f *folder) (outcome, error) {
	if o := t.inspectCalls(c, ran.Result); o.verdict != OK {
		return o, nil
	}
	if c.Checker != nil {
		return t.askChecker(ctx, c, ran, f)
	}
	if difference := c.Match.Compare(c.Expected, ran.Stdout); c.HasExpected && difference != nil {
		return wrongOutput(c, "", difference), nil
	}
	return f.compare(c), nil
}

func wrongOutput(c *exercise.Case, where string, difference *compare.Difference) outcome {
	o := failure(WrongOutput, "%s%s", where, difference.Message)
	if c.Match.Tolerance > 0 {
		o.Message += fmt.Sprintf("\ndecimal numbers may be off by %g", c.Match.Tolerance)
	}
	o.Diff = difference.Diff
	return o
}

func (t *trial) inspectCalls(c *exercise.Case, result *host.Result) outcome {
	made := map[string]bool{}
	for _, rank := range result.Ranks {
		for _, name := range slices.Sorted(maps.Keys(rank.Calls)) {
			if !made[name] && c.Calls.Forbids(name) {
				o := failure(Calls, "rank %d at %s %s, which this case forbids", rank.Rank, rank.Calls[name], useOf(name))
				o.Findings = []Finding{t.quote(string(Calls), o.Message, rank.Calls[name])}
				return o
			}
			made[name] = true
		}
	}
	for _, set := range c.Calls.Require {
		if !slices.ContainsFunc(set.Names, func(name string) bool { return made[name] }) {
			return failure(Calls, "no rank called %s, which this case requires", set.Text)
		}
	}
	return outcome{verdict: OK}
}

// useOf gives a wildcard's value too, since a rank or a tag may have come to that by a slip in the arithmetic.
func useOf(name string) string {
	switch name {
	case "MPI_ANY_SOURCE":
		return fmt.Sprintf("gives the source %d, the wildcard %s", abi.AnySource, name)
	case "MPI_ANY_TAG":
		return fmt.Sprintf("gives the tag %d, the wildcard %s", abi.AnyTag, name)
	}
	return "calls " + name
}
