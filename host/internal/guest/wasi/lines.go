package wasi

import (
	"bytes"
	"slices"
	"time"

	"wrun/host/internal/job"
)

// A rank's unfinished line is held back, so that lines which are printed in pieces do not mix. It is passed on when the
// rank is about to communicate, as another may then print what belongs after it, and when it has waited for promptDelay.
const (
	promptDelay = 100 * time.Millisecond
	// longestPrompt is less than a C library's buffer. A longer piece may have come from that overflowing, and not from a flush.
	longestPrompt = 1000
)

// line is the state of a rank's last line on one stream.
type line struct {
	held   []byte
	waited time.Duration // for which the rank has computed or slept since then
	open   bool          // it is unfinished, and has not been shared
}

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
	if len(text) == 0 {
		return
	}
	l := &p.lines[stream]
	whole := bytes.LastIndexByte(text, '\n') + 1
	l.open = whole < len(text) && p.LongestLine > 0
	if whole == 0 && len(l.held)+len(text) > p.LongestLine || p.LongestLine == 0 {
		whole = len(text)
	}
	if whole > 0 {
		l.held = append(l.held, text[:whole]...)
		p.release(stream, false)
	}
	l.held = append(l.held, text[whole:]...)
	if l.open {
		p.thread.LeftLineOpen()
	}
}

func (p *Process) release(stream int, shared bool) {
	l := &p.lines[stream]
	p.Output(job.Printed{Rank: p.Rank, FD: stream, Text: l.held, Shared: shared})
	l.held = l.held[:0]
	l.waited = 0
	if cap(l.held) > 2*chunk {
		l.held = nil
	}
}

// HasOutput reports whether Collect or ShareLines may have something to do.
func (p *Process) HasOutput() bool {
	return p.outbox.bytes != nil || p.lines[1].open || p.lines[2].open
}

// ShareLines passes on the rank's unfinished lines before it communicates.
func (p *Process) ShareLines() {
	for stream := range p.lines {
		if p.lines[stream].open {
			p.lines[stream].open = false
			p.release(stream, true)
		}
	}
}

// Linger counts time that the rank spends on something else, and shows the unfinished lines that have waited long enough.
func (p *Process) Linger(d time.Duration) {
	for stream := range p.lines {
		l := &p.lines[stream]
		if len(l.held) == 0 || len(l.held) > longestPrompt {
			continue
		}
		l.waited += min(d, promptDelay)
		if l.waited >= promptDelay {
			p.release(stream, false)
		}
	}
}

func (p *Process) flushLines() {
	for stream := range p.lines {
		if len(p.lines[stream].held) > 0 {
			p.release(stream, false)
		}
	}
}
