//go:build !linux || !(amd64 || arm64)

package port

import (
	"net"
	"syscall"
)

func reportQueued(syscall.RawConn) {}

func wrap(tcp *net.TCPConn) net.Conn { return tcp }
