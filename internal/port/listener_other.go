//go:build !linux || !(amd64 || arm64)

package port

import "net"

func wrap(tcp *net.TCPListener) (socketListener, error) { return tcp, nil }
