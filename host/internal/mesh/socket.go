package mesh

import (
	"errors"
	"net"
	"os"
	"runtime"
	"syscall"
)

// socket is the UDP socket as quic-go sees it.
type socket struct {
	*net.UDPConn
}

func newSocket(conn *net.UDPConn) (*socket, error) {
	// quic-go logs a warning when the system caps UDP buffers, and this is its only switch.
	if err := os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true"); err != nil {
		conn.Close()
		return nil, err
	}
	return &socket{UDPConn: conn}, nil
}

func (s *socket) port() uint16 { return s.LocalAddr().(*net.UDPAddr).AddrPort().Port() }

func (s *socket) poll() { runtime.Gosched() }

// WriteMsgUDP takes a local refusal for a lost packet. quic-go would end the connection,
// yet a link that is down or a firewall being reloaded is an outage like any other.
func (s *socket) WriteMsgUDP(packet, oob []byte, to *net.UDPAddr) (n, oobn int, err error) {
	n, oobn, err = s.UDPConn.WriteMsgUDP(packet, oob, to)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		switch errno {
		case syscall.EPERM, syscall.ENETDOWN, syscall.ENETUNREACH, syscall.EHOSTDOWN, syscall.EHOSTUNREACH, syscall.ENOBUFS:
			return len(packet), len(oob), nil
		}
	}
	return n, oobn, err
}
