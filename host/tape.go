package host

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"wrun/host/internal/job"
)

// maxTaped is how much of stdin is kept, to give each run of a series the same.
const maxTaped = 1 << 30

// tape records input as one run asks for it, and plays it back to the others.
type tape struct {
	source io.Reader // may be nil
	used   atomic.Bool

	mu       sync.Mutex
	recorded []byte
	err      error // a terminal has more to give after its end, but no later run may get that
}

// rewind returns the stdin of one more run.
func (t *tape) rewind() io.Reader {
	if t.source == nil {
		return nil
	}
	return &player{tape: t}
}

type player struct {
	*tape
	played int
}

func (p *player) Read(b []byte) (int, error) {
	p.used.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.played == len(p.recorded) && p.err == nil {
		p.record(b)
	}
	n := copy(b, p.recorded[p.played:])
	p.played += n
	if n == 0 {
		return 0, p.err
	}
	return n, nil
}

func (t *tape) record(room []byte) {
	if len(t.recorded) >= maxTaped {
		t.err = errors.New("a series of runs keeps at most " + job.Size(maxTaped).String() + " of stdin")
		return
	}
	var n int
	n, t.err = t.source.Read(room)
	t.recorded = append(t.recorded, room[:n]...)
}
