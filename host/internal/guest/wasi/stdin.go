package wasi

import (
	"errors"
	"io"
	"time"
)

// Stdin reads the job's input for one rank, no sooner than that rank asks.
type Stdin struct {
	source  io.Reader
	stopped <-chan struct{}
	reading chan struct{} // closed when the read in progress is over; nil if there is none

	// These are the reading goroutine's while there is one.
	buffer, unread []byte
	err            error
}

// NewStdin returns the input that source provides. Waits for it end when stopped is closed.
func NewStdin(source io.Reader, stopped <-chan struct{}) *Stdin {
	return &Stdin{source: source, stopped: stopped}
}

// ready reports whether input or its end is at hand. If not, a read is under way.
func (s *Stdin) ready() bool {
	if s.reading != nil {
		select {
		case <-s.reading:
			s.reading = nil
		default:
			return false
		}
	}
	if len(s.unread) > 0 || s.err != nil {
		return true
	}
	if s.buffer == nil {
		s.buffer = make([]byte, chunk)
	}
	done := make(chan struct{})
	s.reading = done
	go func() {
		defer close(done)
		n, err := io.ReadAtLeast(s.source, s.buffer, 1)
		s.unread = s.buffer[:n]
		s.err = err
	}()
	return false
}

// awaitStdin waits up to limit for input or its end, and reports whether either came.
// Input from a file comes within promptDelay, and leaves an unfinished line whole.
func (p *Process) awaitStdin(limit time.Duration) bool {
	s := p.Stdin
	if lines, seeded := s.source.(*lineReader); seeded {
		return p.awaitLine(lines)
	}
	wait := func(d time.Duration) bool {
		reading := s.reading
		p.thread.Block(func() {
			select {
			case <-reading:
			case <-s.stopped:
			case <-time.After(d):
			}
		})
		return s.ready()
	}
	if s.ready() || wait(min(limit, promptDelay)) {
		return true
	}
	if limit <= promptDelay {
		return false
	}
	p.flushLines()
	return wait(limit - promptDelay)
}

func (p *Process) readStdin(buffers [][]byte) int {
	s := p.Stdin
	if s == nil || totalLength(buffers) == 0 || !p.awaitStdin(forever) {
		return 0
	}
	if len(s.unread) == 0 && !errors.Is(s.err, io.EOF) {
		panic(errIO)
	}
	before := len(s.unread)
	for _, b := range buffers {
		s.unread = s.unread[copy(b, s.unread):]
	}
	return before - len(s.unread)
}
