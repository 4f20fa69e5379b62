package mesh

import (
	"encoding/binary"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// writer writes a socket without telling Go's scheduler, which takes the processor from a write
// that lasts 20 µs and wakes another thread for it. One goroutine may use it at a time.
type writer struct {
	raw     syscall.RawConn
	attempt func(fd uintptr) bool // w.send, bound once
	errno   syscall.Errno
	ipv4    bool // the socket's family; an IPv6 socket takes IPv4 addresses in their mapped form

	header unix.Msghdr
	vector unix.Iovec
	name   unix.RawSockaddrInet6
}

func (w *writer) open(conn *net.UDPConn) (err error) {
	w.attempt = w.send
	w.ipv4 = conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Is4()
	w.raw, err = conn.SyscallConn()
	return err
}

func (w *writer) write(train, control []byte, to *net.UDPAddr) error {
	w.vector.Base = unsafe.SliceData(train)
	w.vector.SetLen(len(train))
	w.header = unix.Msghdr{Name: (*byte)(unsafe.Pointer(&w.name)), Iov: &w.vector, Iovlen: 1, Control: unsafe.SliceData(control)}
	w.header.SetControllen(len(control))
	switch address := to.AddrPort().Addr().Unmap(); {
	case !w.ipv4:
		w.name = unix.RawSockaddrInet6{Family: unix.AF_INET6, Addr: address.As16()}
		w.header.Namelen = unix.SizeofSockaddrInet6
	case address.Is4():
		*asIPv4(&w.name) = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: address.As4()}
		w.header.Namelen = unix.SizeofSockaddrInet4
	default:
		return os.NewSyscallError("sendmsg", unix.EAFNOSUPPORT)
	}
	binary.BigEndian.PutUint16(portOf(&w.name), uint16(to.Port))
	if err := w.raw.Write(w.attempt); err != nil || w.errno == 0 {
		return err
	}
	return os.NewSyscallError("sendmsg", w.errno) // the form in which quic-go looks for it
}

func (w *writer) send(fd uintptr) (done bool) {
	_, _, w.errno = unix.RawSyscall(unix.SYS_SENDMSG, fd, uintptr(unsafe.Pointer(&w.header)), 0)
	return w.errno != unix.EAGAIN
}

// Both families' addresses start with the family and the port, so the larger has room for either.

func asIPv4(name *unix.RawSockaddrInet6) *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(name))
}

func portOf(name *unix.RawSockaddrInet6) []byte { return (*[2]byte)(unsafe.Pointer(&name.Port))[:] }
