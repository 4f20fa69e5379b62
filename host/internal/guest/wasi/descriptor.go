package wasi

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// MaxOpenFiles is how many descriptors a rank may hold, and how many MPI files besides.
const MaxOpenFiles = 256

type kind uint8

const (
	input kind = iota
	output
	null
	regular
	directory
)

// descriptor is something that a rank has open.
type descriptor struct {
	kind   kind
	stream int // of output

	file      *os.File // of regular
	flags     int      // as given to os.OpenFile
	path      string   // of regular and directory, in the rank's view
	preopened bool

	listing      []entry // of directory, as of the last read from its start
	listingBytes int
}

// devices are the files that every rank has.
var devices = map[string]descriptor{
	"/dev/null":   {kind: null},
	"/dev/stdin":  {kind: input},
	"/dev/stdout": {kind: output, stream: 1},
	"/dev/stderr": {kind: output, stream: 2},
}

func (d *descriptor) close() error {
	if d == nil || d.file == nil {
		return nil
	}
	return d.file.Close()
}

func (p *Process) lookup(fd uint32) *descriptor {
	if int(fd) >= len(p.descriptors) {
		return nil
	}
	return p.descriptors[fd]
}

// descriptor returns what fd stands for, or fails the call.
func (p *Process) descriptor(fd uint32) *descriptor {
	d := p.lookup(fd)
	if d == nil {
		panic(errBadF)
	}
	return d
}

// file returns the regular file that a call's first parameter names, or fails the call.
func (p *Process) file(a args) *os.File {
	d := p.descriptor(a.u32(0))
	switch d.kind {
	case regular:
		p.thread.Spend(syscallSteps)
		return d.file
	case directory:
		panic(errIsDir)
	}
	panic(errSPipe)
}

// freeDescriptor returns the lowest unused number, or fails the call.
func (p *Process) freeDescriptor() int {
	if fd := slices.Index(p.descriptors, nil); fd >= 0 {
		return fd
	}
	if len(p.descriptors) == MaxOpenFiles {
		panic(errMFile)
	}
	p.descriptors = append(p.descriptors, nil)
	return len(p.descriptors) - 1
}

func (p *Process) fdClose(a args) errno {
	d := p.descriptor(a.u32(0))
	p.descriptors[a.u32(0)] = nil
	p.outbox.admit(0)
	return toErrno(d.close())
}

func (p *Process) fdRenumber(a args) errno {
	from, to := p.descriptor(a.u32(0)), p.descriptor(a.u32(1))
	if from == to {
		return success
	}
	p.descriptors[a.u32(0)], p.descriptors[a.u32(1)] = nil, from
	p.outbox.admit(0)
	return toErrno(to.close())
}

// Rights only tell the rank's library what a descriptor is for. Grants and open flags do the confining.
const (
	rightRead    = 1 << 1
	rightSeek    = 1 << 2
	rightTell    = 1 << 5
	rightWrite   = 1 << 6
	rightReaddir = 1 << 14
	rightResize  = 1<<19 | 1<<22 // by name, and by descriptor
	allRights    = 1<<28 - 1

	flagAppend = 1 << 0
	flagSync   = 1 << 4
	anySync    = 1<<1 | 1<<3 | flagSync
)

func (d *descriptor) filetype() byte {
	switch d.kind {
	case regular:
		return typeRegular
	case directory:
		return typeDirectory
	case input:
		return typeUnknown
	}
	// C takes output for a terminal and sends each line at once, so lines keep the order that MPI gives them.
	return typeCharacter
}

func (p *Process) fdFdstatGet(a args) errno {
	d, stat := p.descriptor(a.u32(0)), p.bytes(a.u32(1), 24)
	rights := uint64(allRights)
	switch {
	case d.kind == input:
		rights &^= rightSeek | rightTell | rightWrite
	case d.kind == output:
		rights &^= rightSeek | rightTell | rightRead | rightReaddir
	case d.kind == directory:
		rights &^= rightSeek | rightTell | rightRead | rightWrite | rightResize
	case d.flags&os.O_WRONLY != 0:
		rights &^= rightRead | rightReaddir
	case d.flags&os.O_RDWR == 0:
		rights &^= rightWrite
	}
	clear(stat)
	stat[0] = d.filetype()
	if d.flags&os.O_APPEND != 0 {
		stat[2] |= flagAppend
	}
	if d.flags&os.O_SYNC != 0 {
		stat[2] |= flagSync
	}
	// WASI has no call that asks whether a file may be written, so a file's inherited rights tell.
	inherited := uint64(allRights)
	if d.kind == regular && p.Files.find(d.path).readOnly {
		inherited &^= rightWrite
	}
	le.PutUint64(stat[8:], rights)
	le.PutUint64(stat[16:], inherited)
	return success
}

// fdFdstatSetFlags can turn appending on and off. Every descriptor stays blocking, and says so.
func (p *Process) fdFdstatSetFlags(a args) errno {
	d := p.descriptor(a.u32(0))
	if d.kind != regular {
		return success
	}
	flags := d.flags &^ os.O_APPEND
	if a.u32(1)&flagAppend != 0 {
		flags |= os.O_APPEND
	}
	_, err := unix.FcntlInt(p.file(a).Fd(), unix.F_SETFL, flags&(os.O_APPEND|os.O_SYNC))
	check(err)
	d.flags = flags
	return success
}

func (p *Process) preopened(a args) string {
	d := p.descriptor(a.u32(0))
	if !d.preopened {
		panic(errBadF)
	}
	return d.path
}

func (p *Process) fdPrestatGet(a args) errno {
	p.put64(a.u32(1), int64(len(p.preopened(a)))<<32) // a tag of 0, then the name's length
	return success
}

func (p *Process) fdPrestatDirName(a args) errno {
	if name := p.preopened(a); copy(p.slice(a, 1), name) < len(name) {
		return errTooLong
	}
	return success
}
