package wasi

import (
	"path"
	"slices"
	"sync"
)

// guard keeps ranks from the places that wrun takes machine code from, which `--dir .` in a home folder would grant.
// It goes by the host's real names, so that no symbolic link leads round it.
type guard struct {
	protected []string // nothing at or below these may be reached
	// pinned are the folders and links on the way to them. Moving or replacing one would move what it leads to.
	pinned []string

	// mu is held from a check until its operation is over, so that no other rank renames a link in between.
	mu sync.Mutex
}

func (g *guard) protect(places []string, workDir string) {
	for _, place := range places {
		real := realPath(workDir, place)
		g.protected = append(g.protected, real)
		for _, name := range []string{place, real} {
			for ; name != path.Dir(name); name = path.Dir(name) {
				g.pinned = append(g.pinned, path.Join(realPath(workDir, path.Dir(name)), path.Base(name)))
			}
		}
	}
}

// concerns reports whether a granted folder holds something that is pinned, or is itself protected.
func (g *guard) concerns(folder string) bool {
	return g.isProtected(folder) || slices.ContainsFunc(g.pinned, func(name string) bool {
		_, inside := below(folder, name)
		return inside
	})
}

func (g *guard) isProtected(real string) bool {
	return slices.ContainsFunc(g.protected, func(place string) bool {
		_, inside := below(place, real)
		return inside
	})
}

// refuses reports whether a name in a grant is out of reach for an access.
func (g *guard) refuses(m *mount, rest string, how access) bool {
	if !m.guarded {
		return false
	}
	entry := path.Join(realPath(m.real, path.Dir(rest)), path.Base(rest))
	return g.isProtected(entry) || g.isProtected(realPath("/", entry)) || how == moving && slices.Contains(g.pinned, entry)
}

// hold takes mu if any of the grants needs it, and returns the function that releases it.
func (g *guard) hold(mounts ...*mount) (release func()) {
	if !slices.ContainsFunc(mounts, func(m *mount) bool { return m != nil && m.guarded }) {
		return func() {}
	}
	g.mu.Lock()
	return g.mu.Unlock
}
