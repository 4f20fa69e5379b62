package memory

import (
	"fmt"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Segment is zeroed memory that can be mapped into several linear memories at once.
type Segment struct {
	whole []byte // rounded up to pages, and at least one
	size  int
	fd    int // -1 once sealed
}

// NewSegment makes a segment of size bytes.
func NewSegment(size int) (*Segment, error) {
	if size < 0 || size > maxSegment {
		return nil, fmt.Errorf("a shared segment cannot have %d bytes", size)
	}
	fd, err := anonymousFile()
	if err != nil {
		return nil, fmt.Errorf("create a shared segment: %w", err)
	}
	s := &Segment{size: size, fd: fd}
	length := roundUp(max(size, 1))
	err = unix.Ftruncate(fd, int64(length))
	if err == nil {
		s.whole, err = mapAt(nil, length, fd, unix.MAP_SHARED)
	}
	if err != nil {
		s.Seal()
		return nil, fmt.Errorf("create a shared segment of %d bytes: %w", size, err)
	}
	mappings.Add(1)
	return s, nil
}

// maxSegment is more than any machine has, and keeps the arithmetic on sizes from overflowing.
const maxSegment = 1 << 46

// Bytes returns the host's own mapping of the segment.
func (s *Segment) Bytes() []byte { return s.whole[:s.size:s.size] }

// Seal gives up the segment's descriptor. Existing mappings stay, and Map fails from now on.
func (s *Segment) Seal() {
	if s.fd >= 0 {
		_ = unix.Close(s.fd) // nothing was written through it
		s.fd = -1
	}
}

// Close drops the host's mapping. The pages live on until the last rank unmaps them.
func (s *Segment) Close() {
	s.Seal()
	if s.whole != nil {
		unmap(s.whole)
		mappings.Add(-1)
		s.whole = nil
		s.size = 0
	}
}

// mappingsPerMap counts the segment itself and the piece of the reservation that it cuts off.
const mappingsPerMap = 2

// mappings is an upper bound on the kernel mappings that this package holds.
var mappings atomic.Int64

// MappingsShort reports that the process nears the kernel's limit on mappings, so that a caller
// which can do without mapping a segment should. The rest is left for those that cannot.
func MappingsShort() bool { return mappings.Load() > mappingLimit/2 }
