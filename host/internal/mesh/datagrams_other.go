//go:build !linux

package mesh

import (
	"net"

	"golang.org/x/net/ipv4"
)

// datagrams reads a socket through Go's network poller alone.
type datagrams struct{ conn *ipv4.PacketConn }

func (d *datagrams) open(conn *net.UDPConn) error {
	d.conn = ipv4.NewPacketConn(conn)
	return nil
}

// read fills messages with packets. Not knowing whether any has arrived, it always waits.
func (d *datagrams) read(messages []ipv4.Message, _ bool) (int, error) {
	return d.conn.ReadBatch(messages, 0)
}

// segmentSize returns otherwise: only Linux has trains of packets.
func segmentSize(_ []byte, otherwise int) int { return otherwise }
