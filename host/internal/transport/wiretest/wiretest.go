// Package wiretest lets a test play the other nodes of a job.
package wiretest

import (
	"reflect"
	"slices"
	"testing"

	"wrun/host/internal/job"
	"wrun/host/internal/sched"
	"wrun/host/internal/transport/wire"
)

// Link is a job.Link that always has room, and hands each record to a function.
type Link func(to job.NodeID, record wire.Record, body []byte)

// Send implements job.Link. The record passes through its encoding.
func (l Link) Send(to job.NodeID, head, body []byte) {
	record, body, err := new(wire.Parser).Parse(slices.Concat(head, body))
	if err != nil {
		panic(err)
	}
	l(to, record, body)
}

// Room implements job.Link.
func (Link) Room(job.NodeID, func()) bool { return true }

// Poll implements job.Link.
func (Link) Poll() {}

// Peer is every other node, as node 0 sees them. It keeps what it is sent.
type Peer struct {
	Net  *wire.Network
	t    *testing.T
	sent []sent
}

type sent struct {
	record wire.Record
	body   string
}

// NewPeer returns the peer of node 0, in a job with the given node for each rank. Node 0's scheduler does not run.
func NewPeer(t *testing.T, placement ...job.NodeID) *Peer {
	p := &Peer{t: t}
	p.Net = &wire.Network{
		Nodes: int(slices.Max(placement)) + 1, Placement: placement, Scheduler: sched.New(2, func() {}),
		Link: Link(func(_ job.NodeID, record wire.Record, body []byte) {
			p.sent = append(p.sent, sent{record, string(body)})
		}),
	}
	return p
}

// Want fails the test unless this is the next record that node 0 has sent.
func (p *Peer) Want(record wire.Record, body string) {
	p.t.Helper()
	if len(p.sent) == 0 {
		p.t.Fatalf("nothing was sent, want %#v", record)
	}
	got := p.sent[0]
	p.sent = p.sent[1:]
	if !reflect.DeepEqual(got, sent{record, body}) {
		p.t.Fatalf("got  %#v %q\nwant %#v %q", got.record, got.body, record, body)
	}
}

// WantNothing fails the test if node 0 has sent anything more.
func (p *Peer) WantNothing() {
	p.t.Helper()
	if len(p.sent) > 0 {
		p.t.Fatalf("got %#v, want nothing", p.sent[0].record)
	}
}

// Must fails the test if node 0 has refused a record.
func (p *Peer) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
