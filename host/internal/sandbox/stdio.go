package sandbox

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"time"
)

// printAll prints one write, a chunk at a time so that the rank can be stopped. If it is, its library will
// offer the same bytes again when it is flushed, and those that are out already are skipped.
func (p *Process) printAll(stream int, buffers [][]byte) {
	skip := p.printed[stream]
	for _, b := range buffers {
		done := min(skip, len(b))
		skip -= done
		for part := range slices.Chunk(b[done:], chunk) {
			p.thread.Spend(len(part))
			p.print(stream, part)
			p.printed[stream] += len(part)
		}
	}
	p.printed[stream] = 0
}

// print adds text to the rank's line on a stream, and passes on the lines that it completes.
func (p *Process) print(stream int, text []byte) {
	line := p.lines[stream]
	whole := bytes.LastIndexByte(text, '\n') + 1
	if whole == 0 && len(line)+len(text) > p.LongestLine || p.LongestLine == 0 {
		whole = len(text)
	}
	if whole > 0 {
		line = append(line, text[:whole]...)
		p.Output(p.Rank, stream, line)
		if line = line[:0]; cap(line) > 2*chunk {
			line = nil
		}
	}
	p.lines[stream] = append(line, text[whole:]...)
}

func (p *Process) flushLines() {
	for stream, line := range p.lines {
		if len(line) > 0 {
			p.Output(p.Rank, stream, line)
			p.lines[stream] = line[:0]
		}
	}
}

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
		s.unread, s.err = s.buffer[:n], err
	}()
	return false
}

// promptDelay is how long input must keep a rank waiting for its unfinished line to be shown as a prompt.
// Input from a file comes sooner, and leaves the line whole.
const promptDelay = 100 * time.Millisecond

// awaitStdin waits up to limit for input or its end, and reports whether either came.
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
