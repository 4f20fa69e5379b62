package grade

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wrun/grade/exercise"
	"wrun/grade/internal/compare"
	"wrun/grade/internal/worker"
	"wrun/grade/submission"
	"wrun/host"
	"wrun/internal/excerpt"
	"wrun/internal/plain"
	"wrun/internal/shell"
	"wrun/toolchain"
)

// Feedback says what happened in a case. Any part may be empty, and all its text is safe for a terminal.
type Feedback struct {
	Message string
	// Findings say the same as Message, one fault at a time and with the source.
	Findings []Finding  `json:",omitempty"`
	Diff     []DiffLine `json:",omitempty"`
	Stderr   string     `json:",omitempty"`
	Hint     string     `json:",omitempty"`
	Command  string     `json:",omitempty"` // that shows the run again
	Input    string     `json:",omitempty"`
	Files    []string   `json:",omitempty"` // that the run was given
	Timeline []byte     `json:",omitempty"` // its report, as an HTML page: see Options.Timelines
}

// DiffLine is a line of the expected output, of the printed one, or of both.
type DiffLine = compare.DiffLine

// Finding is one fault, with the lines that it names.
type Finding struct {
	Kind, Message string
	Places        []string
	Excerpts      []excerpt.Excerpt
}

// Key is the same for one fault, whichever ranks have made it in whichever case.
func (f Finding) Key() string {
	if len(f.Places) == 0 {
		return f.Message
	}
	return f.Kind + " " + strings.Join(slices.Compact(slices.Sorted(slices.Values(f.Places))), " ")
}

// Text gives the feedback for a terminal.
func (f Feedback) Text() string {
	text := f.Message
	for _, part := range []struct{ heading, text string }{
		{"on stderr:", f.Stderr}, {"hint:", f.Hint}, {"to run it yourself:", f.Command},
		{"with this input:", f.Input}, {"in a folder with:", strings.Join(f.Files, ", ")},
	} {
		switch {
		case part.text == "":
		case part.heading == "hint:":
			text += "\nhint: " + part.text
		default:
			text += "\n" + part.heading + "\n" + plain.Indent("  ", part.text)
		}
	}
	return text
}

// safe cuts each part to a readable length, and spells out what would act on a terminal.
func (f Feedback) safe() Feedback {
	const messageLines, quotedLines, mostFindings = 40, 8, 10
	f.Message = plain.Excerpt(f.Message, messageLines)
	f.Stderr = plain.Excerpt(f.Stderr, quotedLines)
	f.Input = plain.Excerpt(f.Input, quotedLines)
	f.Hint = plain.Excerpt(f.Hint, messageLines)
	f.Command = plain.Lines(f.Command)
	f.Findings = f.Findings[:min(len(f.Findings), mostFindings)]
	for i := range f.Diff {
		f.Diff[i].Text = plain.Excerpt(f.Diff[i].Text, 1)
	}
	return f
}

func (t *trial) quote(kind, message string, places ...string) Finding {
	const lines = 24
	f := Finding{Kind: kind, Message: plain.Excerpt(message, lines), Places: places}
	f.Excerpts, _ = excerpt.New(t.program.Files.ByBaseName()).Around(places)
	for _, e := range f.Excerpts {
		for i := range e.Lines {
			e.Lines[i].Text = plain.Excerpt(e.Lines[i].Text, 1)
		}
	}
	return f
}

// explain adds to the feedback of a failed run the teacher's hint, and what a student needs to see the run again.
func (t *trial) explain(ctx context.Context, c *exercise.Case, r worker.Run, o outcome) (outcome, error) {
	if o.verdict == OK || o.verdict == Build {
		return o, nil
	}
	o.Hint = c.Hint(string(o.verdict))
	o.Input = c.Input
	for _, name := range slices.Sorted(maps.Keys(givenFiles(t.exercise, c))) {
		o.Files = append(o.Files, plain.Line(name))
	}
	o.Command = t.command(r, o.verdict, o.Files != nil || c.ExpectedFiles != nil)
	if !t.options.Timelines || o.verdict == Verdict(host.Timeout) {
		return o, nil
	}
	r.Sources = t.program.Files.ByBaseName()
	err := t.runInFolder(ctx, c, r, func(_ *folder, ran *worker.Ran, _ outcome) error {
		o.Timeline = ran.Report
		return nil
	})
	return o, err
}

// command spells a run for the shell, with the limit that ended it, if one did.
func (t *trial) command(r worker.Run, verdict Verdict, usesFiles bool) string {
	words := fmt.Sprintf("wrun -n %d", r.Program.Ranks)
	schedule := fmt.Sprint("--seed ", r.Seed)
	if r.Machine != nil {
		schedule = shell.Join("--simulate", r.Machine.Name)
	}
	for _, flag := range []struct {
		applies bool
		text    string
	}{
		{r.Nodes > 1, fmt.Sprint("--nodes ", r.Nodes)},
		{r.ShareAcrossHosts, "--share-across-hosts"},
		{usesFiles, "--dir ."},
		{r.Check, "--check"},
		{true, schedule},
		{verdict == Speedup, "--report run.html"},
		{verdict == Verdict(host.Steps), fmt.Sprint("--max-steps ", r.Limits.Steps)},
		{verdict == Verdict(host.Memory), fmt.Sprint("--memory ", r.Limits.Memory)},
		{verdict == Verdict(host.Output), fmt.Sprintf("--max-output %d --max-write %d", r.Limits.Output, r.Limits.Write)},
		{verdict == Verdict(host.Timeout), fmt.Sprint("--timeout ", r.Limits.Timeout)},
	} {
		if flag.applies {
			words += " " + flag.text
		}
	}
	build, program := t.buildCommand()
	return build + words + " " + shell.Join(append([]string{program}, r.Program.Args...)...)
}

// buildCommand returns the line that builds the program, if it needs one, and what to give wrun then.
func (t *trial) buildCommand() (line, program string) {
	p := t.program
	var flags []string
	for _, source := range p.Sources {
		for _, flag := range p.Flags[source] {
			if !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	switch {
	case p.Language == submission.Go:
		return "", p.MainPackage()
	case len(p.Sources) == 1 && flags == nil:
		return "", p.Sources[0]
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(p.Files)), toolchain.UsesOpenMP) {
		flags = append(flags, "-fopenmp")
	}
	for _, dir := range p.Includes {
		flags = append(flags, "-I"+dir)
	}
	return shell.Join(slices.Concat([]string{"wrun", "cc", "-o", programName}, flags, p.Sources)...) + "\n", programName
}
