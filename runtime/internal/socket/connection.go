package socket

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// busyAfter is the number of requests that marks a connection as busy, like a proxy's.
// Until then it is parked after each answer.
const busyAfter = 4

const notTLS = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\nThis port speaks HTTPS. Use https://.\n"

// tunable is a socket that gains from knowing what comes next. A net.TCPConn is not.
type tunable interface {
	expectRequests()
	expectSilence()
}

// connection is what fasthttp sees of a visitor's connection. Server says how it is parked.
type connection struct {
	// Conn is socket, or TLS over it.
	net.Conn
	socket net.Conn
	server *Server

	answered int
	// active is set from the first byte of a request until its answer.
	active bool
	// first is the byte that ended the parking. It is unread while hasFirst is set.
	first    [1]byte
	hasFirst bool

	// parking is set while fasthttp lets go of the connection, to be parked for parkFor.
	parking atomic.Bool
	parkFor time.Duration
	seat    seat
}

// IsTLS reports whether a connection that a Server gave to fasthttp is encrypted.
func IsTLS(c net.Conn) bool {
	ours, ok := c.(*connection)
	return ok && ours.Conn != ours.socket
}

func (c *connection) Read(p []byte) (int, error) {
	if c.hasFirst && len(p) > 0 {
		c.hasFirst = false
		return copy(p, c.first[:]), nil
	}
	if c.active {
		return c.Conn.Read(p)
	}
	if 0 < c.answered && c.answered < busyAfter {
		return 0, c.leave(c.server.idleTimeout)
	}
	n, err := c.Conn.Read(p)
	if n > 0 || err == nil {
		return n, nil
	}
	if c.answered > 0 && errors.Is(err, os.ErrDeadlineExceeded) {
		return 0, c.leave(c.server.idleTimeout - parkAfter)
	}
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(plain.Conn, notTLS)
	}
	// No request has begun, so there is nothing for fasthttp to answer.
	return 0, io.EOF
}

// leave returns the error that makes fasthttp let go of the connection.
func (c *connection) leave(parkFor time.Duration) error {
	c.parkFor = parkFor
	c.parking.Store(parkFor > 0)
	return io.EOF
}

func (c *connection) Close() error {
	switch {
	case c.parking.Load():
		return nil
	case c.server.stopping.Load():
		// This may be fasthttp's shutdown, beside a Read. TLS could not send its goodbye until that ended.
		return c.socket.Close()
	default:
		return c.Conn.Close()
	}
}

// enter follows fasthttp's view of the connection.
func (c *connection) enter(state fasthttp.ConnState) {
	if c.answered == 0 && state != fasthttp.StateNew {
		c.server.limit.markBusy(&c.seat)
	}
	switch state {
	case fasthttp.StateActive:
		c.active = true
	case fasthttp.StateIdle:
		c.active = false
		c.answered++
		if socket, ok := c.socket.(tunable); ok && c.answered >= busyAfter {
			socket.expectRequests()
		}
	case fasthttp.StateClosed:
		c.released()
	default:
	}
}

// released parks or forgets a connection that fasthttp is done with.
func (c *connection) released() {
	if !c.parking.Swap(false) {
		c.server.limit.release()
		return
	}
	_ = c.SetDeadline(time.Now().Add(c.parkFor)) // it fails only if the read will too
	if socket, ok := c.socket.(tunable); ok {
		socket.expectSilence()
	}
	if !c.server.park(c) {
		c.end(true)
	}
}

// awaitRequest is the goroutine of a parked connection.
func (c *connection) awaitRequest() {
	defer c.server.waiters.Done()
	n, err := c.Conn.Read(c.first[:])
	if !c.server.limit.markBusy(&c.seat) || n == 0 {
		c.end(errors.Is(err, os.ErrDeadlineExceeded))
		return
	}
	c.hasFirst = true
	_ = c.server.http.ServeConn(c) // its errors are those of one client
}

// end closes a connection that fasthttp does not have. TLS sends its goodbye only to a
// client that is still there, since that costs a twentieth of a visit.
func (c *connection) end(clientIsThere bool) {
	if clientIsThere {
		_ = c.Close()
	} else {
		_ = c.socket.Close()
	}
	c.server.limit.release()
}
