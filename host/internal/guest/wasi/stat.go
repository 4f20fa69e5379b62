package wasi

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	typeUnknown   = 0
	typeCharacter = 2
	typeDirectory = 3
	typeRegular   = 4
	typeLink      = 7

	filestatSize = 64
	followLinks  = 1
)

func filetype(mode fs.FileMode) byte {
	switch {
	case mode.IsRegular():
		return typeRegular
	case mode.IsDir():
		return typeDirectory
	case mode&fs.ModeSymlink != 0:
		return typeLink
	}
	return typeUnknown
}

// putBareStat describes something that is no file of the host.
func (p *Process) putBareStat(at uint32, filetype byte) errno {
	stat := p.bytes(at, filestatSize)
	clear(stat)
	stat[16], stat[24] = filetype, 1
	return success
}

func (p *Process) putStat(at uint32, info fs.FileInfo) errno {
	host := info.Sys().(*syscall.Stat_t)
	modified := uint64(info.ModTime().UnixNano())
	accessed, changed := otherTimes(host)
	stat := p.bytes(at, filestatSize)
	//nolint:unconvert // the fields' types differ between systems
	for i, field := range [...]uint64{
		uint64(host.Dev), host.Ino, uint64(filetype(info.Mode())), uint64(host.Nlink), uint64(info.Size()),
		uint64(accessed.Nano()), modified, uint64(changed.Nano()),
	} {
		le.PutUint64(stat[8*i:], field)
	}
	if p.Seeded != nil {
		p.Seeded.disguise(stat, info)
	}
	return success
}

func (p *Process) fdFilestatGet(a args) errno {
	switch d := p.descriptor(a.u32(0)); d.kind {
	case regular:
		info, err := p.file(a).Stat()
		check(err)
		return p.putStat(a.u32(1), info)
	case directory:
		return p.stat(d.path, true, a.u32(1))
	default:
		return p.putBareStat(a.u32(1), d.filetype())
	}
}

func (p *Process) pathFilestatGet(a args) errno {
	return p.stat(p.name(a, 0, 2), a.u32(1)&followLinks != 0, a.u32(4))
}

func (p *Process) stat(name string, follow bool, at uint32) errno {
	if device, ok := devices[name]; ok {
		return p.putBareStat(at, device.filetype())
	}
	if p.Files.onlyLeadsToGrants(name) {
		return p.putBareStat(at, typeDirectory)
	}
	var info fs.FileInfo
	check(p.within(name, reading, func(root *os.Root, rest string) (err error) {
		if follow {
			info, err = root.Stat(rest)
		} else {
			info, err = root.Lstat(rest)
		}
		return err
	}))
	return p.putStat(at, info)
}

func (p *Process) fdFilestatSetTimes(a args) errno {
	d := p.descriptor(a.u32(0))
	if d.path == "" {
		return errBadF
	}
	p.thread.Spend(syscallSteps)
	return p.setTimes(d.path, a[1:])
}

func (p *Process) pathFilestatSetTimes(a args) errno { return p.setTimes(p.name(a, 0, 2), a[4:]) }

// setTimes takes the time of access, that of change, and two flags for each: set it, and set it to now.
func (p *Process) setTimes(name string, a args) errno {
	var times [2]time.Time // zero leaves one as it is
	for i := range times {
		switch a.u32(2) >> (2 * i) & 3 {
		case 1:
			times[i] = time.Unix(0, int64(a[i]))
		case 2:
			times[i] = p.date()
		case 3:
			return errInval
		}
	}
	return toErrno(p.within(name, writing, func(root *os.Root, rest string) error {
		return root.Chtimes(rest, times[0], times[1])
	}))
}

// entry is a name in a directory.
type entry struct {
	name     string
	filetype byte
	inode    uint64
}

const direntSize = 24

func (p *Process) list(d *descriptor) {
	var self fs.FileInfo
	var found []fs.FileInfo
	check(p.within(d.path, reading, func(root *os.Root, rest string) error {
		f, err := root.OpenFile(rest, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		self, err = f.Stat()
		if err == nil {
			found, err = f.Readdir(-1)
		}
		return err
	}))
	if p.Seeded != nil { // each file system has an order of its own
		slices.SortFunc(found, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	}
	// The parent may lie outside the grant, so it has the folder's own number.
	d.listing = []entry{{".", typeDirectory, p.inode(self)}, {"..", typeDirectory, p.inode(self)}}
	d.listingBytes = 0
	for _, info := range found {
		d.listing = append(d.listing, entry{info.Name(), filetype(info.Mode()), p.inode(info)})
		d.listingBytes += direntSize + len(info.Name())
	}
	p.thread.Spend(syscallSteps * len(d.listing))
}

func (p *Process) inode(info fs.FileInfo) uint64 {
	if p.Seeded != nil {
		return p.Seeded.inode(info)
	}
	return info.Sys().(*syscall.Stat_t).Ino
}

// fdReaddir fills a buffer with entries from number a[3] on. The last is cut short unless the listing is over.
func (p *Process) fdReaddir(a args) errno {
	d := p.descriptor(a.u32(0))
	buffer := p.slice(a, 1)
	cookie := a[3]
	if d.kind != directory {
		return errNotDir
	}
	if cookie == 0 || d.listing == nil {
		p.list(d)
	}
	used := 0
	for ; cookie < uint64(len(d.listing)) && used < len(buffer); cookie++ {
		e := d.listing[cookie]
		var head [direntSize]byte
		le.PutUint64(head[:], cookie+1)
		le.PutUint64(head[8:], e.inode)
		le.PutUint32(head[16:], uint32(len(e.name)))
		head[20] = e.filetype
		used += copy(buffer[used:], head[:])
		used += copy(buffer[used:], e.name)
	}
	p.thread.Spend(used)
	return p.moved(a.u32(4), used, nil)
}
