package mesh

import (
	"errors"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
)

// linger is how long the reader keeps looking at the socket after a packet, if it has a core to do it on.
// An answer mostly comes sooner than a sleeping thread would wake.
const linger = 200 * time.Microsecond

// The node that would answer may be waiting for this very core. So once lingering has come to nothing
// a few times running, the reader tries it only every so many sleeps.
const missesBeforeRare, sleepsALinger = 2, 16

// maxUnhandled keeps the reader from running ahead: a connection drops all packets beyond 256 that wait for it.
const maxUnhandled = 80

// socket is the UDP socket as quic-go sees it. One goroutine of quic-go's reads, and any may write.
type socket struct {
	*net.UDPConn
	reader    reader
	coalescer coalescer
	coreFree  func() bool
	sleeps    int // since a packet last came while the reader was looking for one
	unhandled int // packets read since the reader last let other goroutines run

	wanted atomic.Bool // a rank has polled since the reader last looked
	asleep atomic.Bool // the reader waits in Go's network poller
}

func newSocket(conn *net.UDPConn) (*socket, error) {
	s := &socket{UDPConn: conn}
	// quic-go logs a warning when the system caps UDP buffers, and this is its only switch.
	err := errors.Join(os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true"), s.reader.open(conn), s.coalescer.out.open(conn))
	if err != nil {
		conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *socket) port() uint16 { return s.LocalAddr().(*net.UDPAddr).AddrPort().Port() }

// poll lends the caller's processor to the reader, and to whatever a packet makes ready.
// Go itself looks at the network only when it has nothing else to run.
func (s *socket) poll() {
	s.wanted.Store(true)
	if s.asleep.Load() && s.asleep.Swap(false) {
		_ = s.SetReadDeadline(time.Unix(1, 0)) // fails only once the socket is closed
	}
	runtime.Gosched()
}

// ReadBatch is how quic-go reads, if a socket has it.
func (s *socket) ReadBatch(messages []ipv4.Message, _ int) (int, error) {
	if s.unhandled >= maxUnhandled {
		s.unhandled = 0
		runtime.Gosched()
	}
	start := time.Now()
	lingers := s.sleeps < missesBeforeRare || s.sleeps%sleepsALinger == 0
	for wait, looked := false, false; ; looked = !wait {
		s.asleep.Store(wait)
		n, err := s.reader.read(messages, wait)
		s.asleep.Store(false)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// That was poll's way to wake the reader.
			err = s.SetReadDeadline(time.Time{})
			wait = false
			if err == nil {
				continue
			}
		}
		if n > 0 || err != nil {
			s.unhandled += n
			if wait {
				s.sleeps++
			} else if looked {
				s.sleeps = 0
			}
			return n, err
		}
		s.unhandled = 0
		wait = !s.wanted.Swap(false) && (!lingers || time.Since(start) > linger || !s.coreFree())
		if !wait {
			runtime.Gosched()
		}
	}
}

// WriteMsgUDP takes a local refusal for a lost packet. quic-go would end the connection,
// yet a link that is down or a firewall being reloaded is an outage like any other.
func (s *socket) WriteMsgUDP(packet, oob []byte, to *net.UDPAddr) (n, oobn int, err error) {
	err = s.coalescer.write(packet, oob, to)
	switch errno, _ := errors.AsType[syscall.Errno](err); errno {
	case syscall.EPERM, syscall.ENETDOWN, syscall.ENETUNREACH, syscall.EHOSTDOWN, syscall.EHOSTUNREACH, syscall.ENOBUFS:
		err = nil
	}
	return len(packet), len(oob), err
}
