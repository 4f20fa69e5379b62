package wasi

import (
	"math"

	"golang.org/x/sys/unix"
)

const (
	maxVectors = 1024
	// maxTransfer is the most that one call moves: its count must stay positive in 32 bits.
	maxTransfer = math.MaxInt32 &^ 4095
)

// vectors returns the buffers that the a[2] pairs of address and length at a[1] describe.
// It checks the place for the result too, so that a call which fails has moved nothing.
func (p *Process) vectors(a args, result uint32) [][]byte {
	if a.u32(2) > maxVectors {
		panic(errInval)
	}
	p.bytes(result, 4)
	buffers, room := p.buffers[:0], maxTransfer
	for pairs := p.bytes(a.u32(1), 8*uint64(a.u32(2))); len(pairs) > 0; pairs = pairs[8:] {
		if length := le.Uint32(pairs[4:]); length > 0 && room > 0 {
			b := p.bytes(le.Uint32(pairs), uint64(length))
			b = b[:min(len(b), room)]
			buffers = append(buffers, b)
			room = room - len(b)
		}
	}
	p.buffers = buffers
	return buffers
}

func totalLength(buffers [][]byte) int {
	total := 0
	for _, b := range buffers {
		total += len(b)
	}
	return total
}

// moved ends a transfer of n bytes.
func (p *Process) moved(result uint32, n int, err error) errno {
	check(err)
	p.put32(result, n)
	return success
}

func (p *Process) fdRead(a args) errno {
	d := p.descriptor(a.u32(0))
	buffers := p.vectors(a, a.u32(3))
	switch d.kind {
	case input:
		return p.moved(a.u32(3), p.readStdin(buffers), nil)
	case null:
		return p.moved(a.u32(3), 0, nil)
	case output:
		return errBadF
	}
	n, err := unix.Readv(int(p.file(a).Fd()), buffers)
	p.thread.Spend(max(n, 0))
	return p.moved(a.u32(3), n, err)
}

func (p *Process) fdPread(a args) errno {
	n, err := unix.Preadv(int(p.file(a).Fd()), p.vectors(a, a.u32(4)), int64(a[3]))
	p.thread.Spend(max(n, 0))
	return p.moved(a.u32(4), n, err)
}

func (p *Process) fdWrite(a args) errno {
	d := p.descriptor(a.u32(0))
	buffers := p.vectors(a, a.u32(3))
	size := totalLength(buffers)
	switch d.kind {
	case output:
		if d.stream == 1 {
			p.printStdout(a.u32(0), buffers)
		} else {
			p.printAll(d.stream, buffers)
		}
		return p.moved(a.u32(3), size, nil)
	case null:
		return p.moved(a.u32(3), size, nil)
	case input:
		return errBadF
	}
	f := p.file(a)
	p.thread.Spend(size)
	p.CountWrite(int64(size))
	// One system call keeps a record whole when several ranks append to a file.
	n, err := unix.Writev(int(f.Fd()), buffers)
	return p.moved(a.u32(3), n, err)
}

func (p *Process) fdPwrite(a args) errno {
	f, buffers := p.file(a), p.vectors(a, a.u32(4))
	size := totalLength(buffers)
	p.thread.Spend(size)
	p.CountWrite(int64(size))
	n, err := unix.Pwritev(int(f.Fd()), buffers, int64(a[3]))
	return p.moved(a.u32(4), n, err)
}

// CountWrite counts bytes that are about to go to a file, and ends the rank if they pass its limit.
func (p *Process) CountWrite(size int64) {
	if p.MaxWrite == 0 || size <= 0 {
		return
	}
	if uint64(size) > p.MaxWrite-p.written {
		panic(WriteLimit{p.MaxWrite})
	}
	p.written += uint64(size)
}

func (p *Process) fdSeek(a args) errno {
	whence := a.u32(2) & 0xff
	if whence > 2 {
		return errInval
	}
	offset, err := p.file(a).Seek(int64(a[1]), int(whence))
	check(err)
	p.put64(a.u32(3), offset)
	return success
}

func (p *Process) fdSync(a args) errno {
	if p.descriptor(a.u32(0)).kind != regular {
		return success
	}
	f := p.file(a)
	var err error
	p.thread.Block(func() { err = f.Sync() })
	return toErrno(err)
}

func (p *Process) fdFilestatSetSize(a args) errno { return p.resize(a, int64(a[1]), true) }

func (p *Process) fdAllocate(a args) errno { return p.resize(a, int64(a[1]+a[2]), false) }

func (p *Process) resize(a args, size int64, mayShrink bool) errno {
	if size < 0 {
		return errInval
	}
	f := p.file(a)
	info, err := f.Stat()
	check(err)
	if size <= info.Size() && !mayShrink {
		return success
	}
	p.CountWrite(size - info.Size())
	return toErrno(f.Truncate(size))
}
