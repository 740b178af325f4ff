package socket

import (
	"errors"
	"math"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// handshakeTime lets connections that are half open finish, and be accepted.
const handshakeTime = 250 * time.Millisecond

func share(socket syscall.RawConn) error {
	return control(socket, func(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) })
}

// Leave readies a shared listener to be closed. The kernel resets connections
// that are queued at a listener when it closes, so this one first ignores new
// ones: their clients send SYN again, and reach the process that remains.
//
// A socket filter does that exactly, but current kernels allow one only with CAP_NET_ADMIN.
// Anyone may ask for a least TTL (time to live), though. The highest there is shuts out all
// but a direct neighbour that sends with a TTL of 255, where most systems use 64 or 128.
func Leave(listener net.Listener) error {
	l, ok := listener.(*retryingListener)
	if !ok {
		return errors.New("the listener is not one from Listen")
	}
	socket, err := l.SyscallConn()
	if err != nil {
		return err
	}
	defer time.Sleep(handshakeTime)
	if control(socket, ignoreSYN) == nil {
		return nil
	}
	l.filtersByTTL.Store(true)
	return control(socket, func(fd int) error { return setLeastTTL(fd, math.MaxUint8) })
}

func ignoreSYN(fd int) error {
	const tcpFlags, syn, ack = 13, 0x02, 0x10
	dropSYN := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: tcpFlags},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: syn | ack},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER,
		&unix.SockFprog{Len: uint16(len(dropSYN)), Filter: &dropSYN[0]}) //nolint:gosec // five
}

// setLeastTTL has a socket drop packets with a lower TTL. An IPv6 socket takes IPv4 too, so it needs both options.
func setLeastTTL(fd, ttl int) error {
	family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if family == unix.AF_INET6 {
		err = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_MINHOPCOUNT, ttl)
	}
	return errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_MINTTL, ttl))
}

// admitAnyTTL frees a connection whose handshake ended after Leave from the listener's
// least TTL. Its client sends again whatever was dropped until now.
func admitAnyTTL(c net.Conn) {
	// Neither call can fail on an open socket whose listener took the same options.
	switch c := c.(type) {
	case interface{ descriptor() int }:
		_ = setLeastTTL(c.descriptor(), 0)
	case syscall.Conn:
		if socket, err := c.SyscallConn(); err == nil {
			_ = control(socket, func(fd int) error { return setLeastTTL(fd, 0) })
		}
	}
}

func control(socket syscall.RawConn, set func(fd int) error) error {
	var setErr error
	err := socket.Control(func(fd uintptr) { setErr = set(int(fd)) })
	return errors.Join(err, setErr)
}
