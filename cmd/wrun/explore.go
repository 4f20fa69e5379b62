package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"wrun/host"
	"wrun/internal/shell"
)

// tellExploration says how the seeds went, and how to see one of them again.
func tellExploration(o *options, e *host.Exploration) {
	say := func(format string, args ...any) { fmt.Fprintf(os.Stderr, "wrun: "+format+"\n", args...) }
	replay := func(seed uint64) string {
		text := o.replayCommand(seed)
		if e.ReadStdin {
			return ", given the same input:\n  " + text
		}
		return ":\n  " + text
	}
	if e.OutputCut {
		say("that was only the start of seed %d's output", e.Seed)
	}
	if d := e.Difference; d != nil {
		lines := ""
		if d.Line > 0 {
			lines = fmt.Sprintf(", in line %d\n  seed %d: %.200q\n  seed %d: %.200q", d.Line, d.Seeds[0], d.Texts[0], d.Seeds[1], d.Texts[1])
		}
		say("outputs differ between seeds: rank %d's %s%s", d.Rank, streamNames[d.FD], lines)
	}
	first := e.Seed - uint64(e.Runs-1)
	switch {
	case e.Result.Verdict == host.Interrupted:
		say("stopped at seed %d, in run %d of %d", e.Seed, e.Runs, o.explore)
	case e.Result.Verdict != host.OK:
		say("seed %d failed, in run %d of %d; this replays it%s", e.Seed, e.Runs, o.explore, replay(e.Seed))
	case e.Difference != nil:
		say("seeds %d to %d all passed; this replays seed %d%s", first, e.Seed, e.Difference.Seeds[1], replay(e.Difference.Seeds[1]))
	case e.Reordered:
		say("seeds %d to %d all passed; each rank printed the same, but the ranks' lines came in different orders", first, e.Seed)
	default:
		say("seeds %d to %d all passed, with the same output", first, e.Seed)
	}
}

// replayCommand returns the command that runs the same job under one seed.
func (o *options) replayCommand(seed uint64) string {
	words := append([]string{"--seed", strconv.FormatUint(seed, 10)}, o.unseeded...)
	if !o.direct {
		return shell.Join(slices.Insert(words, 0, os.Args[0])...)
	}
	program := o.job.Programs[0]
	return flagsVariable + "=" + shell.Join(shell.Join(words...)) + " " + shell.Join(append([]string{program.Name}, program.Args...)...)
}
