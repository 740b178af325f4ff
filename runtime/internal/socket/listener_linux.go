//go:build amd64 || arm64

package socket

import (
	"errors"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// listener accepts conns. A net.TCPListener cannot: it gives each socket to the
// poller and sets its options, which costs more than serving one request does.
type listener struct {
	*os.File
	raw  syscall.RawConn
	addr net.Addr
}

func wrap(tcp *net.TCPListener) (socketListener, error) {
	defer tcp.Close()
	file, err := tcp.File()
	if err != nil {
		return nil, err
	}
	raw, err := file.SyscallConn()
	if err == nil {
		// Connections inherit it.
		err = control(raw, func(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1) })
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &listener{file, raw, tcp.Addr()}, nil
}

func (l *listener) Addr() net.Addr { return l.addr }

func (l *listener) Accept() (net.Conn, error) {
	c := &conn{local: l.addr}
	errno := unix.EAGAIN
	closed := l.raw.Read(func(fd uintptr) bool {
		size := uint32(unix.SizeofSockaddrInet6)
		const flags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC
		//nolint:gosec // the kernel's layout
		c.fd, _, errno = unix.RawSyscall6(unix.SYS_ACCEPT4, fd,
			uintptr(unsafe.Pointer(&c.sockaddr)), uintptr(unsafe.Pointer(&size)), flags, 0, 0)
		return errno != unix.EAGAIN
	})
	if closed != nil {
		return nil, net.ErrClosed
	} else if errno != 0 {
		return nil, os.NewSyscallError("accept4", errno)
	}
	c.peer = c.sockaddr.tcp()
	return c, nil
}

// descriptor returns the socket of a connection that has just been accepted.
func (c *conn) descriptor() int { return int(c.fd) }

// sockaddr is a sockaddr_in6, or a sockaddr_in in its first bytes.
type sockaddr struct {
	family uint16
	port   [2]byte
	v4     [4]byte
	v6     [16]byte
	_      uint32
}

func (s *sockaddr) tcp() net.TCPAddr {
	addr := net.TCPAddr{IP: s.v6[:], Port: int(s.port[0])<<8 | int(s.port[1])}
	if s.family == unix.AF_INET {
		addr.IP = s.v4[:]
	}
	return addr
}
