package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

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
	unbounded bool        // the job is ending, so no rank may be held up
	closed    bool
}

// stream is a place where output ends up.
type stream struct {
	w        io.Writer
	midLine  bool // the last byte was not a newline
	lastRank job.Rank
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
	o := &output{label: j.Label, limit: j.Limits.Output, fail: fail, closing: make(chan struct{}), done: make(chan struct{})}
	o.changed.L = &o.mu
	o.streams[1], o.streams[2] = &stream{w: j.Stdout}, &stream{w: j.Stderr}
	if sameFile(j.Stdout, j.Stderr) {
		o.streams[2] = o.streams[1]
	}
	context.AfterFunc(ctx, func() { o.set(&o.unbounded) })
	go o.drain()
	return o
}

func sameFile(a, b io.Writer) bool {
	stat := func(w io.Writer) os.FileInfo {
		f, _ := w.(*os.File)
		info, _ := f.Stat()
		return info
	}
	return os.SameFile(stat(a), stat(b))
}

// write queues what a rank printed. That is whole lines, but for a prompt and a rank's last words:
// if another rank prints next, such a line is ended first.
func (o *output) write(rank job.Rank, fd int, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue.bytes) >= maxQueued && !o.unbounded {
		o.changed.Wait()
	}
	if o.limit > 0 && uint64(len(text)) > o.limit-o.written {
		text = text[:o.limit-o.written]
		o.fail(outputExceeded{rank, o.limit})
	}
	if o.written += uint64(len(text)); o.kept != nil {
		o.kept.add(rank, fd, text)
	}
	s := o.streams[fd]
	if len(text) == 0 || s.w == nil {
		return
	}
	if s.lastRank != rank {
		o.endLine(s)
	}
	s.lastRank = rank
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
	q.pieces[len(q.pieces)-1].end = len(q.bytes)
	s.midLine = text[len(text)-1] != '\n'
}

func (o *output) drain() {
	defer close(o.done)
	var b batch
	for {
		o.mu.Lock()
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

// close waits until everything is written. If a message will follow on stderr, it gets a fresh line.
func (o *output) close(messageFollows bool) error {
	if messageFollows {
		o.mu.Lock()
		o.endLine(o.streams[2])
		o.mu.Unlock()
	}
	o.set(&o.closed)
	close(o.closing)
	<-o.done
	return o.err
}
