package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"wrun/host/internal/job"
)

// maxQueued is how far the ranks may run ahead of whoever reads their output.
const maxQueued = 1 << 20

// After a write of less than smallBatch, lines gather for gatherTime. Otherwise ranks that print steadily would
// wake the writing goroutine for every few lines, which costs more than the printing.
const (
	smallBatch = 8 << 10
	gatherTime = time.Millisecond
)

// output merges the ranks' lines into the job's two writers. One goroutine does the writing, so a rank
// pays for a copy and many lines share a system call.
type output struct {
	label   func(rank, fd int) string
	limit   uint64
	tells   bool        // notices go to stderr
	fail    func(error) // ends the job
	closing chan struct{}
	done    chan struct{}
	err     error // the writing goroutine's, until done

	mu        sync.Mutex
	changed   sync.Cond
	streams   [3]*stream // by descriptor; one stream twice if both go to the same place
	queue     batch
	written   uint64
	kept      *transcript // may be nil
	notices   job.Notices
	pending   int  // bytes that are queued or being written
	unbounded bool // the job is ending, so no rank may be held up
	closed    bool
}

// stream is a place where output ends up.
type stream struct {
	w        io.Writer
	midLine  bool // the last byte was not a newline
	lastRank job.Rank
	shared   bool // any rank may go on with the line
}

// batch is output in the order that it was printed, cut wherever the stream changes.
type batch struct {
	bytes  []byte
	pieces []piece
}

type piece struct {
	to  *stream
	end int
}

// outputExceeded ends a job that printed too much. Only the reports can say where the rank was.
type outputExceeded struct {
	rank  job.Rank
	limit uint64
}

func (e outputExceeded) Error() string {
	return fmt.Sprintf("took the job past its limit of %s of output (--max-output)", job.Size(e.limit))
}

// newOutput starts the writing goroutine. Once ctx is done, write no longer waits for it.
func newOutput(ctx context.Context, j *Job, fail func(error)) *output {
	o := &output{label: j.Label, limit: j.Limits.Output, tells: j.Notices, fail: fail, closing: make(chan struct{}), done: make(chan struct{})}
	o.changed.L = &o.mu
	o.streams[1], o.streams[2] = newStream(j.Stdout), newStream(j.Stderr)
	if sameFile(j.Stdout, j.Stderr) {
		o.streams[2] = o.streams[1]
	}
	context.AfterFunc(ctx, func() { o.set(&o.unbounded) })
	go o.drain()
	return o
}

func newStream(w io.Writer) *stream {
	if f, ok := w.(*os.File); ok && isTerminal(f) {
		w = &terminalFilter{to: f}
	}
	return &stream{w: w}
}

// isTerminal avoids f.Fd, which would make the caller's file blocking.
func isTerminal(f *os.File) (is bool) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { is = term.IsTerminal(int(fd)) }) // a closed file is no terminal
	}
	return is
}

func sameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) os.FileInfo {
		f, _ := w.(*os.File)
		info, _ := f.Stat()
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

// write queues what a rank printed. If another rank's line is unfinished, that is ended first, unless it is shared.
func (o *output) write(p job.Printed) {
	rank := p.Rank
	fd := p.FD
	text := p.Text
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue.bytes) >= maxQueued && !o.unbounded {
		o.changed.Wait()
	}
	if o.limit > 0 && uint64(len(text)) > o.limit-o.written {
		text = text[:o.limit-o.written]
		o.fail(outputExceeded{rank, o.limit})
	}
	o.written += uint64(len(text))
	if o.kept != nil {
		o.kept.add(job.Printed{Rank: rank, FD: fd, Text: text, Shared: p.Shared})
	}
	s := o.streams[fd]
	if s.w == nil || len(text) == 0 && s.lastRank != rank {
		return
	}
	if s.lastRank != rank && !s.shared {
		o.endLine(s)
	}
	s.lastRank = rank
	s.shared = p.Shared && o.label == nil
	if o.label == nil {
		o.add(s, text)
		return
	}
	label := []byte(o.label(int(rank), fd))
	for line := range bytes.Lines(text) {
		if !s.midLine {
			o.add(s, label)
		}
		o.add(s, line)
	}
}

// notify keeps a notice for the result and, if the job asks for that, shows it at once.
func (o *output) notify(n job.Notice) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s := o.streams[2]; o.notices.Add(n) && o.tells && s.w != nil {
		o.endLine(s)
		o.add(s, []byte("wrun: "+n.Message+"\n"))
	}
}

func (o *output) allNotices() []job.Notice {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.notices.List)
}

func (o *output) endLine(s *stream) {
	if s.midLine {
		o.add(s, []byte{'\n'})
	}
}

func (o *output) add(s *stream, text []byte) {
	if len(text) == 0 {
		return
	}
	q := &o.queue
	if len(q.pieces) == 0 {
		o.changed.Broadcast()
	}
	if len(q.pieces) == 0 || q.pieces[len(q.pieces)-1].to != s {
		q.pieces = append(q.pieces, piece{to: s})
	}
	q.bytes = append(q.bytes, text...)
	o.pending += len(text)
	q.pieces[len(q.pieces)-1].end = len(q.bytes)
	s.midLine = text[len(text)-1] != '\n'
}

func (o *output) drain() {
	defer close(o.done)
	var b batch
	for {
		o.mu.Lock()
		o.pending -= len(b.bytes)
		for len(o.queue.pieces) == 0 && !o.closed {
			o.changed.Wait()
		}
		b, o.queue = o.queue, batch{b.bytes[:0], b.pieces[:0]}
		o.changed.Broadcast()
		o.mu.Unlock()
		if len(b.pieces) == 0 {
			return
		}
		start := 0
		for _, p := range b.pieces {
			if _, err := p.to.w.Write(b.bytes[start:p.end]); err != nil && o.err == nil {
				o.err = fmt.Errorf("write the ranks' output: %w", err)
				o.fail(o.err)
			}
			start = p.end
		}
		if len(b.bytes) < smallBatch {
			select {
			case <-time.After(gatherTime):
			case <-o.closing:
			}
		}
	}
}

func (o *output) set(flag *bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*flag = true
	o.changed.Broadcast()
}

// lastChance is how long a reader has to take the rest of the output once the user wants the job gone.
const lastChance = 500 * time.Millisecond

// close waits until everything is written, or for lastChance after ctx has ended. It returns how many bytes may be
// unwritten. If a message will follow on stderr, that gets a fresh line.
func (o *output) close(ctx context.Context, messageFollows bool) (unread int, err error) {
	if messageFollows {
		o.mu.Lock()
		o.endLine(o.streams[2])
		o.mu.Unlock()
	}
	o.set(&o.closed)
	close(o.closing)
	select {
	case <-o.done:
		return 0, o.err
	case <-ctx.Done():
	}
	select {
	case <-o.done:
		return 0, o.err
	case <-time.After(lastChance):
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = batch{}
	return o.pending, nil
}
