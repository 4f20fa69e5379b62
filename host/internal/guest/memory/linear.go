// Package memory gives ranks linear memories that never move, and segments that several can share.
//
// Because a memory stays where it is, another rank or the network may copy to and from it while its
// owner runs and grows it.
package memory

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Ptr is an address in a rank's linear memory. One that comes from a guest may have any value.
type Ptr uint64

const (
	// PageSize is WebAssembly's page size, and the alignment of a mapped segment.
	PageSize = 1 << 16
	// MaxSize is the largest linear memory: wazero reads a memory's length as 32 bits.
	MaxSize = 1<<32 - PageSize
)

const (
	readWrite    = unix.PROT_READ | unix.PROT_WRITE
	privateZeros = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
)

// Linear is one rank's memory. Its methods are for the owning rank; slices of it are for anyone.
type Linear struct {
	bytes    []byte // its capacity is the current length too, so that no slice can reach further
	reserved []byte
	whole    []byte       // that, and what lies beyond
	size     atomic.Int64 // len(bytes), for other goroutines
	mapped   int          // segments mapped over it now
}

// Reserve sets aside address space for a memory of up to limit bytes. Pages cost nothing until touched.
func Reserve(limit uint64) (*Linear, error) { return ReserveWithMore(limit, 0) }

// ReserveWithMore is Reserve with so many bytes beyond the limit, which only Whole reaches.
func ReserveWithMore(limit uint64, more int) (*Linear, error) {
	own := roundUp(int(max(min(limit, MaxSize), 1)))
	size := own + more
	// All of it is writable from the start, so that the kernel can merge neighbouring reservations.
	reserved, err := mapAt(nil, size, -1, privateZeros)
	if err != nil {
		return nil, fmt.Errorf("reserve %d MiB of address space: %w", size>>20, err)
	}
	adviseSmallPages(reserved)
	mappings.Add(1)
	return &Linear{reserved: reserved[:own:own], whole: reserved}, nil
}

// Whole returns all that was reserved.
func (l *Linear) Whole() []byte { return l.whole }

// Bytes returns the memory at its current length.
func (l *Linear) Bytes() []byte { return l.bytes }

// Holds reports whether size bytes at an address lie in the memory.
func (l *Linear) Holds(at Ptr, size int) bool {
	length := uint64(len(l.bytes))
	return uint64(at) <= length && uint64(size) <= length-uint64(at)
}

// Reallocate sets the memory's length. It returns nil if that is more than was reserved.
func (l *Linear) Reallocate(size uint64) []byte {
	if size > uint64(len(l.reserved)) {
		return nil
	}
	l.bytes = l.reserved[:size:size]
	l.size.Store(int64(size))
	return l.bytes
}

// Size returns the memory's length. Any goroutine may call it.
func (l *Linear) Size() int { return int(l.size.Load()) }

// Untouched returns how many of the memory's bytes take no room yet. Any goroutine may call it.
func (l *Linear) Untouched() int { return absent(l.reserved[:l.Size()]) }

// UseHugePages asks for huge pages from an address on. They speed up large arrays, but one touched
// byte then costs megabytes, so they suit only nodes with few ranks.
func (l *Linear) UseHugePages(from Ptr) {
	if int(from) < len(l.reserved) {
		adviseHugePages(l.reserved[from:])
	}
}

// UseSmallPages undoes that for a range of which little will be touched, such as a stack.
func (l *Linear) UseSmallPages(from, to Ptr) {
	if start := roundUp(int(from)); start < int(to) {
		adviseSmallPages(l.bytes[start:to])
	}
}

// Map lays a segment over the memory, from at for the segment's size rounded up to whole pages.
func (l *Linear) Map(at Ptr, s *Segment) error {
	if err := l.replace(at, len(s.whole), s.fd, unix.MAP_SHARED); err != nil {
		return fmt.Errorf("map a shared segment: %w", err)
	}
	l.mapped++
	mappings.Add(mappingsPerMap)
	return nil
}

// Unmap undoes one Map: the range goes back to private pages of zeros.
func (l *Linear) Unmap(at Ptr, size int) error {
	size = roundUp(max(size, 1))
	if err := l.replace(at, size, -1, privateZeros); err != nil {
		return fmt.Errorf("unmap a shared segment: %w", err)
	}
	adviseSmallPages(l.bytes[at:][:size])
	l.mapped--
	mappings.Add(-mappingsPerMap)
	return nil
}

func (l *Linear) replace(at Ptr, size, fd, flags int) error {
	if at%PageSize != 0 || !l.Holds(at, size) {
		return fmt.Errorf("%d bytes at %#x are not whole pages of the rank's memory", size, at)
	}
	_, err := mapAt(unsafe.Pointer(&l.bytes[at]), size, fd, flags|unix.MAP_FIXED)
	return err
}

// Release returns the memory to the system. No slice of it may be used afterwards.
func (l *Linear) Release() {
	if l.reserved == nil {
		return
	}
	unmap(l.whole)
	mappings.Add(-1 - int64(l.mapped)*mappingsPerMap)
	*l = Linear{}
}

func roundUp(size int) int { return (size + PageSize - 1) &^ (PageSize - 1) }

func mapAt(at unsafe.Pointer, size, fd, flags int) ([]byte, error) {
	p, err := unix.MmapPtr(fd, 0, at, uintptr(size), readWrite, flags)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

func unmap(b []byte) {
	// Failure only leaves address space in use.
	_ = unix.MunmapPtr(unsafe.Pointer(unsafe.SliceData(b)), uintptr(len(b)))
}

// Capacity returns the length that the memory can grow to.
func (l *Linear) Capacity() int { return len(l.reserved) }
