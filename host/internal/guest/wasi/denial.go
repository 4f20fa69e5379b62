package wasi

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unicode"

	"wrun/host/internal/job"
)

type refusal int

const (
	notGranted refusal = iota
	readOnly
	linkLeaves
	protected
)

// Notifier passes on the notices of a node's ranks, but for repeats. It is safe for concurrent use.
type Notifier struct {
	Send     func(job.Notice)
	Withheld []string // see job.Spec

	mu   sync.Mutex
	sent job.Notices
}

// notify says what the rank did, after its number and place.
func (p *Process) notify(kind job.NoticeKind, subject, deed string) {
	n := p.Notifier
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	// Finding the place takes time, and a program may be refused in a loop.
	if !n.sent.IsNew(kind, subject) {
		return
	}
	who := job.RankReport{Rank: p.Rank, Position: job.Position{Place: p.thread.Place()}}
	notice := job.Notice{Kind: kind, Subject: subject, Rank: p.Rank, Place: who.Place, Message: who.Who() + " " + deed}
	n.sent.Add(notice)
	n.Send(notice)
}

// deny tells the user of a refusal, and returns the rank's error.
func (p *Process) deny(name string, write bool, why refusal) error {
	kind := job.DeniedRead
	verb := "read"
	number := syscall.EACCES
	if write {
		kind = job.DeniedWrite
		verb = "write"
	}
	shown := p.Files.asUserNamesIt(name)
	var reason string
	switch why {
	case notGranted:
		reason = "ranks see only granted folders: add --dir " + shellWord(path.Dir(shown))
	case readOnly:
		reason = "its folder is granted read-only: leave :ro off its --dir"
		number = syscall.EROFS
	case linkLeaves:
		reason = "a symbolic link leads out of the granted folder: grant the link's target with --dir, and use that name"
	case protected:
		reason = "no grant reaches wrun itself, its caches or its toolchain"
	}
	p.notify(kind, shellWord(shown), fmt.Sprintf("tried to %s %s, but %s", verb, shellWord(shown), reason))
	return &fs.PathError{Op: "open", Path: name, Err: number}
}

// asUserNamesIt makes a name relative to the working directory, where that is plain.
func (f *Files) asUserNamesIt(name string) string {
	if relative, inside := below(f.workDir, name); inside {
		return relative
	}
	if _, inside := below(nowhereTop, name); inside && f.workDir == nowhere {
		name, _ = filepath.Rel(nowhere, name) // both are absolute
	}
	return name
}

// variableMissing hears that the program has looked in vain for the variable whose name is at a[0].
// The rank learns nothing from it.
func (p *Process) variableMissing(a args) errno {
	name := p.slice(a, 0)
	if p.Notifier == nil || len(name) > maxPath {
		return success
	}
	if slices.Contains(p.Notifier.Withheld, string(name)) {
		word := shellWord(string(name))
		p.notify(job.Withheld, word, fmt.Sprintf("looked for the variable %s, which is set here but not passed to ranks: add -x %[1]s", word))
	}
	return success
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
