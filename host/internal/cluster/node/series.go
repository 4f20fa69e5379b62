package node

import (
	"sync"

	"wrun/host/internal/cluster/headroom"
	"wrun/host/internal/guest/engine"
)

// Series is what the runs of one job share, one after the other or several at once. The first run may confine the process,
// and a later one could then neither read the cache of compiled code nor find out how much memory is left.
type Series struct {
	gaugeMu   sync.Mutex
	read      func() headroom.Reading
	closeRead func()

	compiling sync.Mutex
	mu        sync.Mutex
	modules   map[int]*engine.Module // by program
	users     int                    // its nodes, and its maker
}

// NewSeries returns a Series that the caller must close.
func NewSeries() *Series {
	s := &Series{modules: map[int]*engine.Module{}, users: 1}
	s.read, s.closeRead = openGauge()
	return s
}

// Close frees what the series holds, once no node uses it any more.
func (s *Series) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
	if s.users > 0 {
		return
	}
	for _, m := range s.modules {
		m.Close()
	}
	clear(s.modules)
	s.closeRead()
}

// join counts a node, which will call Close. Like the methods below, it takes a nil Series.
func (s *Series) join() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
}

// module returns that of a program, which only the first run compiles.
func (s *Series) module(program int, compile func() (*engine.Module, error)) (*engine.Module, error) {
	if s == nil {
		return compile()
	}
	s.compiling.Lock()
	defer s.compiling.Unlock()
	if s.modules[program] == nil {
		m, err := compile()
		if err != nil {
			return nil, err
		}
		s.modules[program] = m
	}
	return s.modules[program], nil
}

func (s *Series) gauge() (read func() headroom.Reading, done func()) {
	if s == nil {
		return openGauge()
	}
	return func() headroom.Reading {
		s.gaugeMu.Lock()
		defer s.gaugeMu.Unlock()
		return s.read()
	}, func() {}
}

// releaseModules frees the node's modules, or only its instances of them if they belong to a series.
func (n *Node) releaseModules() {
	if n.cfg.Series == nil {
		for _, m := range n.modules {
			if m != nil {
				m.Close()
			}
		}
		return
	}
	for _, r := range n.ranks {
		if r.guest != nil {
			r.guest.Discard()
		}
	}
	n.cfg.Series.Close()
}
