package mesh

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// reader reads a socket with UDP GRO, by which the kernel hands over a train of packets at once.
type reader struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool // r.receive, bound once: a read allocates nothing
	wait    bool
	errno   syscall.Errno

	header  unix.Msghdr
	vector  unix.Iovec
	name    unix.RawSockaddrInet6
	control [128]byte
	buffer  [1 << 16]byte

	train      []byte // packets that quic-go has not had yet
	packetSize int
	from       *net.UDPAddr
}

func (r *reader) open(conn *net.UDPConn) (err error) {
	if r.raw, err = conn.SyscallConn(); err != nil {
		return err
	}
	r.attempt = r.receive
	r.vector.Base = &r.buffer[0]
	r.vector.SetLen(len(r.buffer))
	r.header = unix.Msghdr{Name: (*byte)(unsafe.Pointer(&r.name)), Iov: &r.vector, Iovlen: 1, Control: &r.control[0]}
	return r.raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_UDP, unix.UDP_GRO, 1) // without it, every train has one packet
	})
}

// read fills messages with packets. Unless it may wait, it returns none if none has arrived.
func (r *reader) read(messages []ipv4.Message, wait bool) (int, error) {
	if len(r.train) == 0 {
		r.wait = wait
		if err := r.raw.Read(r.attempt); err != nil {
			return 0, err
		}
		if r.errno != 0 && r.errno != unix.EAGAIN {
			return 0, os.NewSyscallError("recvmsg", r.errno)
		}
	}
	n := 0
	for ; n < len(messages) && len(r.train) > 0; n++ {
		m, size := &messages[n], min(r.packetSize, len(r.train))
		m.N = copy(m.Buffers[0], r.train[:size])
		m.NN = copy(m.OOB, r.control[:r.header.Controllen])
		m.Addr = r.from
		r.train = r.train[size:]
	}
	return n, nil
}

// receive reads one train. The socket never blocks, so Go's scheduler need not hear of the call.
func (r *reader) receive(fd uintptr) (done bool) {
	r.header.Namelen = unix.SizeofSockaddrInet6
	r.header.SetControllen(len(r.control))
	n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&r.header)), 0)
	r.errno = errno
	if errno != 0 {
		return errno != unix.EAGAIN || !r.wait
	}
	r.train = r.buffer[:n]
	r.packetSize = segmentSize(r.control[:r.header.Controllen], int(n))
	if from := r.sender(); r.from == nil || from != r.from.AddrPort() {
		r.from = net.UDPAddrFromAddrPort(from)
	}
	return true
}

func (r *reader) sender() netip.AddrPort {
	port := binary.BigEndian.Uint16(portOf(&r.name))
	if r.name.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4(asIPv4(&r.name).Addr), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16(r.name.Addr).Unmap(), port)
}

// segmentSize returns the size of a train's packets, from its control messages, or else otherwise.
func segmentSize(control []byte, otherwise int) int {
	for len(control) >= unix.SizeofCmsghdr {
		header, body, rest, err := unix.ParseOneSocketControlMessage(control)
		switch {
		case err != nil || header.Level != unix.IPPROTO_UDP:
		case header.Type == unix.UDP_GRO:
			return int(binary.NativeEndian.Uint32(body))
		case header.Type == unix.UDP_SEGMENT:
			return int(binary.NativeEndian.Uint16(body))
		}
		control = rest
	}
	return otherwise
}
