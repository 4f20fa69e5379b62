package wasi

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	maxPath = 4096
	// entryBytes is what a new file or folder counts against the limit on bytes written.
	entryBytes = 4096

	openCreate    = 1 << 0
	openDirectory = 1 << 1
	openExclusive = 1 << 2
	openTruncate  = 1 << 3
)

// name returns the absolute name that a call gives as a directory in a[dir] and a path in a[at] and a[at+1].
func (p *Process) name(a args, dir, at int) string {
	d, text := p.descriptor(a.u32(dir)), p.slice(a, at)
	switch {
	case d.kind != directory:
		panic(errNotDir)
	case len(text) == 0:
		panic(errNoEnt)
	case len(text) > maxPath:
		panic(errTooLong)
	}
	p.thread.Spend(syscallSteps + len(text))
	given := string(text)
	// In WASI no name leads out of the directory that it starts from. On Linux any may.
	if !p.LinuxPaths && !d.preopened && !filepath.IsLocal(given) {
		panic(errPerm)
	}
	name := path.Join(d.path, given)
	if len(name) > maxPath {
		panic(errTooLong)
	}
	if _, device := devices[name]; p.IgnoresPWD && d.preopened && !device && p.Files.find(name) == nil {
		name = path.Join(p.Files.workDir, given)
	}
	if p.namesFolder(a, at) && p.isFile(name) {
		panic(errNotDir)
	}
	return name
}

// namesFolder reports whether the path in a[at] and a[at+1] ends so that it can only be a folder's.
func (p *Process) namesFolder(a args, at int) bool {
	text := p.slice(a, at)
	return bytes.HasSuffix(text, []byte("/")) || bytes.HasSuffix(text, []byte("/."))
}

// isFile reports whether a name is that of something other than a folder.
func (p *Process) isFile(name string) bool {
	info := p.peek(name, (*os.Root).Stat)
	return info != nil && !info.IsDir()
}

// peek looks at a name on the way to an operation. It returns nil for any failure, and leaves that for the operation to report.
func (p *Process) peek(name string, stat func(*os.Root, string) (fs.FileInfo, error)) fs.FileInfo {
	m := p.Files.find(name)
	if m == nil {
		return nil
	}
	rest, _ := below(m.guest, name)
	if p.Files.guard.refuses(m, rest, reading) {
		return nil
	}
	info, _ := stat(m.root, rest)
	return info
}

// access is what an operation does to a name.
type access int

const (
	reading access = iota
	writing
	moving // removes it, renames it, or puts something else in its place
)

// within calls do with the grant that holds name, and the rest of name. It tells the user of a refusal.
func (p *Process) within(name string, how access, do func(root *os.Root, rest string) error) error {
	defer p.Files.guard.hold(p.Files.find(name))()
	return p.withinHeld(name, how, do)
}

// withinHeld is within for a caller that holds the guard.
func (p *Process) withinHeld(name string, how access, do func(root *os.Root, rest string) error) error {
	m, write := p.Files.find(name), how != reading
	switch {
	case strings.ContainsRune(name, 0):
		return syscall.EINVAL
	case m == nil:
		return p.deny(name, write, notGranted)
	case write && m.readOnly:
		return p.deny(name, write, readOnly)
	}
	rest, _ := below(m.guest, name)
	if p.Files.guard.refuses(m, rest, how) {
		return p.deny(name, write, protected)
	}
	err := do(m.root, rest)
	// The one error of os.Root that does not come from the system is a path that escapes.
	if _, system := errors.AsType[syscall.Errno](err); err != nil && !system {
		return p.deny(name, write, linkLeaves)
	}
	return err
}

// absolute resolves a name that did not pass through the rank's library.
func (p *Process) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(p.Files.workDir, name)
}

// OpenFile opens a regular file in a grant, as os.OpenFile would. The caller closes it, or else Close does.
func (p *Process) OpenFile(name string, flags int) (*os.File, error) {
	p.lent = slices.DeleteFunc(p.lent, func(f *os.File) bool { return int(f.Fd()) < 0 }) // closed
	if len(p.lent) == MaxOpenFiles {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EMFILE}
	}
	f, info, err := p.open(p.absolute(name), flags)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.Join(&fs.PathError{Op: "open", Path: name, Err: syscall.EISDIR}, f.Close())
	}
	p.lent = append(p.lent, f)
	return f, nil
}

// RemoveFile removes a file in a grant.
func (p *Process) RemoveFile(name string) error { return p.remove(p.absolute(name), false) }

// open opens a regular file or a directory. A pipe or a device could block the worker for ever.
func (p *Process) open(name string, flags int) (f *os.File, info fs.FileInfo, err error) {
	how := reading
	if flags&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC) != 0 {
		how = writing
	}
	err = p.within(name, how, func(root *os.Root, rest string) error {
		if flags&os.O_CREATE != 0 && p.MaxWrite > 0 {
			if _, err := root.Lstat(rest); err != nil {
				p.CountWrite(entryBytes)
			}
		}
		if f, err = root.OpenFile(rest, flags|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o666); err != nil {
			return err
		}
		info, err = f.Stat()
		if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			err = &fs.PathError{Op: "open", Path: name, Err: syscall.ENOTSUP}
		}
		if err != nil {
			return errors.Join(err, f.Close())
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return f, info, nil
}

func openFlags(open uint32, rights uint64, descriptor uint32) int {
	flags := os.O_RDONLY
	if rights&rightWrite != 0 {
		flags = os.O_WRONLY
		if rights&rightRead != 0 {
			flags = os.O_RDWR
		}
	}
	for flag, wanted := range map[int]uint32{
		os.O_CREATE: open & openCreate, syscall.O_DIRECTORY: open & openDirectory, os.O_EXCL: open & openExclusive,
		os.O_TRUNC: open & openTruncate, os.O_APPEND: descriptor & flagAppend, os.O_SYNC: descriptor & anySync,
	} {
		if wanted != 0 {
			flags |= flag
		}
	}
	return flags
}

func (p *Process) pathOpen(a args) errno {
	name := p.name(a, 0, 2)
	fd := p.freeDescriptor()
	result := p.bytes(a.u32(8), 4)
	d, device := devices[name]
	d.flags = openFlags(a.u32(4), a[5], a.u32(7))
	if !device {
		if a.u32(1)&followLinks == 0 && p.isLink(name) {
			return errLoop
		}
		if d.flags&os.O_CREATE != 0 && p.namesFolder(a, 2) {
			return errIsDir
		}
		f, info, err := p.open(name, d.flags)
		check(err)
		d.kind = regular
		d.path = name
		d.file = f
		if info.IsDir() {
			d.kind = directory
			d.file = nil
			check(f.Close())
		}
	}
	p.descriptors[fd] = &d
	le.PutUint32(result, uint32(fd))
	return success
}

func (p *Process) isLink(name string) bool {
	info := p.peek(name, (*os.Root).Lstat)
	return info != nil && info.Mode()&fs.ModeSymlink != 0
}

func (p *Process) pathCreateDirectory(a args) errno {
	name := p.name(a, 0, 1)
	// Programs make every folder of a path in turn. One that is there is no refusal, even in a read-only grant.
	if p.Files.holdsGrant(name) || p.Files.onlyLeadsToGrants(name) || p.peek(name, (*os.Root).Lstat) != nil {
		return toErrno(syscall.EEXIST)
	}
	return toErrno(p.within(name, writing, func(root *os.Root, rest string) error {
		p.CountWrite(entryBytes)
		return root.Mkdir(rest, 0o777)
	}))
}

func (p *Process) pathRemove(a args, dir bool) errno { return toErrno(p.remove(p.name(a, 0, 1), dir)) }

func (p *Process) remove(name string, dir bool) error {
	return p.within(name, moving, func(root *os.Root, rest string) error {
		switch info, err := root.Lstat(rest); {
		case err != nil:
			return err
		case info.IsDir() && !dir:
			return syscall.EISDIR
		case !info.IsDir() && dir:
			return syscall.ENOTDIR
		case p.Files.holdsGrant(name):
			return syscall.EBUSY
		}
		return root.Remove(rest)
	})
}

func (p *Process) pathRename(a args) errno {
	from, to := p.name(a, 0, 1), p.name(a, 3, 4)
	if p.namesFolder(a, 4) && p.isFile(from) {
		return errNotDir
	}
	return p.between(from, to, rename)
}

// rename is the system's own. That of os.Root will not replace an empty folder.
func rename(root *os.Root, from, to string) error {
	var folders [2]int
	for i, name := range []string{from, to} {
		folder, err := root.OpenFile(path.Dir(name), os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer folder.Close()
		folders[i] = int(folder.Fd())
	}
	return unix.Renameat(folders[0], path.Base(from), folders[1], path.Base(to))
}

func (p *Process) pathLink(a args) errno {
	from, to := p.name(a, 0, 2), p.name(a, 4, 5)
	if p.namesFolder(a, 5) && p.peek(to, (*os.Root).Lstat) == nil {
		return errNoEnt
	}
	p.CountWrite(entryBytes)
	return p.between(from, to, (*os.Root).Link)
}

// between does something to two names of one writable grant.
func (p *Process) between(from, to string, do func(root *os.Root, from, to string) error) errno {
	defer p.Files.guard.hold(p.Files.find(from), p.Files.find(to))()
	return toErrno(p.withinHeld(from, moving, func(fromRoot *os.Root, fromRest string) error {
		return p.withinHeld(to, moving, func(toRoot *os.Root, toRest string) error {
			switch {
			case fromRoot != toRoot:
				return syscall.EXDEV
			case p.Files.holdsGrant(from) || p.Files.holdsGrant(to):
				return syscall.EBUSY // or a read-only grant could be moved to where it is writable
			}
			return do(toRoot, fromRest, toRest)
		})
	}))
}

func (p *Process) pathReadlink(a args) errno {
	var target string
	err := p.within(p.name(a, 0, 1), reading, func(root *os.Root, rest string) (err error) {
		target, err = root.Readlink(rest)
		return err
	})
	return p.moved(a.u32(5), copy(p.slice(a, 3), target), err)
}
