package rma

import (
	"bytes"
	"slices"
	"sync"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// mirror keeps the copies of a window that is shared across hosts in step.
//
// Wherever MPI orders a rank before others, it sends the bytes that have changed, and waits until every node
// has all that its own has. Since only those bytes travel, ranks on different hosts may write neighbouring ones.
// Puts and gets work on the local copy; atomics and locks stay with the target's own node.
//
// A rank that polls can answer an update before a third node has it. So an update says which ones its sender
// had applied, and waits for those at its receiver.
type mirror struct {
	window *Window
	self   int // in window.nodes, which also indexes the slices below

	mu      sync.Mutex
	replica replica
	applied []uint64 // how many updates of each node are in this copy
	settled []uint64 // and how many are known to be in every copy
	early   [][]update
}

// update is one that waits for others.
type update struct {
	*wire.Update
	data []byte
}

func newMirror(w *Window, r replica) *mirror {
	n := len(w.nodes)
	self, _ := slices.BinarySearch(w.nodes, w.table.net.Self)
	return &mirror{window: w, self: self, replica: r, applied: make([]uint64, n), settled: make([]uint64, n), early: make([][]update, n)}
}

// Publish makes what this node sees of a mirrored window visible on all others.
func (h *Handle) Publish() {
	if h.mirror != nil {
		h.mirror.publish(h.task)
	}
}

func (m *mirror) others(yield func(job.NodeID) bool) {
	for i, node := range m.window.nodes {
		if i != m.self && !yield(node) {
			return
		}
	}
}

func (m *mirror) publish(task *sched.Task) {
	table := m.window.table
	for at := m.sendNext(0); at < m.replica.size(); at = m.sendNext(at) {
		for node := range m.others {
			table.net.WaitRoom(task, node)
		}
	}
	// Another rank may have sent this one's stores, so wait for every update so far, not only for its own.
	replies, applied := m.askToCatchUp(task)
	if replies == nil {
		return
	}
	task.Wait(replies)
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, n := range applied {
		m.settled[i] = max(m.settled[i], n)
	}
}

// askToCatchUp has each node that may lack one of this copy's updates reply when it has them all.
// It returns nil if none may.
func (m *mirror) askToCatchUp(task *sched.Task) (replies *Request, applied []uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Equal(m.applied, m.settled) {
		return nil, nil
	}
	table := m.window.table
	replies, applied = new(Request), slices.Clone(m.applied)
	for i, node := range m.window.nodes {
		// A node has its own updates.
		hasAll := slices.Equal(applied[:i], m.settled[:i]) && slices.Equal(applied[i+1:], m.settled[i+1:])
		if i != m.self && !hasAll {
			ticket := table.expect(answer{from: node, task: task, counted: [2]*Request{replies}})
			table.net.Send(node, &wire.Update{Window: m.window.id, After: applied, Ticket: ticket}, nil)
		}
	}
	return replies, applied
}

// sendNext sends the changes in the next part of the window, and returns where the part ends.
// A part is short enough that the network's reader does not wait long for the lock.
func (m *mirror) sendNext(at int) int {
	// A block has at most wire.MaxRuns runs of changed bytes.
	const block = 2 * wire.MaxRuns
	m.mu.Lock()
	defer m.mu.Unlock()
	end := min(at+16*block, m.replica.size())
	for ; at < end; at += block {
		runs, data := m.replica.changes(at, min(at+block, end))
		if len(runs) == 0 {
			continue
		}
		for node := range m.others {
			m.window.table.net.Send(node, &wire.Update{Window: m.window.id, After: m.applied, Runs: runs}, data)
		}
		m.applied[m.self]++
	}
	return end
}

// OnUpdate takes another node's changes to a mirrored window.
func (t *Table) OnUpdate(from job.NodeID, r *wire.Update, body []byte) error {
	w, _ := t.find(r.Window, 0)
	if w == nil || w.mirror == nil || len(r.After) != len(w.nodes) || runBytes(r.Runs) != len(body) || !within(r.Runs, w.mirror.replica.size()) {
		return errRecord
	}
	sender, member := slices.BinarySearch(w.nodes, from)
	if !member {
		return errRecord
	}
	m := w.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.early[sender]) > 0 || !m.hasApplied(r.After) {
		m.early[sender] = append(m.early[sender], update{r, bytes.Clone(body)})
		return nil
	}
	m.apply(sender, update{r, body})
	for m.applyEarly() {
	}
	return nil
}

func (m *mirror) hasApplied(counts []uint64) bool {
	for i, n := range counts {
		if m.applied[i] < n {
			return false
		}
	}
	return true
}

// applyEarly applies waiting updates whose turn has come, and reports whether there were any.
func (m *mirror) applyEarly() (some bool) {
	for sender, queue := range m.early {
		for ; len(queue) > 0 && m.hasApplied(queue[0].After); queue = queue[1:] {
			m.apply(sender, queue[0])
			queue[0] = update{}
			some = true
		}
		m.early[sender] = queue
	}
	return some
}

func (m *mirror) apply(sender int, u update) {
	if len(u.Runs) > 0 {
		m.replica.store(u.Runs, u.data)
		m.applied[sender]++
	}
	m.window.table.reply(m.window.nodes[sender], u.Ticket, nil)
}
