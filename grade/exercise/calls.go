package exercise

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"wrun/abi"
)

// CallRules say which MPI calls a run must make, and which it must not.
type CallRules struct {
	Require []CallSet // some rank must make a call of each
	Forbid  []CallSet
	Allow   []CallSet // exceptions to Forbid
}

// CallSet is the calls that one entry of a rule names.
type CallSet struct {
	Text  string // as the teacher wrote it
	Names []string
}

// Forbids reports whether the rules forbid a call, such as MPI_Send.
func (r CallRules) Forbids(name string) bool {
	has := func(s CallSet) bool { return slices.Contains(s.Names, name) }
	return slices.ContainsFunc(r.Forbid, has) && !slices.ContainsFunc(r.Allow, has)
}

// chapters are the chapters of the ABI's table that a rule can name.
var chapters = map[string]string{
	"point-to-point": "Point-to-point",
	"collectives":    "Collectives",
	"one-sided":      "One-sided communication",
	"files":          "Files",
}

// Wildcards are what a rule can name besides calls.
var Wildcards = []string{"MPI_ANY_SOURCE", "MPI_ANY_TAG"}

var allCalls = sync.OnceValue(abi.Calls)

// parseCallSet reads names, patterns with * and chapters, joined by |. A name stands for its large-count form too.
func parseCallSet(text string) (CallSet, error) {
	set := CallSet{Text: text}
	for word := range strings.SplitSeq(text, "|") {
		word = strings.TrimSpace(word)
		pattern, known := strings.ToLower(word), len(set.Names)
		for _, c := range allCalls() {
			matches, _ := path.Match(pattern, strings.ToLower("MPI_"+strings.TrimSuffix(c.Name, "_c")))
			if !c.Has(abi.Guest) && (matches || chapters[pattern] == c.Chapter) {
				set.Names = append(set.Names, "MPI_"+c.Name)
			}
		}
		for _, name := range Wildcards {
			if pattern == "wildcards" || strings.EqualFold(word, name) {
				set.Names = append(set.Names, name)
			}
		}
		if len(set.Names) == known {
			return set, fmt.Errorf("%q names no MPI call that wrun can see: write a name such as MPI_Put, "+
				"a pattern such as MPI_Win_flush*, or point-to-point, collectives, one-sided, files or wildcards", word)
		}
	}
	return set, nil
}
