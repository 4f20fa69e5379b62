package wasi

import (
	"bufio"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/term"
)

// Seeded replaces what a rank could see of this machine and this moment. A node's ranks share it, one at a time.
type Seeded struct {
	Start time.Time // what the calendar says when the job starts; every file has this time
	// Now returns the time since Start to the running rank, and Random that rank's own random bytes.
	Now    func(rank int) time.Duration
	Random func(rank int) io.Reader

	inodes map[[2]uint64]uint64 // by device and inode of the host
}

// elapsed reads the monotonic clock.
func (p *Process) elapsed() time.Duration {
	if p.Seeded != nil {
		return time.Second + p.Seeded.Now(int(p.Rank))
	}
	return time.Since(epoch)
}

func (p *Process) date() time.Time {
	if p.Seeded != nil {
		return p.Seeded.Start.Add(p.Seeded.Now(int(p.Rank)))
	}
	return time.Now()
}

func (p *Process) randomSource() io.Reader {
	if p.Seeded == nil {
		return rand.Reader
	}
	if p.random == nil {
		p.random = p.Seeded.Random(int(p.Rank))
	}
	return p.random
}

// inode numbers files as they are met.
func (s *Seeded) inode(info fs.FileInfo) uint64 {
	host := info.Sys().(*syscall.Stat_t)
	id := [2]uint64{uint64(host.Dev), host.Ino} //nolint:unconvert // its type differs between systems
	if s.inodes == nil {
		s.inodes = map[[2]uint64]uint64{}
	}
	if s.inodes[id] == 0 {
		s.inodes[id] = uint64(len(s.inodes)) + 1
	}
	return s.inodes[id]
}

// disguise takes out of a file's status what differs between two copies of it.
func (s *Seeded) disguise(stat []byte, info fs.FileInfo) {
	links := le.Uint64(stat[24:])
	size := uint64(info.Size())
	when := uint64(s.Start.UnixNano())
	if info.IsDir() {
		links = 1
		size = 0
	}
	for i, field := range [...]uint64{1, s.inode(info), uint64(stat[16]), links, size, when, when, when} {
		le.PutUint64(stat[8*i:], field)
	}
}

// lineReader gives a line a read, so that what a read returns depends on the input's bytes and not on their timing.
type lineReader struct {
	source *bufio.Reader
	typed  bool // by a person, who needs to see prompts
}

// ByLines returns the stdin of a seeded job.
func ByLines(source io.Reader) io.Reader {
	f, isFile := source.(*os.File)
	return &lineReader{bufio.NewReaderSize(source, chunk), isFile && term.IsTerminal(int(f.Fd()))}
}

func (r *lineReader) Read(line []byte) (int, error) {
	for n := range line {
		b, err := r.source.ReadByte()
		if err != nil {
			return n, err
		}
		line[n] = b
		if b == '\n' {
			return n + 1, nil
		}
	}
	return len(line), nil
}

// awaitLine is awaitStdin for a seeded job, in which nothing happens and no time passes until the input is there.
func (p *Process) awaitLine(lines *lineReader) bool {
	s := p.Stdin
	if s.ready() {
		return true
	}
	if lines.typed {
		p.flushLines()
	}
	p.thread.Block(func() {
		select {
		case <-s.reading:
		case <-s.stopped:
		}
	})
	return s.ready()
}
