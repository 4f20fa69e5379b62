// Package rma is MPI's one-sided communication: windows, epochs, locks and the operations themselves.
//
// An origin on the target's node works straight on the target's memory. An origin elsewhere sends a record,
// which the target's node applies with the same code. Neither needs anything of the target rank.
package rma

import (
	"slices"
	"sync"
	"sync/atomic"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/mpi/mpierr"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Table holds a node's windows.
type Table struct {
	net     *wire.Network
	place   func(job.Rank, job.Site) string
	tickets wire.Tickets[answer]

	mu      sync.RWMutex
	windows map[wire.Context]*Window
	arenas  map[wire.Context]*arena
}

// NewTable returns the table of one node. place gives a rank's call site as file:line, or "" if it cannot.
func NewTable(net *wire.Network, place func(job.Rank, job.Site) string) *Table {
	return &Table{net: net, place: place, windows: map[wire.Context]*Window{}, arenas: map[wire.Context]*arena{}}
}

// Shape is what a rank says of its part of a window.
type Shape struct{ Size, Unit, Align int }

// Window is what the ranks of one node share of a window.
type Window struct {
	table   *Table
	id      wire.Context
	flavor  int
	group   *group.Group
	targets []target
	nodes   []job.NodeID // ascending
	locks   windowLocks
	chunk   *chunk // nil unless the window lies in a shared segment
	mirror  *mirror
	handles int // local ones that are not yet closed; guarded by table.mu
}

type target struct {
	Shape
	node   job.NodeID
	offset int // in the chunk
	local  *exposure
}

// exposure is a local rank's part of a window.
type exposure struct {
	bytes   []byte
	owner   *Owner
	handle  *Handle
	task    *sched.Task
	dynamic *regions

	_        [64]byte // origins write the rest at each claim
	ownTable lockTable
	lock     targetLock
	_        [64]byte
}

// Create makes a node's share of a window. Each local rank then calls Open, and none may use its
// handle before all ranks everywhere have.
func (t *Table) Create(id wire.Context, flavor int, g *group.Group, shapes []Shape) *Window {
	w := &Window{table: t, id: id, flavor: flavor, group: g, targets: make([]target, len(shapes))}
	for rank, shape := range shapes {
		node := t.net.Placement[g.At(rank)]
		w.targets[rank] = target{Shape: shape, node: node}
		if at, known := slices.BinarySearch(w.nodes, node); !known {
			w.nodes = slices.Insert(w.nodes, at, node)
		}
		if node == t.net.Self {
			e := new(exposure)
			e.lock.table.Store(&e.ownTable)
			w.targets[rank].local = e
			w.handles++
		}
	}
	t.mu.Lock()
	t.windows[id] = w
	t.mu.Unlock()
	return w
}

// Shape returns what a rank said of its part.
func (w *Window) Shape(rank int) Shape { return w.targets[rank].Shape }

// IsLocal reports whether a rank is on this node.
func (w *Window) IsLocal(rank int) bool { return w.targets[rank].local != nil }

// Handle is one rank's use of a window. Only that rank's task calls its methods.
type Handle struct {
	*Window
	rank int
	task *sched.Task

	epochs
	partners  partners
	links     map[job.NodeID]*link
	unsettled []*link
	fetching  atomic.Int64 // bytes asked for and not yet here
	fault     atomic.Pointer[mpierr.Error]
	fence     atomic.Int32 // written only to order memory
	scratch   *Scratch
}

// Open gives a rank its handle. bytes is its part, or nil if the window is dynamic or in a shared segment.
func (w *Window) Open(rank int, task *sched.Task, owner *Owner, scratch *Scratch, bytes []byte) *Handle {
	h := &Handle{Window: w, rank: rank, task: task, scratch: scratch}
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	e := w.targets[rank].local
	e.bytes = bytes
	e.owner = owner
	e.handle = h
	e.task = task
	if w.chunk != nil {
		e.bytes = w.mapped(rank)
	}
	if w.flavor == abi.WinFlavorDynamic {
		e.dynamic = new(regions)
	}
	return h
}

// Close ends a rank's use of the window. Every rank must have ended its epochs.
func (h *Handle) Close() {
	w, t := h.Window, h.table
	t.mu.Lock()
	defer t.mu.Unlock()
	w.handles--
	if w.handles == 0 {
		delete(t.windows, w.id)
		if w.chunk != nil {
			t.release(w.chunk)
		}
	}
}

// Close gives back the segments of windows that were never freed.
func (t *Table) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.windows {
		if w.chunk != nil {
			t.release(w.chunk)
		}
	}
	clear(t.windows)
}

func (w *Window) worldRank(rank int) job.Rank { return w.group.At(rank) }

func syncError(format string, args ...any) error { return mpierr.New(abi.ErrRmaSync, format, args...) }
