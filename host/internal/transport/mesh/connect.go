package mesh

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/sync/errgroup"

	"wrun/host/internal/job"
)

const (
	// silence is how long a node may leave packets unanswered. Retransmission backs off by doubling,
	// so a 3 s outage can mean 6 s of silence; and a lost node must be reported within 10 s.
	silence = 7 * time.Second
	// keepAlive is how often a connection with no traffic is tested.
	keepAlive = time.Second

	// dialStagger is the head start that each address has over the next.
	dialStagger = 100 * time.Millisecond

	chosen = 0x01 // opens each direction of the stream

	// noApplicationProtocol is TLS alert 120 as a QUIC error code (RFC 9001, section 8.1).
	noApplicationProtocol quic.TransportErrorCode = 0x100 + 120
)

var (
	errVersion = errors.New("it runs a different version of wrun")
	errBlocked = errors.New("UDP seems to be blocked")
)

func quicConfig() *quic.Config {
	const initialWindow, maxWindow = 2 << 20, 8 << 20
	return &quic.Config{
		HandshakeIdleTimeout:           silence,
		MaxIdleTimeout:                 silence,
		KeepAlivePeriod:                keepAlive,
		InitialStreamReceiveWindow:     initialWindow,
		InitialConnectionReceiveWindow: initialWindow,
		MaxStreamReceiveWindow:         maxWindow,
		MaxConnectionReceiveWindow:     maxWindow,
		InitialPacketSize:              smallestPacket, // so that a tunnel with IPv6's least MTU serves
		MaxIncomingStreams:             1,
		MaxIncomingUniStreams:          -1,
	}
}

// Connect joins this node to all the others, given the Contact of each. A node that cannot be
// reached gives a *PeerError. Only the dialling side knows: the other waits until ctx ends.
func (m *Mesh) Connect(ctx context.Context, contacts []Contact) (err error) {
	for _, contact := range contacts {
		m.identity.public = append(m.identity.public, contact.Key)
	}
	// The packets of a node that had the contacts sooner have waited in the socket.
	if m.listener, err = m.transport.Listen(m.tls, quicConfig()); err != nil {
		return err
	}
	m.goroutines.Go(m.serveEchoes)
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range m.peers[:m.identity.self] {
		group.Go(func() error {
			if err := m.dial(ctx, p, contacts[p.id].Addresses); err != nil {
				return &PeerError{Peer: p.id, Err: err}
			}
			return nil
		})
	}
	m.goroutines.Go(m.accept)
	for _, p := range m.peers[m.identity.self+1:] {
		group.Go(func() error {
			select {
			case <-p.connected:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	return group.Wait()
}

// accept runs until the listener closes. Strangers never reach it: their handshakes fail.
func (m *Mesh) accept() {
	for {
		conn, err := m.listener.Accept(context.Background())
		if err != nil {
			return
		}
		m.goroutines.Go(func() {
			id, _ := m.identity.nodeOf(conn.ConnectionState().TLS) // the handshake has checked it
			stream, err := conn.AcceptStream(conn.Context())
			if err != nil || id <= m.identity.self || confirm(stream) != nil || !m.peers[id].attach(conn, stream) {
				hangUp(conn)
			}
		})
	}
}

func (m *Mesh) dial(ctx context.Context, p *peer, addresses []netip.AddrPort) error {
	addresses = byPromise(addresses, m.addresses)
	conn, err := m.race(ctx, p.id, addresses)
	// While other connections are still being made, silence may only mean an overloaded machine.
	for errors.Is(err, errBlocked) && m.joinedWithin(silence/2) {
		conn, err = m.race(ctx, p.id, addresses)
	}
	if err != nil && ctx.Err() == nil && m.dropsLargePackets(p, smallestPacket, addresses...) {
		return errMTUSmall
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { hangUp(conn) })()
	stream, err := conn.OpenStream()
	if err == nil {
		err = confirm(stream)
	}
	if err != nil {
		hangUp(conn)
		return err
	}
	p.attach(conn, stream)
	return nil
}

func (m *Mesh) joinedWithin(d time.Duration) bool {
	return slices.ContainsFunc(m.peers, func(p *peer) bool { return p != nil && p.attached() && time.Since(p.joined) < d })
}

// race tries all of a node's addresses and returns the first connection that this very node answers.
func (m *Mesh) race(ctx context.Context, id job.NodeID, addresses []netip.AddrPort) (*quic.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	config := m.tls.Clone()
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if node, err := m.identity.nodeOf(state); err != nil || node != id {
			return errStranger
		}
		return nil
	}
	var attempts sync.WaitGroup
	winner := make(chan *quic.Conn, 1)
	errs := make([]error, len(addresses))
	for i, address := range addresses {
		attempts.Go(func() {
			select {
			case <-time.After(time.Duration(i) * min(dialStagger, time.Second/time.Duration(len(addresses)))):
			case <-ctx.Done():
				errs[i] = ctx.Err()
				return
			}
			var conn *quic.Conn
			conn, errs[i] = m.transport.Dial(ctx, net.UDPAddrFromAddrPort(address), config, quicConfig())
			if errs[i] != nil {
				return
			}
			select {
			case winner <- conn:
				cancel()
			default:
				hangUp(conn)
			}
		})
	}
	attempts.Wait()
	if len(winner) == 0 {
		return nil, explain(addresses, errs)
	}
	return <-winner, nil
}

// explain says why no address worked. silence outweighs an answer from the wrong process,
// which is to be expected at an address that every host has.
func explain(addresses []netip.AddrPort, errs []error) error {
	var silent []string
	for i, err := range errs {
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			silent = append(silent, addresses[i].String())
		}
	}
	if len(silent) > 0 {
		return fmt.Errorf("%w: no answer from %s; open a range of UDP ports and name it "+
			"with --ports, or choose another network with --iface", errBlocked, strings.Join(silent, ", "))
	}
	if len(errs) == 0 {
		return errors.New("it has no address")
	}
	if refusal, ok := errors.AsType[*quic.TransportError](errs[0]); ok && refusal.ErrorCode == noApplicationProtocol {
		return errVersion
	}
	return fmt.Errorf("%s: %w", addresses[0], errs[0])
}

// confirm exchanges the stream's first byte. In TLS 1.3 a dialler finishes before the listener has
// checked its key, so only this answer shows that it was let in.
func confirm(stream *quic.Stream) error {
	first := []byte{chosen}
	if _, err := stream.Write(first); err != nil {
		return err
	}
	_, err := io.ReadFull(stream, first)
	return err
}

func hangUp(conn *quic.Conn) { _ = conn.CloseWithError(0, "") } // it has no error to give
