// Package mesh joins the nodes of a job over QUIC and implements job.Link.
//
// Each node has one UDP socket. Each pair of nodes has one connection, dialled by the node with the
// higher number, and on it one stream that lives as long as the job. Each direction of the stream is:
//
//	one byte, 0x01        this is the connection to use, of those that the dialler tried
//	any number of frames  a 4-byte little-endian length, at most job.MaxRecord, then the record
//	among them, pulses    the length 0xfffffffe alone, once a second
//	4 bytes, all 0xff     goodbye: no record follows
//	end of stream         the other side's goodbye has been read, so closing loses nothing
package mesh

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"wrun/host/internal/job"
)

// Config describes one node's end of a mesh.
type Config struct {
	Self    job.NodeID
	Nodes   int
	Version string // nodes whose versions differ refuse each other
	Binding Binding
	// CoreFree reports whether the node has a core to spare for watching the socket. Nil means never.
	CoreFree func() bool
}

// PeerError says that another node could not be reached, or is no longer there.
type PeerError struct {
	Peer job.NodeID
	Err  error
	// Alone means that all other nodes have fallen silent too, so it is this one that is cut off.
	Alone bool
}

func (e *PeerError) Error() string { return fmt.Sprintf("node %d: %v", e.Peer, e.Err) }
func (e *PeerError) Unwrap() error { return e.Err }

// Counts are the records that a node has handed to Send, and those that its receiver has returned from.
// When they add up to the same over all nodes, nothing is in flight.
type Counts struct{ Sent, Received uint64 }

// Mesh is one node's connections to all the others.
type Mesh struct {
	identity  identity
	tls       *tls.Config
	socket    *socket
	addresses []netip.Prefix
	transport *quic.Transport
	listener  *quic.Listener
	peers     []*peer // by node; nil for this one

	sent, received atomic.Uint64
	closing        context.Context
	beginClosing   context.CancelFunc
	goroutines     sync.WaitGroup
}

// Listen opens the node's socket. Records sent before Connect wait in their queues.
func Listen(cfg Config) (*Mesh, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	m := &Mesh{identity: identity{self: cfg.Self, private: private}, peers: make([]*peer, cfg.Nodes)}
	for id := range m.peers {
		if job.NodeID(id) != cfg.Self {
			m.peers[id] = newPeer(job.NodeID(id))
		}
	}
	if m.tls, err = m.identity.tlsConfig(cfg.Version); err != nil {
		return nil, err
	}
	if m.socket, m.addresses, err = cfg.Binding.open(); err != nil {
		return nil, err
	}
	m.socket.coreFree = cfg.CoreFree
	if cfg.CoreFree == nil {
		m.socket.coreFree = func() bool { return false }
	}
	m.transport = &quic.Transport{Conn: m.socket}
	m.closing, m.beginClosing = context.WithCancel(context.Background())
	return m, nil
}

// Contact returns the node's public key, and where others may be able to reach it.
func (m *Mesh) Contact() Contact {
	contact := Contact{Key: m.identity.private.Public().(ed25519.PublicKey)}
	for _, prefix := range m.addresses {
		contact.Addresses = append(contact.Addresses, netip.AddrPortFrom(prefix.Addr(), m.socket.port()))
	}
	return contact
}

// Start begins to carry records, after Connect. It calls lost, at most once for each node,
// when the node goes without a goodbye or sends a malformed record.
func (m *Mesh) Start(receive job.Receiver, lost func(*PeerError)) {
	m.goroutines.Go(m.countSilence)
	for _, p := range m.peers {
		if p == nil {
			continue
		}
		p.pulse()
		m.goroutines.Go(p.write)
		m.goroutines.Go(func() {
			err := p.read(func(record []byte) error {
				defer m.received.Add(1)
				return receive(p.id, record)
			})
			switch {
			case err == nil || m.closing.Err() != nil:
			case p.mtuDropped.Load(), errors.Is(err, errSilent) && m.hasLostMTU(p):
				lost(&PeerError{Peer: p.id, Err: errMTUDropped})
			default:
				lost(&PeerError{Peer: p.id, Err: err, Alone: m.alone()})
			}
		})
	}
}

// countSilence sends the pulses, and notes for how long each node has sent no packet, and its stream no byte.
func (m *Mesh) countSilence() {
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	packets := make([]uint64, len(m.peers))
	for {
		select {
		case <-ticker.C:
		case <-m.closing.Done():
			return
		}
		for id, p := range m.peers {
			if p == nil {
				continue
			}
			p.silent.Add(int64(keepAlive))
			if now := p.conn.ConnectionStats().PacketsReceived; now != packets[id] {
				packets[id] = now
				p.silent.Store(0)
			}
			p.pulse()
			// Small packets keep a connection alive while its stream waits for ever for a large one.
			if stalled := p.incoming.tick(keepAlive); stalled > 0 && stalled%silence == 0 {
				m.goroutines.Go(func() {
					if m.hasLostMTU(p) && p.incoming.tick(0) > 0 {
						p.mtuDropped.Store(true)
						p.stream.CancelRead(0)
					}
				})
			}
		}
	}
}

// alone reports whether several other nodes have all been silent for a good while.
func (m *Mesh) alone() bool {
	for _, p := range m.peers {
		if p != nil && time.Duration(p.silent.Load()) < silence/2 {
			return false
		}
	}
	return len(m.peers) > 2
}

// Send implements job.Link.
func (m *Mesh) Send(to job.NodeID, head, body []byte) {
	m.sent.Add(1)
	m.peers[to].send(head, body)
}

// Room implements job.Link.
func (m *Mesh) Room(to job.NodeID, wake func()) bool { return m.peers[to].room(wake) }

// Poll implements job.Link.
func (m *Mesh) Poll() { m.socket.poll() }

// Counts returns the records sent and received so far.
func (m *Mesh) Counts() Counts { return Counts{Sent: m.sent.Load(), Received: m.received.Load()} }

// Close says goodbye and waits until every node has done the same, so that all records arrive,
// or until ctx ends. The receiver is not called after Close returns.
func (m *Mesh) Close(ctx context.Context) {
	m.beginClosing()
	for _, p := range m.peers {
		if p != nil {
			p.sayGoodbye()
		}
	}
	for _, p := range m.peers {
		if p != nil {
			p.close(ctx)
		}
	}
	if m.listener != nil {
		m.listener.Close()
	}
	m.socket.Close() // first: the transport would end the reader with a deadline, which poll uses too
	m.transport.Close()
	m.goroutines.Wait()
}
