package mesh

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"wrun/host/internal/job"
)

const (
	lengthSize = 4
	// These stand in place of a length.
	goodbye = 1<<32 - 1
	pulse   = 1<<32 - 2

	// queueBound is where Room says no. The writer holds as much again, and QUIC its window.
	queueBound = 512 << 10
)

// peer is the connection to one other node. Any goroutine queues frames, the write goroutine
// drains the queue, and the read goroutine calls the receiver.
type peer struct {
	id        job.NodeID
	connected chan struct{} // closed once the next three are set
	joined    time.Time
	conn      *quic.Conn
	stream    *quic.Stream
	queued    chan struct{} // wakes the writer
	heardLast chan struct{} // closed when the other node has said goodbye
	silent    atomic.Int64  // a time.Duration since its last packet
	incoming  watchedStream

	largestEcho atomic.Int32 // see echo.go
	mtuDropped  atomic.Bool

	mu       sync.Mutex
	queue    []byte
	drained  bool // the writer has nothing left, and must be woken
	finished bool // the goodbye is queued
	waiters  []func()
}

var errSilent = fmt.Errorf("no answer over the network for %v", silence)

// watchedStream is a stream whose reader knows how long it has been waiting.
type watchedStream struct {
	stream io.Reader
	begun  bool // until then, the other node may still be connecting to the rest
	waits  atomic.Bool
	waited atomic.Int64
}

func (w *watchedStream) Read(b []byte) (int, error) {
	w.waits.Store(w.begun)
	n, err := w.stream.Read(b)
	w.begun = true
	w.waits.Store(false)
	w.waited.Store(0)
	return n, err
}

// tick counts some time, and returns how long the reader has now been waiting.
func (w *watchedStream) tick(d time.Duration) time.Duration {
	if !w.waits.Load() {
		return 0
	}
	return time.Duration(w.waited.Add(int64(d)))
}

func newPeer(id job.NodeID) *peer {
	return &peer{id: id, connected: make(chan struct{}), queued: make(chan struct{}, 1), heardLast: make(chan struct{})}
}

// attach gives the peer its connection, unless it has one.
func (p *peer) attach(conn *quic.Conn, stream *quic.Stream) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.attached() {
		return false
	}
	p.joined = time.Now()
	p.conn = conn
	p.stream = stream
	close(p.connected)
	return true
}

func (p *peer) attached() bool {
	select {
	case <-p.connected:
		return true
	default:
		return false
	}
}

func (p *peer) send(head, body []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished {
		return
	}
	p.queue = binary.LittleEndian.AppendUint32(p.queue, uint32(len(head)+len(body)))
	p.queue = append(append(p.queue, head...), body...)
	p.wakeWriter()
}

// pulse makes sure that something is on its way, so that the other node can tell a stalled stream from a quiet one.
func (p *peer) pulse() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) == 0 && !p.finished {
		p.queue = binary.LittleEndian.AppendUint32(p.queue, pulse)
		p.wakeWriter()
	}
}

func (p *peer) sayGoodbye() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queue = binary.LittleEndian.AppendUint32(p.queue, goodbye)
	p.finished = true
	p.wakeWriter()
}

// wakeWriter needs mu.
func (p *peer) wakeWriter() {
	if p.drained {
		p.drained = false
		p.queued <- struct{}{}
	}
}

func (p *peer) room(wake func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) < queueBound {
		return true
	}
	if wake != nil {
		p.waiters = append(p.waiters, wake)
	}
	return false
}

// write drains the queue until the goodbye is out or the connection ends, which read reports.
func (p *peer) write() {
	ended := p.conn.Context().Done()
	var batch []byte
	for {
		p.mu.Lock()
		batch, p.queue = p.queue, batch[:0]
		waiters, finished := p.waiters, p.finished
		p.waiters = nil
		p.drained = len(batch) == 0
		p.mu.Unlock()
		if len(batch) == 0 {
			select {
			case <-p.queued:
				continue
			case <-ended:
				return
			}
		}
		// Waking comes first: while the batch is in flight, no one takes these ranks for deadlocked.
		for _, wake := range waiters {
			wake()
		}
		if _, err := p.stream.Write(batch); err != nil {
			return
		}
		if finished {
			select {
			case <-p.heardLast:
				p.stream.Close()
			case <-ended:
			}
			return
		}
	}
}

// read delivers records until the other node's goodbye, and returns nil if there was one.
func (p *peer) read(deliver func(record []byte) error) error {
	p.incoming.stream = p.stream
	if err := readFrames(&p.incoming, deliver); err != nil {
		if _, silent := errors.AsType[*quic.IdleTimeoutError](err); silent {
			return errSilent
		}
		if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.Remote {
			return errors.New("it closed the connection")
		}
		return err
	}
	close(p.heardLast)
	// The stream ends when both goodbyes have been read; if it breaks instead, nothing is missing here.
	_, _ = io.Copy(io.Discard, p.stream)
	hangUp(p.conn)
	return nil
}

// readFrames delivers each record from the buffer that it was read into.
func readFrames(stream io.Reader, deliver func(record []byte) error) error {
	// Twice the largest frame, so that sliding a partial one to the front is rare.
	in := bufio.NewReaderSize(stream, 2*(lengthSize+job.MaxRecord))
	for {
		frame, err := in.Peek(lengthSize)
		if err != nil {
			return err
		}
		length := binary.LittleEndian.Uint32(frame)
		if length == goodbye {
			return nil
		}
		if length == pulse {
			_, _ = in.Discard(lengthSize) // cannot fail after Peek
			continue
		}
		if length > job.MaxRecord {
			return fmt.Errorf("it sent a record of %d bytes; the limit is %d", length, job.MaxRecord)
		}
		if frame, err = in.Peek(lengthSize + int(length)); err != nil {
			return err
		}
		if err := deliver(frame[lengthSize:len(frame):len(frame)]); err != nil {
			return fmt.Errorf("it sent a malformed record: %w", err)
		}
		_, _ = in.Discard(len(frame)) // cannot fail after Peek
	}
}

// close waits for the goodbyes to end the connection, or for ctx.
func (p *peer) close(ctx context.Context) {
	if !p.attached() {
		return
	}
	select {
	case <-p.conn.Context().Done():
	case <-ctx.Done():
		hangUp(p.conn)
	}
}
