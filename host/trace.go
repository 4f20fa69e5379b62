package host

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/report"
	"wrun/host/internal/tools/trace"
)

// MaxTraceEvents is the most calls, transfers and epochs that a trace keeps. Its totals cover the whole run.
const MaxTraceEvents = trace.MaxEvents

var errNotTraced = errors.New("the job was run without Job.Trace")

// traced is what a Result keeps for its trace and its report.
type traced struct {
	spec     *job.Spec
	timeline *trace.Timeline
	output   *transcript
}

// TraceIsCut reports whether the job had more than MaxTraceEvents events, so that its timeline ends early.
func (r *Result) TraceIsCut() bool { return r.traced != nil && r.traced.timeline.FullAt != 0 }

// WriteTrace writes the timeline of a job that had Job.Trace set, as JSON that Perfetto opens.
func (r *Result) WriteTrace(w io.Writer) error {
	if r.traced == nil {
		return errNotTraced
	}
	return r.traced.timeline.WritePerfetto(w)
}

// WriteReport writes one self-contained HTML page about a job that had Job.Trace set. The page quotes lines from
// sources, which holds files by their base names. No file is ever opened because a module names it.
func (r *Result) WriteReport(w io.Writer, sources map[string][]byte) error {
	if r.traced == nil {
		return errNotTraced
	}
	spec, output := r.traced.spec, r.traced.output
	page := report.Page{
		Verdict: string(r.Verdict), Timeline: r.traced.timeline, Sources: sources,
		Output: output.writes, OutputCut: output.cut,
	}
	page.Title = commandOf(spec.Programs)
	if spec.Check {
		page.Flags = append(page.Flags, "--check")
	}
	if spec.Seed != nil {
		page.Flags = append(page.Flags, fmt.Sprint("--seed ", *spec.Seed))
	}
	if spec.Machine != nil {
		page.Flags = append(page.Flags, "--simulate "+spec.Machine.Name)
	}
	page.IsSimulated = spec.Seed != nil
	if p := r.profiled; p != nil {
		page.Profile = p.profile
		page.Path = p.path
		page.PathLines = p.lines
	}
	for _, f := range r.Findings {
		page.Findings = append(page.Findings, report.Finding{Kind: f.Kind, Message: f.Message, Places: f.Places, IsNote: f.IsNote()})
	}
	return page.Write(w)
}

func commandOf(programs []job.Program) string {
	var commands []string
	for _, p := range programs {
		commands = append(commands, strings.Join(append([]string{p.Name}, p.Args...), " "))
	}
	return strings.Join(commands, " : ")
}
