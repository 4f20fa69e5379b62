package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wrun/host/internal/job"
	"wrun/host/internal/tools/events"
)

// party is a thread at a place in its program.
type party struct {
	rank   job.Rank
	thread job.Thread
	site   job.Site
	call   string
}

func partyOf(e *events.Event) party { return party{e.Rank, e.Thread, e.Site, e.Call} }

// line is what one party did, as a row of a finding.
type line struct {
	party
	text string
}

func (p party) says(text string) line { return line{p, text} }

// findings holds each kind of fault once for each pair of source lines, however many ranks and iterations make it.
type findings struct {
	place  func(job.Rank, job.Site) string
	sites  map[siteKey]bool // spares looking the lines up again
	places map[string]bool
	faults []job.Finding
	leaks  map[leakKey]*leak

	forgot, unlisted bool // accesses, and faults
}

type siteKey struct {
	kind string
	a, b job.Site
}

// seen reports whether a kind of fault has been reported for two sites, and from now on it has.
func (f *findings) seen(kind string, a, b job.Site) bool {
	key := siteKey{kind, min(a, b), max(a, b)}
	if f.sites[key] {
		return true
	}
	if f.sites == nil {
		f.sites = map[siteKey]bool{}
		f.places = map[string]bool{}
	}
	f.sites[key] = true
	return false
}

func (f *findings) placeOf(p party) string {
	if p.site == 0 {
		return ""
	}
	return f.place(p.rank, p.site)
}

// from names the line that made something, to go after that thing's name.
func (f *findings) from(made party) string {
	if place := f.placeOf(made); place != "" {
		return " from " + place
	}
	return ""
}

// add reports a fault that two parties have a part in.
func (f *findings) add(kind, title, fix string, a, b line) {
	if !f.seen(kind+title, a.site, b.site) {
		f.report(kind, title, fix, a, b)
	}
}

func (f *findings) report(kind, title, fix string, a, b line) {
	places := []string{f.placeOf(a.party), f.placeOf(b.party)}
	key := kind + slices.Min(places) + " " + slices.Max(places)
	if f.places[key] {
		return
	} else if len(f.faults) == job.MaxFaults {
		f.unlisted = true
		return
	}
	f.places[key] = true
	row := func(l line, place string) job.Row {
		return job.Row{Rank: l.rank, Thread: l.thread, Place: place, Text: strings.TrimSpace(l.call + " " + l.text)}
	}
	f.faults = append(f.faults, job.NewFinding(kind, title, fix, row(a, places[0]), row(b, places[1])))
}

type leakKey struct{ place, name string }

type leak struct {
	count int
	ranks []job.Rank
}

func (c *Checker) leak(r *rank, e *events.Event) {
	f := &c.findings
	key := leakKey{f.placeOf(partyOf(e)), e.Name}
	if f.leaks == nil {
		f.leaks = map[leakKey]*leak{}
	}
	l := f.leaks[key]
	if l == nil {
		l = new(leak)
		f.leaks[key] = l
	}
	if at, known := slices.BinarySearch(l.ranks, r.id); !known {
		l.ranks = slices.Insert(l.ranks, at, r.id)
	}
	l.count++
}

func (f *findings) all() []job.Finding {
	var leaks []job.Finding
	for key, l := range f.leaks {
		who := fmt.Sprintf("%d ranks", len(l.ranks))
		if len(l.ranks) == 1 {
			who = fmt.Sprintf("rank %d", l.ranks[0])
		}
		text := fmt.Sprintf("leak: the %s made at %s is still there at MPI_Finalize (%d in all, on %s)", key.name, cmp.Or(key.place, "an unknown line"), l.count, who)
		leaks = append(leaks, job.Finding{Kind: job.LeakKind, Message: text, Ranks: l.ranks, Places: []string{key.place}})
	}
	slices.SortFunc(leaks, func(a, b job.Finding) int { return strings.Compare(a.Message, b.Message) })
	all := slices.Concat(f.faults, leaks)
	if f.unlisted {
		all = append(all, job.Finding{Kind: job.LimitKind, Message: fmt.Sprintf("--check found more than the %d faults that it lists", job.MaxFaults)})
	}
	if f.forgot {
		all = append(all, job.Finding{Kind: job.LimitKind, Message: "--check may have missed races: ranks made so many scattered accesses " +
			"without all synchronising that it forgot the oldest; a smaller input, or a barrier now and then, avoids that"})
	}
	return all
}
