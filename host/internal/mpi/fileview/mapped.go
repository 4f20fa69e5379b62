package fileview

import (
	"os"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"wrun/host/internal/mpi/datatype"
)

// Many small blocks that lie close together are stored through a mapping of the file, in place of a system call each.
// Unlike reading a stretch and writing it back, that leaves alone what others write between the blocks, and needs no lock.
const (
	fewestMapped = 64       // blocks
	mappedPitch  = 1 << 10  // the most bytes of file for each block
	mappedSpan   = 16 << 20 // the most bytes of file in one mapping
)

// Mappable reports whether a file can be read as well as written, and is on a disk of this host.
// A network file system would send back whole pages, over the blocks of other hosts.
func Mappable(f *os.File) bool {
	var stat unix.Stat_t
	flags, err := unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_ACCMODE == unix.O_RDWR &&
		unix.Fstat(int(f.Fd()), &stat) == nil && unix.Major(uint64(stat.Dev)) != 0 //nolint:unconvert // it is narrower on macOS
}

// writeMapped stores p at the stream's place. If it reports false, all of p is still to be written, which will show any error.
func (s *stream) writeMapped(p []byte) (done bool) {
	blocks := 0
	lo := -1
	hi := 0
	s.tiles.Runs(s.at, len(p), func(r datatype.Run) {
		if r.Stride < 0 || r.Addr < hi {
			blocks = -len(p) // tiles that interleave
		}
		if lo < 0 {
			lo = r.Addr - r.Addr%os.Getpagesize()
		}
		blocks += r.Count
		_, hi = r.Bounds()
	})
	if blocks < fewestMapped || hi-lo > blocks*mappedPitch {
		return false
	} else if hi-lo > mappedSpan {
		rest := *s
		rest.at += len(p) / 2
		return s.writeMapped(p[:len(p)/2]) && rest.writeMapped(p[len(p)/2:])
	}
	// The last byte makes the file long enough, and never shorter than another rank has made it.
	if _, err := s.File.WriteAt(p[len(p)-1:], int64(hi-1)); err != nil {
		return false
	}
	mapping, err := unix.Mmap(int(s.File.Fd()), int64(lo), hi-lo, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(mapping) }() // it fails only for a range that is not mapped
	// A full disk, or a file that was cut short meanwhile, is a fault at the store.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { done = recover() == nil }()
	tiles := s.tiles
	tiles.Mem = mapping
	tiles.Addr = tiles.Addr - lo
	tiles.Unpack(p, s.at)
	return true
}
