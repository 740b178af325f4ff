//go:build amd64 || arm64

package socket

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
// only Close may be called beside it. It saves what a net.TCPConn spends on:
//
//   - a read that finds nothing, before each wait of a busy connection;
//   - moving a timer for each deadline, although almost none is ever reached;
//   - telling the scheduler of system calls that cannot block;
//   - joining the poller, if it never has to wait.
//
// The first saving is the delicate one. Go's poller is edge-triggered: it reports
// that data has arrived, once, and not that data is waiting. Each RawConn.Read
// begins by forgetting earlier reports. Take a client that keeps its connection:
//
//  1. Read returns a request of 200 bytes into a much larger buffer, so the socket
//     is now empty.
//  2. The server writes the response.
//  3. The client's next request arrives, and the poller reports it.
//  4. The server calls Read again.
//
// If step 4 began a new RawConn.Read and waited, it would forget the report of
// step 3, and sleep with a request in the socket. So net.TCPConn always reads
// first. But step 3 usually comes after step 4, and then that read is a wasted
// system call. A busy conn instead stays inside a single RawConn.Read, which it suspends
// between waits as a coroutine (see arrivals). No report is forgotten, so step 4
// can wait first, and returns at once if step 3 has happened.
//
// One case is left. If the client sends a request and closes its side straight
// away, one report may cover both. Step 1 returns only the request, and step 4
// waits for a report that will never come. That wait ends at its deadline, which
// for a busy connection is parkAfter, and the next Read finds the end of the stream.
//
// Deadlines are lazy in a similar way. SetReadDeadline only notes the time. If a
// wait set the poller's timer for 12:00:10 and the next request's deadline is
// 12:00:11, the timer is left alone. Should it fire, wait sees that the real
// deadline has not passed, clears the timer, and lets Read try again.
type conn struct {
	mu      sync.Mutex // keeps Close from freeing fd while it is in use
	closing atomic.Bool
	fd      uintptr

	// busy is set while requests follow each other closely.
	busy bool
	// drained is set after a read that found nothing or, once in the poller, did not fill its buffer.
	drained bool
	// peeked is set once a wait has looked into the socket; see worthReading.
	peeked bool

	// readDeadline and writeDeadline are what the caller asked for. pollerDeadline
	// is when the poller's timer fires, which may be earlier.
	readDeadline, writeDeadline, pollerDeadline time.Time

	// nextArrival waits until data arrives, and stopArrivals ends its coroutine.
	// They and the four below are nil until needed.
	nextArrival  func() (struct{}, bool)
	stopArrivals func()
	file         *os.File
	raw          syscall.RawConn
	onReport     func(uintptr) bool // worthReading, bound once
	waitErr      error

	sockaddr sockaddr
	peer     net.TCPAddr
	local    net.Addr
}

func (c *conn) LocalAddr() net.Addr                { return c.local }
func (c *conn) RemoteAddr() net.Addr               { return &c.peer }
func (c *conn) SetReadDeadline(t time.Time) error  { c.readDeadline = t; return nil }
func (c *conn) SetWriteDeadline(t time.Time) error { c.writeDeadline = t; return nil }
func (c *conn) SetDeadline(t time.Time) error      { c.readDeadline, c.writeDeadline = t, t; return nil }

func (c *conn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(p) > 0 {
		if c.closing.Load() {
			return 0, net.ErrClosed
		}
		if c.drained {
			c.drained = false
			if err := c.wait(); err != nil {
				return 0, err
			}
		}
		n, errno := transfer(unix.SYS_RECVFROM, c.fd, p, 0)
		c.drained = errno == unix.EAGAIN || c.file != nil && errno == 0 && n < len(p)
		switch {
		case errno == unix.EAGAIN || errno == unix.EINTR || c.closing.Load():
			continue
		case errno != 0:
			return 0, os.NewSyscallError("read", errno)
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
	return 0, nil
}

// transfer calls recvfrom or sendto, neither of which can block.
func transfer(call, fd uintptr, p []byte, flags uintptr) (int, unix.Errno) {
	data := unsafe.Pointer(unsafe.SliceData(p)) //nolint:gosec // the kernel's layout
	n, _, errno := unix.RawSyscall6(call, fd, uintptr(data), uintptr(len(p)), flags, 0, 0)
	return max(int(n), 0), errno
}

// worthReading is the callback of a RawConn.Read. Its first call looks into the socket,
// and its second follows the poller's report.
func (c *conn) worthReading(fd uintptr) bool {
	if c.peeked {
		return true
	}
	c.peeked = true
	var first [1]byte
	_, errno := transfer(unix.SYS_RECVFROM, fd, first[:], unix.MSG_PEEK)
	return errno != unix.EAGAIN
}

// expectRequests has Read wait before it reads, which pays only over many requests.
func (c *conn) expectRequests() { c.busy = true }

// expectSilence undoes expectRequests. It also joins the poller and sets its timer,
// so that the Read that follows fits on the smallest stack that a goroutine can have.
func (c *conn) expectSilence() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Load() {
		return
	}
	c.busy = false
	c.drained = true
	c.endArrivals()
	c.pollerDeadline = time.Time{}
	c.wakeBy(c.readDeadline)
}

// polled returns the socket as a file that Go's poller watches.
func (c *conn) polled() *os.File {
	if c.file == nil {
		c.file = os.NewFile(c.fd, "connection")
		c.raw, _ = c.file.SyscallConn() // it fails only for a nil file
		c.onReport = c.worthReading
	}
	return c.file
}

// wait returns nil when it is worth reading again.
func (c *conn) wait() error {
	c.polled()
	c.wakeBy(c.readDeadline)
	var err error
	if c.busy {
		err = c.awaitArrival()
	} else {
		c.peeked = false
		err = c.raw.Read(c.onReport)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && (c.readDeadline.IsZero() || time.Now().Before(c.readDeadline)) {
		// The timer was for an earlier request's deadline.
		c.pollerDeadline = time.Time{}
		return c.file.SetReadDeadline(c.pollerDeadline)
	}
	return err
}

func (c *conn) awaitArrival() error {
	if c.nextArrival == nil {
		c.nextArrival, c.stopArrivals = iter.Pull(c.arrivals)
	}
	if _, arrived := c.nextArrival(); arrived {
		return nil
	}
	c.endArrivals()
	return c.waitErr
}

func (c *conn) endArrivals() {
	if c.stopArrivals != nil {
		c.stopArrivals()
		c.nextArrival, c.stopArrivals = nil, nil
	}
}

// wakeBy sets the poller's timer, unless it is already set to fire sooner.
func (c *conn) wakeBy(by time.Time) {
	if !by.IsZero() && (c.pollerDeadline.IsZero() || by.Before(c.pollerDeadline)) {
		c.pollerDeadline = by
		_ = c.polled().SetReadDeadline(by) // it fails only if the wait will too
	}
}

// arrivals yields at once, and then each time that data arrives. It stays within
// one RawConn.Read, because starting another forgets an arrival that came in
// between. That is why net.TCPConn must read before every wait.
func (c *conn) arrivals(yield func(struct{}) bool) {
	c.waitErr = c.raw.Read(func(uintptr) bool { return !yield(struct{}{}) })
}

func (c *conn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing.Load() {
		return 0, net.ErrClosed
	}
	sent, _ := transfer(unix.SYS_SENDTO, c.fd, p, unix.MSG_NOSIGNAL)
	if sent == len(p) {
		return sent, nil
	}
	// The file waits for room, or meets the error again.
	if err := c.polled().SetWriteDeadline(c.writeDeadline); err != nil {
		return sent, err
	}
	rest, err := c.file.Write(p[sent:])
	return sent + rest, err
}

func (c *conn) Close() error {
	if c.closing.Swap(true) {
		return net.ErrClosed
	}
	if !c.mu.TryLock() {
		_ = unix.Shutdown(int(c.fd), unix.SHUT_RDWR) // wakes a Read or Write that waits
		c.mu.Lock()
	}
	defer c.mu.Unlock()
	c.endArrivals()
	if c.file != nil {
		return c.file.Close()
	}
	if _, _, errno := unix.RawSyscall(unix.SYS_CLOSE, c.fd, 0, 0); errno != 0 {
		return os.NewSyscallError("close", errno)
	}
	return nil
}
