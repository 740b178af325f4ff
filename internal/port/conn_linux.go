//go:build amd64 || arm64

package port

import (
	"errors"
	"io"
	"iter"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// conn is a TCP connection for one goroutine that reads and writes in turn;
// only Close may be called beside it. For each request it saves what a
// net.TCPConn spends on:
//
//   - a read that finds nothing, before each wait;
//   - moving a timer for each deadline, although almost none is ever reached;
//   - telling the scheduler of system calls that cannot block.
type conn struct {
	*net.TCPConn
	raw syscall.RawConn

	mu      sync.Mutex // keeps Close from freeing fd while it is in use
	closing atomic.Bool
	fd      uintptr

	// drained is set when the socket is known to be empty.
	drained bool
	// readable waits until data arrives; release frees it. Both are nil until needed.
	readable func() (struct{}, bool)
	release  func()
	waitErr  error

	// readBy and writeBy are the deadlines asked for. armed is the poller's own,
	// which may be earlier.
	readBy, writeBy, armed time.Time

	message unix.Msghdr
	data    unix.Iovec
	queued  struct {
		unix.Cmsghdr
		bytes, _ int32
	}
}

// reportQueued has each read say whether more, or the end, is waiting.
// Connections inherit it from their listener.
func reportQueued(socket syscall.RawConn) {
	// Without it, before Linux 4.18, a connection reads until it finds nothing.
	_ = control(socket, func(fd int) error { return unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_INQ, 1) })
}

func wrap(tcp *net.TCPConn) net.Conn {
	c := &conn{TCPConn: tcp}
	var err error
	if c.raw, err = tcp.SyscallConn(); err != nil || c.raw.Control(func(fd uintptr) { c.fd = fd }) != nil {
		return tcp
	}
	c.message.Iov, c.message.Iovlen, c.message.Control = &c.data, 1, (*byte)(unsafe.Pointer(&c.queued)) //nolint:gosec // the kernel's layout
	return c
}

func (c *conn) SetReadDeadline(t time.Time) error  { c.readBy = t; return nil }
func (c *conn) SetWriteDeadline(t time.Time) error { c.writeBy = t; return nil }
func (c *conn) SetDeadline(t time.Time) error      { c.readBy, c.writeBy = t, t; return nil }

func (c *conn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(p) > 0 {
		if c.closing.Load() {
			return 0, net.ErrClosed
		}
		if c.drained {
			if err := c.wait(); err != nil {
				return 0, err
			}
		}
		c.data, c.message.Controllen = unix.Iovec{Base: &p[0], Len: uint64(len(p))}, uint64(unsafe.Sizeof(c.queued))
		n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, c.fd, uintptr(unsafe.Pointer(&c.message)), 0) //nolint:gosec // likewise
		c.data.Base, c.drained = nil, errno == unix.EAGAIN || errno == 0 && n > 0 && c.message.Controllen > 0 && c.queued.bytes == 0
		switch {
		case errno == unix.EAGAIN || errno == unix.EINTR:
		case errno != 0:
			return 0, os.NewSyscallError("read", errno)
		case n == 0:
			return 0, io.EOF
		default:
			return int(n), nil //nolint:gosec // at most len(p)
		}
	}
	return 0, nil
}

// wait returns nil when it is worth reading again.
func (c *conn) wait() error {
	if !c.readBy.IsZero() && (c.armed.IsZero() || c.readBy.Before(c.armed)) {
		c.armed = c.readBy
		// Close wakes this goroutine by a deadline, which may just have been replaced.
		if c.TCPConn.SetReadDeadline(c.armed) != nil || c.closing.Load() {
			return net.ErrClosed
		}
	}
	if c.readable == nil {
		c.readable, c.release = iter.Pull(c.arrivals)
	}
	if _, arrived := c.readable(); arrived {
		return nil
	}
	c.readable, c.release = nil, nil
	switch {
	case c.closing.Load():
		return net.ErrClosed
	case errors.Is(c.waitErr, os.ErrDeadlineExceeded) && (c.readBy.IsZero() || time.Now().Before(c.readBy)):
		c.armed = time.Time{} // it was an earlier request's deadline
		return c.TCPConn.SetReadDeadline(c.armed)
	}
	return c.waitErr
}

// arrivals yields at once, and then each time that data arrives. It stays within
// one RawConn.Read, because starting another forgets an arrival that came in
// between. That is why net.TCPConn must read before every wait.
func (c *conn) arrivals(yield func(struct{}) bool) {
	c.waitErr = c.raw.Read(func(uintptr) bool { return !yield(struct{}{}) })
}

func (c *conn) Write(p []byte) (int, error) {
	sent := c.send(p)
	if sent == len(p) {
		return sent, nil
	}
	if err := c.TCPConn.SetWriteDeadline(c.writeBy); err != nil {
		return sent, err
	}
	rest, err := c.TCPConn.Write(p[sent:])
	return sent + rest, err
}

// send writes what the socket takes at once. An error is left for Write to find again.
func (c *conn) send(p []byte) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Load() {
		return 0
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, c.fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0) //nolint:gosec // the kernel's layout
	if errno != 0 {
		return 0
	}
	return int(n) //nolint:gosec // at most len(p)
}

func (c *conn) Close() error {
	if c.closing.Store(true); !c.mu.TryLock() {
		_ = c.TCPConn.SetReadDeadline(time.Unix(1, 0)) // it fails only once closed
		c.mu.Lock()
	}
	if c.release != nil {
		c.release()
	}
	c.mu.Unlock()
	return c.TCPConn.Close()
}
