package wasi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wrun/host/internal/job"
)

// nowhere is the ranks' working directory when no grant gives them one. It lies deep in a tree of its own,
// so that a refused name still shows whether it was relative, even if it began with "..".
const (
	nowhereTop = "/sandbox"
	nowhere    = nowhereTop + "/no/grant/here"
)

// Files is the tree of granted folders that all ranks of a node see. It is safe for concurrent use.
//
// A folder that is granted without a guest name keeps its name on the host, and the ranks start in wrun's own
// working directory. So every name that means a granted file to the user, relative or absolute, means it to them.
type Files struct {
	mounts  []*mount // deepest first
	workDir string
	guard   guard
}

type mount struct {
	guest    string
	root     *os.Root
	readOnly bool
	real     string // the folder's name on the host, without links
	guarded  bool   // a protected place may be reached through it
}

// OpenFiles opens the granted folders. If two grants have the same guest name, the later one counts.
// No grant reaches the protected files and folders.
func OpenFiles(grants []job.Grant, protected []string) (*Files, error) {
	f := &Files{workDir: nowhere}
	if len(grants) == 0 {
		return f, nil
	}
	hostDir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("find the working directory: %w", err)
	}
	f.workDir = workDir(grants, hostDir)
	f.guard.protect(protected, hostDir)
	for _, g := range grants {
		root, err := os.OpenRoot(g.Host)
		if err != nil {
			f.Close()
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				err = cause.Err
			}
			return nil, fmt.Errorf("cannot grant the folder %s: %w", g.Host, err)
		}
		guest := cmp.Or(g.Guest, g.Host)
		switch {
		case path.IsAbs(guest):
			guest = path.Clean(guest)
		case keepsName(g):
			guest = path.Join(hostDir, guest)
		default:
			guest = path.Join(f.workDir, guest)
		}
		real := realPath(hostDir, g.Host)
		f.mounts = append(f.mounts, &mount{guest, root, g.ReadOnly, real, f.guard.concerns(real)})
	}
	slices.Reverse(f.mounts)
	slices.SortStableFunc(f.mounts, func(a, b *mount) int { return len(b.guest) - len(a.guest) })
	return f, nil
}

func keepsName(g job.Grant) bool { return g.Guest == "" || g.Guest == g.Host }

// workDir chooses where the ranks start, and tells them the host's name for it only if they need that.
func workDir(grants []job.Grant, hostDir string) string {
	if slices.ContainsFunc(grants, func(g job.Grant) bool { return keepsName(g) && !path.IsAbs(g.Host) }) {
		return hostDir
	}
	dir := nowhere
	for _, g := range grants {
		guest := cmp.Or(g.Guest, g.Host)
		if !path.IsAbs(guest) {
			continue
		}
		if rest, inside := below(realPath(hostDir, g.Host), realPath(hostDir, ".")); inside {
			return path.Join(guest, rest)
		}
		if _, inside := below(hostDir, guest); inside && keepsName(g) {
			dir = hostDir
		} else if !keepsName(g) && dir == nowhere {
			dir = "/"
		}
	}
	return dir
}

// realPath returns name, taken from dir, without symbolic links. It need not exist.
func realPath(dir, name string) string {
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	const maxLinks = 40 // as on Linux
	links := 0
	return followLinksOf(name, func() bool {
		links++
		return links <= maxLinks
	})
}

// followLinksOf is filepath.EvalSymlinks, but also follows links whose targets are missing, for as long as mayFollow agrees.
func followLinksOf(name string, mayFollow func() bool) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	dir, base := path.Split(strings.TrimRight(name, "/"))
	dir = followLinksOf(dir, mayFollow)
	target, err := os.Readlink(path.Join(dir, base))
	switch {
	case err != nil || !mayFollow():
		return path.Join(dir, base)
	case path.IsAbs(target):
		return followLinksOf(target, mayFollow)
	}
	return followLinksOf(dir+"/"+target, mayFollow)
}

// below returns name relative to dir, if it is dir or lies in it. Both are clean and absolute.
func below(dir, name string) (string, bool) {
	if name == dir {
		return ".", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// find returns the deepest grant that holds name, or nil.
func (f *Files) find(name string) *mount {
	for _, m := range f.mounts {
		if _, inside := below(m.guest, name); inside {
			return m
		}
	}
	return nil
}

// holdsGrant reports whether name is a granted folder or lies above one.
func (f *Files) holdsGrant(name string) bool {
	return slices.ContainsFunc(f.mounts, func(m *mount) bool {
		_, inside := below(name, m.guest)
		return inside
	})
}

// onlyLeadsToGrants reports whether name is an ungranted folder on the way to a grant or the working directory.
// A rank can see that it exists, and no more.
func (f *Files) onlyLeadsToGrants(name string) bool {
	_, aboveWorkDir := below(name, f.workDir)
	return f.find(name) == nil && (aboveWorkDir || f.holdsGrant(name))
}

// Close closes the granted folders.
func (f *Files) Close() {
	for _, m := range f.mounts {
		_ = m.root.Close() // nothing is written through it
	}
}
