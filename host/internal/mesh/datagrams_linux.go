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

// datagrams reads a socket with UDP GRO, by which the kernel hands over a train of packets at once.
type datagrams struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool // d.receive, bound once: a read allocates nothing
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

func (d *datagrams) open(conn *net.UDPConn) (err error) {
	if d.raw, err = conn.SyscallConn(); err != nil {
		return err
	}
	d.attempt = d.receive
	d.vector.Base = &d.buffer[0]
	d.vector.SetLen(len(d.buffer))
	d.header = unix.Msghdr{Name: (*byte)(unsafe.Pointer(&d.name)), Iov: &d.vector, Iovlen: 1, Control: &d.control[0]}
	return d.raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_UDP, unix.UDP_GRO, 1) // without it, every train has one packet
	})
}

// read fills messages with packets. Unless it may wait, it returns none if none has arrived.
func (d *datagrams) read(messages []ipv4.Message, wait bool) (int, error) {
	if len(d.train) == 0 {
		d.wait = wait
		if err := d.raw.Read(d.attempt); err != nil {
			return 0, err
		}
		if d.errno != 0 && d.errno != unix.EAGAIN {
			return 0, os.NewSyscallError("recvmsg", d.errno)
		}
	}
	n := 0
	for ; n < len(messages) && len(d.train) > 0; n++ {
		m, size := &messages[n], min(d.packetSize, len(d.train))
		m.N, m.NN, m.Addr = copy(m.Buffers[0], d.train[:size]), copy(m.OOB, d.control[:d.header.Controllen]), d.from
		d.train = d.train[size:]
	}
	return n, nil
}

// receive reads one train. The socket never blocks, so Go's scheduler need not hear of the call.
func (d *datagrams) receive(fd uintptr) (done bool) {
	d.header.Namelen = unix.SizeofSockaddrInet6
	d.header.SetControllen(len(d.control))
	n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(&d.header)), 0)
	if d.errno = errno; errno != 0 {
		return errno != unix.EAGAIN || !d.wait
	}
	d.train, d.packetSize = d.buffer[:n], segmentSize(d.control[:d.header.Controllen], int(n))
	if from := d.sender(); d.from == nil || from != d.from.AddrPort() {
		d.from = net.UDPAddrFromAddrPort(from)
	}
	return true
}

func (d *datagrams) sender() netip.AddrPort {
	port := binary.BigEndian.Uint16((*[2]byte)(unsafe.Pointer(&d.name.Port))[:])
	if d.name.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4((*unix.RawSockaddrInet4)(unsafe.Pointer(&d.name)).Addr), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16(d.name.Addr).Unmap(), port)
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
