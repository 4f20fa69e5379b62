package launch

import (
	"testing"

	"pgregory.net/rapid"

	"wrun/host/internal/job"
	"wrun/host/internal/transport/mesh"
)

// model is nodes that work, send and go idle, with records, probes and statuses that take any time.
type model struct {
	nodes    []status
	inFlight []int      // records, by destination
	probes   [][]probe  // by node
	statuses [][]status // by node
	waves    *waves
	ended    bool
}

func (m *model) report(node, wave int) {
	s := m.nodes[node]
	s.Wave = wave
	m.statuses[node] = append(m.statuses[node], s)
}

func (m *model) goIdle(node int) {
	if !m.nodes[node].Idle {
		m.nodes[node].Idle = true
		m.report(node, 0)
	}
}

func (m *model) deliver(node int, wakes bool) {
	if m.inFlight[node] > 0 {
		m.inFlight[node]--
		m.nodes[node].Counts.Received++
		m.nodes[node].Idle = m.nodes[node].Idle && !wakes
	}
}

func (m *model) answer(node int) {
	if len(m.probes[node]) > 0 {
		m.report(node, m.probes[node][0].Wave)
		m.probes[node] = m.probes[node][1:]
	}
}

func (m *model) hear(t *rapid.T, node int) {
	if len(m.statuses[node]) == 0 || m.ended {
		return
	}
	next := m.waves.hear(job.NodeID(node), m.statuses[node][0])
	m.statuses[node] = m.statuses[node][1:]
	switch next {
	case probeNow, probeSoon:
		if p, ok := m.waves.begin(); ok {
			for i := range m.probes {
				m.probes[i] = append(m.probes[i], p)
			}
		}
	case allEnded, deadlocked:
		m.ended = true
		for i, s := range m.nodes {
			if !s.Idle || m.inFlight[i] > 0 {
				t.Fatalf("the job was ended while node %d could go on", i)
			}
		}
	}
}

func TestWavesEndAJobExactlyWhenNothingCanHappen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 3).Draw(t, "nodes")
		m := &model{
			nodes: make([]status, n), inFlight: make([]int, n),
			probes: make([][]probe, n), statuses: make([][]status, n), waves: newWaves(n),
		}
		anyNode := rapid.IntRange(0, n-1)
		for range 300 {
			switch node := anyNode.Draw(t, "node"); rapid.IntRange(0, 5).Draw(t, "step") {
			case 0:
				if !m.nodes[node].Idle {
					m.nodes[node].Counts.Sent++
					m.inFlight[anyNode.Draw(t, "to")]++
				}
			case 1:
				m.goIdle(node)
			case 2:
				m.deliver(node, rapid.Bool().Draw(t, "wakes"))
			case 3:
				m.answer(node)
			default:
				m.hear(t, node)
			}
		}
		for range 1000 {
			for node := range n {
				m.deliver(node, false)
				m.goIdle(node)
				m.answer(node)
				m.hear(t, node)
			}
		}
		if !m.ended {
			t.Fatal("the end was never noticed")
		}
	})
}

// Node 0 answers, is then woken by node 1, and sends back a record that node 1 counts before it answers.
func TestOneBalancedWaveProvesNothing(t *testing.T) {
	w := newWaves(2)
	wave := func(first, second mesh.Counts) advice {
		p, _ := w.begin()
		w.hear(0, status{Wave: p.Wave, Idle: true, Live: 1, Counts: first})
		return w.hear(1, status{Wave: p.Wave, Idle: true, Live: 1, Counts: second})
	}
	both := mesh.Counts{Sent: 1, Received: 1}
	for i, want := range []advice{probeNow, probeNow, deadlocked} {
		first := both
		if i == 0 {
			first = mesh.Counts{}
		}
		if got := wave(first, both); got != want {
			t.Fatalf("wave %d advises %d, want %d", i+1, got, want)
		}
	}
}
