//go:build !linux || !(amd64 || arm64)

package socket

import "net"

func wrap(tcp *net.TCPListener) (socketListener, error) { return tcp, nil }
