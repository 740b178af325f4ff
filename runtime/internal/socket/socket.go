// Package socket opens the public ports, alone or shared with another process, and
// keeps their connections: it counts them, wraps them in TLS, and parks the idle ones.
// It serves HTTP/1.1 over TCP with fasthttp, and HTTP/3 over QUIC with quic-go.
package socket

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// acceptPause is the wait for a descriptor or memory to come free.
const acceptPause = 20 * time.Millisecond

// Options say how to listen.
type Options struct {
	// Shared lets other processes of the same user listen on the address too.
	Shared bool
	// Standard accepts net.TCPConns, in place of this package's cheaper connections.
	Standard bool
}

// Listen listens on addr.
func Listen(ctx context.Context, addr string, options Options) (net.Listener, error) {
	tcp, err := listenConfig(options.Shared).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	if options.Standard {
		return &retryingListener{socketListener: tcp.(*net.TCPListener)}, nil
	}
	l, err := wrap(tcp.(*net.TCPListener))
	if err != nil {
		return nil, err
	}
	return &retryingListener{socketListener: l}, nil
}

func listenConfig(shared bool) *net.ListenConfig {
	// Keep-alive probes cost four system calls a connection; timeouts do their job.
	config := &net.ListenConfig{KeepAlive: -1}
	if shared {
		config.Control = func(_, _ string, socket syscall.RawConn) error { return share(socket) }
	}
	config.SetMultipathTCP(false) // its sockets take no filter, which Leave needs
	return config
}

type socketListener interface {
	net.Listener
	syscall.Conn
}

type retryingListener struct {
	socketListener
	// filtersByTTL is set once Leave has given the socket a least TTL, which new connections inherit.
	filtersByTTL atomic.Bool
}

// Accept fails only once the listener is closed. fasthttp stops serving for
// good at any error, even a passing lack of descriptors.
func (l *retryingListener) Accept() (net.Conn, error) {
	for {
		c, err := l.socketListener.Accept()
		if err == nil && l.filtersByTTL.Load() {
			admitAnyTTL(c)
		}
		if err == nil || errors.Is(err, net.ErrClosed) {
			return c, err
		}
		time.Sleep(acceptPause)
	}
}
