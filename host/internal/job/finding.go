package job

import (
	"slices"
	"strings"
)

// Finding is a fault or an oddity of the program, for the summary.
type Finding struct {
	Kind    string // the verdict it led to, or a word such as "leak" if it led to none
	Message string
	Ranks   []Rank
	Places  []string
	Thread  Thread  // that came upon it
	Frames  []Frame // of that thread, if they are known
	// Key is the same in the findings of several ranks that are one and the same. It may be empty.
	Key string
}

// The kinds of fault that the checkers find. Summaries store them.
const (
	RaceKind        = "race"
	OverlapKind     = "overlap"
	OverrunKind     = "overrun"
	TypesKind       = "types"
	CollectiveKind  = "collective"
	AssertionKind   = "assertion"
	DanglingKind    = "dangling"
	BadFreeKind     = "bad-free"
	UnsetKind       = "unset"
	PortabilityKind = "portability"
	ThreadLevelKind = "thread-level"
)

// The kinds of note, which do not change a job's verdict.
const (
	LeakKind         = "leak"
	LimitKind        = "check-limit"
	SignKind         = "sign"
	IgnoredErrorKind = "ignored-error"
	StdinKind        = "stdin"
)

// IsFault reports whether a kind of finding is a checker's, and decides a job's verdict.
func IsFault(kind string) bool {
	return slices.Contains([]string{
		RaceKind, OverlapKind, OverrunKind, TypesKind, CollectiveKind, AssertionKind, DanglingKind, BadFreeKind, UnsetKind, PortabilityKind,
		ThreadLevelKind,
	}, kind)
}

// IsNote reports whether it is a checker's, and does not.
func IsNote(kind string) bool {
	return slices.Contains([]string{LeakKind, LimitKind, SignKind, IgnoredErrorKind, StdinKind}, kind)
}

// MaxFaults is how many faults a checker lists.
const MaxFaults = 100

// Row is what one rank did at one place, as a line of a finding.
type Row struct {
	Rank        Rank
	Thread      Thread
	Place, Text string
}

// NewFinding words a finding: a title, a table of who did what and where, and a fix unless that is empty.
func NewFinding(kind, title, fix string, rows ...Row) Finding {
	f := Finding{Kind: kind}
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, []string{row.Thread.Name(row.Rank), row.Place, row.Text})
		if !slices.Contains(f.Ranks, row.Rank) {
			f.Ranks = append(f.Ranks, row.Rank)
		}
		if row.Place != "" && !slices.Contains(f.Places, row.Place) {
			f.Places = append(f.Places, row.Place)
		}
	}
	f.Message = title + Table(cells)
	if fix != "" {
		f.Message += "\n  to fix it: " + strings.ReplaceAll(fix, "\n", "\n             ")
	}
	return f
}

// MergeFindings makes one of the findings that have the same key. It has the first one's words, and the ranks of all.
func MergeFindings(findings []Finding) (merged []Finding) {
	places := map[string]int{}
	for _, f := range findings {
		i, isKnown := places[f.Key]
		if !isKnown || f.Key == "" {
			places[f.Key] = len(merged)
			merged = append(merged, f)
			continue
		}
		for _, rank := range f.Ranks {
			if !slices.Contains(merged[i].Ranks, rank) {
				merged[i].Ranks = append(merged[i].Ranks, rank)
			}
		}
	}
	return merged
}
