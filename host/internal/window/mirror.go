package window

import (
	"bytes"
	"sync"

	"wrun/host/internal/datatype"
	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/wire"
)

// mirror keeps the copies of a window that is shared across hosts in step.
//
// Beside its copy each node has a twin: the bytes as the other nodes know them. Wherever MPI orders a rank
// before others, it sends the bytes in which the two differ, and waits until every node has them. Since only
// those travel, ranks on different hosts may write neighbouring bytes. Puts and gets work on the local copy;
// atomics and locks stay with the target's own node.
type mirror struct {
	window *Window
	copy   []byte

	mu              sync.Mutex
	twin            []byte
	sent, confirmed uint64 // updates
}

// diffBlock has at most wire.MaxRuns runs of changed bytes.
const diffBlock = 2 * wire.MaxRuns

func newMirror(w *Window, bytes []byte) *mirror {
	return &mirror{window: w, copy: bytes, twin: make([]byte, len(bytes))}
}

// Publish makes this node's stores to a mirrored window visible on all others.
func (h *Handle) Publish() {
	if h.mirror != nil {
		h.mirror.publish(h.task)
	}
}

func (m *mirror) others(yield func(job.NodeID) bool) {
	for _, node := range m.window.nodes {
		if node != m.window.table.net.Self && !yield(node) {
			return
		}
	}
}

func (m *mirror) publish(task *sched.Task) {
	table := m.window.table
	for at := m.sendNext(0); at < len(m.copy); at = m.sendNext(at) {
		for node := range m.others {
			table.net.WaitRoom(task, node)
		}
	}
	// Another rank may have sent this one's stores, so wait for every update so far, not only for its own.
	m.mu.Lock()
	sent, confirmed := m.sent, m.confirmed
	m.mu.Unlock()
	if sent == confirmed {
		return
	}
	var replies Request
	for node := range m.others {
		ticket := table.expect(answer{from: node, task: task, counted: [2]*Request{&replies}})
		table.net.Send(node, &wire.Flush{Ticket: ticket}, nil)
	}
	task.Wait(&replies)
	m.mu.Lock()
	m.confirmed = max(m.confirmed, sent)
	m.mu.Unlock()
}

// sendNext sends the changes in the next part of the window, and returns where the part ends.
// A part is short enough that the network's reader does not wait long for the lock.
func (m *mirror) sendNext(at int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	for end := min(at+16*diffBlock, len(m.copy)); at < end; at = min(at+diffBlock, end) {
		now, known := m.copy[at:min(at+diffBlock, end)], m.twin[at:min(at+diffBlock, end)]
		if bytes.Equal(now, known) {
			continue
		}
		runs, data := diff(now, known, at)
		for node := range m.others {
			m.window.table.net.Send(node, &wire.Update{Window: m.window.id, Runs: runs}, data)
		}
		m.sent++
	}
	return at
}

// diff returns the bytes of now that differ from known, and updates known. Ranks go on storing to now,
// so it reads each byte once.
func diff(now, known []byte, base int) (runs []datatype.Run, data []byte) {
	for i, b := range bytes.Clone(now) {
		if b == known[i] {
			continue
		}
		known[i], data = b, append(data, b)
		if last := len(runs) - 1; last >= 0 && runs[last].Addr+runs[last].Len == base+i {
			runs[last].Len++
		} else {
			runs = append(runs, datatype.Run{Addr: base + i, Len: 1, Count: 1})
		}
	}
	return runs, data
}

// OnUpdate stores another node's changes to a mirrored window.
func (t *Table) OnUpdate(r *wire.Update, body []byte) error {
	w, _ := t.find(r.Window, 0)
	if w == nil || w.mirror == nil || runBytes(r.Runs) != len(body) || !within(r.Runs, len(w.mirror.copy)) {
		return errRecord
	}
	m := w.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	scatter(m.copy, r.Runs, body)
	scatter(m.twin, r.Runs, body)
	return nil
}
