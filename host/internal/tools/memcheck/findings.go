package memcheck

import (
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/module/rewrite"
	"wrun/internal/pattern"
)

// findings holds each kind of fault once for each set of lines.
type findings struct {
	all      []job.Finding
	keys     map[string]bool
	seen     map[occasion]bool // spares a loop the wording of its fault on every turn
	unlisted bool
}

type occasion struct {
	kind  string
	probe rewrite.Probe
	site  job.Site
}

func (f *findings) isRepeated(o occasion) bool {
	if f.seen[o] {
		return true
	}
	if f.seen == nil {
		f.seen = map[occasion]bool{}
	}
	f.seen[o] = true
	return false
}

// repeats reports whether a kind of fault has been seen at a site, and from now on it has.
func (f *findings) repeats(kind string, site job.Site) bool {
	return f.isRepeated(occasion{kind: kind, site: site})
}

// repeatsAt is repeats for an instruction. One in a library counts once for each of the user's calls.
func (f *findings) repeatsAt(probe rewrite.Probe, caller job.Site) bool {
	if !probe.InLibrary() {
		caller = 0
	}
	return f.isRepeated(occasion{probe: probe, site: caller})
}

func (c *Checker) row(site job.Site, text string) job.Row {
	return job.Row{Rank: c.Rank, Place: c.Debug.Place(site), Text: text}
}

// Report adds a finding about the call at a site.
func (c *Checker) Report(kind, title, fix string, site job.Site, text string) {
	if !c.findings.repeats(kind+title, site) {
		c.report(kind, title, fix, site, c.row(site, text))
	}
}

// report adds a finding that the rank has come upon at a site.
func (c *Checker) report(kind, title, fix string, site job.Site, rows ...job.Row) {
	var places []string
	for _, row := range rows {
		places = append(places, row.Place)
	}
	c.reportAs(strings.Join(places, " "), kind, title, fix, site, rows...)
}

// reportAs is report for a finding of which there is to be one for each key.
func (c *Checker) reportAs(key, kind, title, fix string, site job.Site, rows ...job.Row) {
	f := &c.findings
	key = kind + " " + key
	switch {
	case f.keys[key]:
		return
	case len(f.all) == job.MaxFaults:
		f.unlisted = true
		return
	case f.keys == nil:
		f.keys = map[string]bool{}
	}
	f.keys[key] = true
	rows[0].Thread = c.Guest.Thread().Number
	finding := job.NewFinding(kind, title, fix, rows...)
	finding.Key = key
	finding.Thread = c.Guest.Thread().Number
	if job.IsFault(kind) {
		finding.Frames = c.framesAt(site)
	}
	f.all = append(f.all, finding)
}

// framesAt returns the user's functions with their variables, as far as they keep links.
func (c *Checker) framesAt(site job.Site) []job.Frame {
	calls := c.calls(c.Guest.Thread(), site)
	if len(calls) == 0 {
		return nil
	}
	var sites []job.Site
	for _, call := range calls[:min(len(calls), maxFrames)] {
		sites = append(sites, call.Site)
	}
	return job.UserFrames(c.Debug.Describe(c.View(), sites, calls), false)
}

// maxFrames is as many as wazero gives for a trap.
const maxFrames = 30

// Findings returns what has been found. Call it once the rank has ended.
func (c *Checker) Findings() []job.Finding {
	all := slices.Concat(c.findings.all, c.ignoredErrors())
	if c.findings.unlisted {
		all = append(all, job.Finding{Kind: job.LimitKind, Key: "unlisted", Message: fmt.Sprintf("--check found more than the %d faults that it lists", job.MaxFaults)})
	}
	return all
}

// sourceNames gives the functions that compilers call their names in the source.
var sourceNames = []struct {
	function pattern.Lazy
	name     string
}{
	{pattern.New(`^operator new`), "new"},
	{pattern.New(`^operator delete`), "delete"},
	{pattern.New(`^_FortranA.*Deallocate`), "deallocate"},
	{pattern.New(`^_FortranA.*Allocate`), "allocate"},
	{pattern.New(`^_FortranAio`), "an I/O statement"},
	{pattern.New(`^_FortranA`), "an assignment or an intrinsic"},
	{pattern.New(`operator<<|put_character`), "<<"},
	{pattern.New(`std::`), "the C++ library"},
}

var (
	fortranMPI = pattern.New(`^(?:_QM\w+P)?p?mpi_([a-z])([a-z_]*?)(?:_f08(?:ts)?)?_?$`)
	plainName  = pattern.New(`^[A-Za-z]\w*$`)
)

// calleeOr names what the user's code calls at a site, or else gives other words.
func (c *Checker) calleeOr(site job.Site, other string) string {
	callee := c.Debug.Callee(site)
	for _, known := range sourceNames {
		if known.function.MatchString(callee) {
			return known.name
		}
	}
	if found := fortranMPI().FindStringSubmatch(callee); found != nil {
		return "MPI_" + strings.ToUpper(found[1]) + found[2]
	}
	if !plainName.MatchString(callee) {
		return other
	}
	return strings.Replace(callee, "PMPI_", "MPI_", 1)
}
