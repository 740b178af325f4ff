// Package port opens the public port, alone or shared with another process.
package port

import (
	"context"
	"errors"
	"net"
	"syscall"
	"time"
)

// acceptPause is the wait for a descriptor or memory to come free.
const acceptPause = 20 * time.Millisecond

// Listen listens on addr. If shared, other processes of the same user can too.
func Listen(ctx context.Context, addr string, shared bool) (net.Listener, error) {
	// Keep-alive probes cost four system calls a connection; timeouts do their job.
	config := net.ListenConfig{KeepAlive: -1, Control: func(_, _ string, socket syscall.RawConn) error {
		if reportQueued(socket); shared {
			return share(socket)
		}
		return nil
	}}
	config.SetMultipathTCP(false) // its sockets take no filter, which Leave needs
	tcp, err := config.Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return listener{tcp.(*net.TCPListener)}, nil
}

type listener struct{ *net.TCPListener }

// Accept fails only once the listener is closed. fasthttp stops serving for
// good at any error, even a passing lack of descriptors.
func (l listener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err == nil {
			return wrap(tcp), nil
		} else if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		time.Sleep(acceptPause)
	}
}
