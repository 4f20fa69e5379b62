package rma

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"wrun/abi"
	"wrun/host/internal/job"
	"wrun/host/internal/mpi/group"
	"wrun/host/internal/transport/wire"
)

const (
	hosts      = 3
	mirrorSize = 20
)

// heldLink keeps a node's records until the test delivers them.
type heldLink [hosts][][]byte

func (l *heldLink) Send(to job.NodeID, head, body []byte) {
	l[to] = append(l[to], slices.Concat(head, body))
}
func (*heldLink) Room(job.NodeID, func()) bool { return true }
func (*heldLink) Poll()                        {}

// Each byte is a counter that only the host whose turn it is adds to, as soon as it sees its turn.
// In whatever order the links deliver, no count is lost and none goes back.
func TestAStoreNeverOvertakesTheOneThatItAnswers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var links [hosts]heldLink
		var mirrors [hosts]*mirror
		for i := range mirrors {
			table := NewTable(&wire.Network{Self: job.NodeID(i), Nodes: hosts, Placement: []job.NodeID{0, 1, 2}, Link: &links[i]}, nil)
			defer table.Close()
			w := table.Create(1, abi.WinFlavorShared, group.Range(0, hosts), []Shape{{Size: mirrorSize}, {}, {}})
			if !w.Share(1, mirrorSize, 0) {
				t.Fatal("no segment")
			}
			mirrors[i] = w.mirror
		}
		deliver := func(from, to int) {
			r, body, err := new(wire.Parser).Parse(links[from][to][0])
			links[from][to] = links[from][to][1:]
			if err == nil {
				err = mirrors[to].window.table.OnUpdate(job.NodeID(from), r.(*wire.Update), body)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		counts := make([]byte, mirrorSize)
		for range 200 {
			host, peer, at := rapid.IntRange(0, hosts-1).Draw(t, "host"), rapid.IntRange(0, hosts-1).Draw(t, "peer"), rapid.IntRange(0, 2).Draw(t, "byte")*7
			if seen := mirrors[host].replica.copy; int(seen[at])%hosts == host {
				if seen[at] != counts[at] {
					t.Fatalf("host %d sees %d at %d, after %d", host, seen[at], at, counts[at])
				}
				seen[at]++
				counts[at]++
				mirrors[host].sendNext(0)
			} else if len(links[host][peer]) > 0 {
				deliver(host, peer)
			}
		}
		for to, m := range mirrors {
			for from := range links {
				for len(links[from][to]) > 0 {
					deliver(from, to)
				}
			}
			if got := m.replica.copy[:mirrorSize]; !bytes.Equal(got, counts) {
				t.Fatalf("host %d has %v, not %v", to, got, counts)
			}
		}
	})
}
