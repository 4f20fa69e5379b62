package grade

import (
	"fmt"
	"strings"

	"wrun/grade/exercise"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/plain"
	"wrun/internal/shell"
)

// quotedLines is how much of a case's input, or of a program's stderr, feedback shows.
const quotedLines = 8

// explain adds to the feedback of a failed run what a student needs to see it again, and the teacher's hint.
func (t *trial) explain(c *exercise.Case, r worker.Run, o outcome) outcome {
	if o.verdict == OK || o.verdict == Build {
		return o
	}
	if c.Hint != "" {
		o.feedback += "\nhint: " + strings.TrimSpace(c.Hint)
	}
	if o.verdict == Speedup {
		return o
	}
	o.feedback += "\nto run it yourself:\n" + plain.Indent("  ", t.command(r, o.verdict))
	if c.Input != "" {
		o.feedback += "\nwith this input:\n" + plain.Indent("  ", plain.Excerpt(c.Input, quotedLines))
	}
	return o
}

// command spells a run for the shell, with the limit that ended it, if one did.
func (t *trial) command(r worker.Run, verdict Verdict) string {
	words := fmt.Sprintf("wrun -n %d", r.Program.Ranks)
	for _, flag := range []struct {
		applies bool
		text    string
	}{
		{r.Nodes > 1, fmt.Sprint("--nodes ", r.Nodes)},
		{r.ShareAcrossHosts, "--share-across-hosts"},
		{r.Check, "--check"},
		{r.Seed != 0, fmt.Sprint("--seed ", r.Seed)},
		{verdict == Verdict(host.Steps), fmt.Sprint("--max-steps ", r.Limits.Steps)},
		{verdict == Verdict(host.Memory), fmt.Sprint("--memory ", r.Limits.Memory)},
		{verdict == Verdict(host.Output), fmt.Sprint("--max-output ", r.Limits.Output)},
		{verdict == Verdict(host.Timeout), fmt.Sprint("--timeout ", r.Limits.Timeout)},
	} {
		if flag.applies {
			words += " " + flag.text
		}
	}
	build, program := "", t.program.Sources[0]
	if t.program.Language == submission.Go {
		program = t.program.MainPackage()
	} else if len(t.program.Sources) > 1 {
		words := []string{"wrun", "cc", "-o", programName}
		for _, dir := range t.program.IncludeDirs() {
			words = append(words, "-I"+dir)
		}
		build = shell.Join(append(words, t.program.Sources...)...) + "\n"
		program = programName
	}
	return build + words + " " + shell.Join(append([]string{program}, r.Program.Args...)...)
}

func stderrOf(ran *worker.Ran) string {
	if ran.Stderr == "" {
		return ""
	}
	return "\non stderr:\n" + plain.Indent("  ", plain.Excerpt(ran.Stderr, quotedLines))
}
