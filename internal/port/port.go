// Package port opens the public port, alone or shared with another process.
package port

import (
	"context"
	"net"
)

// Listen listens on addr. If shared, other processes of the same user can too.
func Listen(ctx context.Context, addr string, shared bool) (net.Listener, error) {
	// Keep-alive probes cost four system calls a connection; timeouts do their job.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false) // its sockets take no filter, which Leave needs
	if shared {
		config.Control = share
	}
	return config.Listen(ctx, "tcp", addr)
}
