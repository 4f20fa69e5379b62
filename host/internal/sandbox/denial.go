package sandbox

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wrun/host/internal/job"
)

type refusal int

const (
	notGranted refusal = iota
	readOnly
	linkLeaves
)

type denial struct {
	rank  job.Rank
	name  string
	why   refusal
	byMPI bool
}

// maxDenials is how many refused names a node remembers: the latest, as a program gives up after its last try.
const maxDenials = 3

func (f *Files) deny(rank job.Rank, name string, why refusal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.denials, func(d denial) bool { return d.name == name }); i >= 0 {
		f.denials[i].rank = min(f.denials[i].rank, rank)
		return
	}
	if len(f.denials) == maxDenials {
		f.denials = slices.Delete(f.denials, 0, 1)
	}
	f.denials = append(f.denials, denial{rank: rank, name: name, why: why})
}

// markMPI notes that it was MPI-IO that was refused a name, if it was refused.
func (f *Files) markMPI(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, d := range f.denials {
		f.denials[i].byMPI = d.byMPI || d.name == name
	}
}

// Denials returns the last few files that ranks were refused.
func (f *Files) Denials() []job.Denial {
	f.mu.Lock()
	defer f.mu.Unlock()
	var denials []job.Denial
	for _, d := range f.denials {
		denials = append(denials, job.Denial{Rank: d.rank, Message: f.explain(d), ByMPI: d.byMPI})
	}
	return denials
}

func (f *Files) explain(d denial) string {
	name := d.name
	if relative, inside := below(f.workDir, name); inside {
		name = relative
	} else if _, inside := below(nowhereTop, name); inside && f.workDir == nowhere {
		name, _ = filepath.Rel(nowhere, name) // both are absolute
	}
	switch d.why {
	case readOnly:
		return fmt.Sprintf("rank %d tried to change %s, but its folder is granted read-only: leave :ro off its --dir",
			d.rank, shellWord(name))
	case linkLeaves:
		return fmt.Sprintf("rank %d tried to open %s, but a symbolic link leads out of the granted folder: "+
			"grant the link's target with --dir, and use that name", d.rank, shellWord(name))
	}
	return fmt.Sprintf("rank %d tried to open %s, but ranks see only granted folders: add --dir %s",
		d.rank, shellWord(name), shellWord(path.Dir(name)))
}

// shellWord quotes a name that a rank chose, so that it is safe to show on a terminal and to paste into a shell.
func shellWord(name string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+,@", r)
	}
	if !strings.ContainsFunc(name, special) {
		return name
	}
	escaped := strconv.Quote(name)
	return "'" + strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `'\''`) + "'"
}
