//go:build !linux

package mesh

import (
	"net"

	"golang.org/x/net/ipv4"
)

// reader reads a socket through Go's network poller alone.
type reader struct{ conn *ipv4.PacketConn }

func (r *reader) open(conn *net.UDPConn) error {
	r.conn = ipv4.NewPacketConn(conn)
	return nil
}

// read fills messages with packets. Not knowing whether any has arrived, it always waits.
func (r *reader) read(messages []ipv4.Message, _ bool) (int, error) {
	return r.conn.ReadBatch(messages, 0)
}

// segmentSize returns otherwise: only Linux has trains of packets.
func segmentSize(_ []byte, otherwise int) int { return otherwise }

// writer writes a socket in the ordinary way.
type writer struct{ conn *net.UDPConn }

func (w *writer) open(conn *net.UDPConn) error {
	w.conn = conn
	return nil
}

func (w *writer) write(train, control []byte, to *net.UDPAddr) error {
	_, _, err := w.conn.WriteMsgUDP(train, control, to)
	return err
}
