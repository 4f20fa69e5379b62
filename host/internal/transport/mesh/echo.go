package mesh

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"time"
)

// QUIC cannot tell a path that drops large packets from one that is dead, and quic-go never makes its packets smaller
// again. So once a connection has failed or stalled, a node asks the other to echo a small and a large UDP packet.
// Such a packet is a byte, which QUIC does not take for its own, the public key of the node that is asked, and padding.
const (
	echoRequest = 0
	echoReply   = 1

	// smallestPacket is the least that QUIC allows, and largestPacket the most that quic-go sends.
	smallestPacket = 1200
	largestPacket  = 1452

	echoTries = 4
	echoPause = 100 * time.Millisecond
)

var (
	errMTUDropped = errors.New("the path's MTU has dropped: small packets still get through, but not those of the size that did before")
	errMTUSmall   = errors.New("the path's MTU is too small for QUIC: small packets get through, but not those of 1,200 bytes; " +
		"raise it to 1,280, or choose another network with --iface")
)

// serveEchoes answers requests, and notes the size of each reply, until the mesh closes.
func (m *Mesh) serveEchoes() {
	packet := make([]byte, largestPacket)
	for {
		size, from, err := m.transport.ReadNonQUICPacket(m.closing, packet)
		if err != nil {
			return
		}
		for id, key := range m.identity.public {
			switch p := m.peers[id]; {
			case size == 0 || !bytes.HasPrefix(packet[1:size], key):
			case p == nil && packet[0] == echoRequest:
				packet[0] = echoReply
				_, _ = m.transport.WriteTo(packet[:size], from) // a failure is the answer
			case p != nil && packet[0] == echoReply:
				p.largestEcho.Store(max(p.largestEcho.Load(), int32(size)))
			}
		}
	}
}

// dropsLargePackets reports whether a node echoes small packets, but none of the given size.
func (m *Mesh) dropsLargePackets(p *peer, size int, addresses ...netip.AddrPort) bool {
	small := append([]byte{echoRequest}, m.identity.public[p.id]...)
	large := make([]byte, size)
	copy(large, small)
	p.largestEcho.Store(0)
	for range echoTries {
		for _, address := range addresses {
			_, _ = m.transport.WriteTo(large, net.UDPAddrFromAddrPort(address)) // as above
			_, _ = m.transport.WriteTo(small, net.UDPAddrFromAddrPort(address))
		}
		time.Sleep(echoPause)
	}
	return int(p.largestEcho.Load()) == len(small)
}

// hasLostMTU is dropsLargePackets for a node that has been connected.
func (m *Mesh) hasLostMTU(p *peer) bool {
	return m.dropsLargePackets(p, largestPacket, p.conn.RemoteAddr().(*net.UDPAddr).AddrPort())
}
