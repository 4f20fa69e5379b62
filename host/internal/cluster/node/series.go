package node

import (
	"sync"

	"wrun/host/internal/cluster/headroom"
	"wrun/host/internal/guest/engine"
)

// Series is what the runs of one job hand on to each other. The first run may confine the process,
// and a later one could then neither read the cache of compiled code nor find out how much memory is left.
type Series struct {
	read      func() headroom.Reading
	closeRead func()

	mu      sync.Mutex
	modules []*engine.Module // while no node has them
	closed  bool
}

// NewSeries returns a Series for nodes that are made one after the other.
func NewSeries() *Series {
	s := new(Series)
	s.read, s.closeRead = openGauge()
	return s
}

// Close frees what the series holds. A node that is still being made frees its modules itself.
func (s *Series) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	closeModules(s.modules)
	s.modules = nil
	s.closed = true
	s.closeRead()
}

// lend gives a node the modules that have been compiled. Like the methods below, it takes a nil Series.
func (s *Series) lend(modules []*engine.Module) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	copy(modules, s.modules)
	s.modules = nil
}

// keep takes a node's modules for the next run, and reports false if there will be none.
func (s *Series) keep(modules []*engine.Module) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.modules = modules
	}
	return !s.closed
}

func (s *Series) gauge() (read func() headroom.Reading, done func()) {
	if s == nil {
		return openGauge()
	}
	return s.read, func() {}
}

// releaseModules frees the node's modules, or only its instances of them if another run follows.
func (n *Node) releaseModules() {
	if n.cfg.Series != nil {
		for _, r := range n.ranks {
			if r.guest != nil {
				r.guest.Discard()
			}
		}
	}
	if !n.cfg.Series.keep(n.modules) {
		closeModules(n.modules)
	}
}

func closeModules(modules []*engine.Module) {
	for _, m := range modules {
		if m != nil {
			m.Close()
		}
	}
}
