//go:build !linux

package socket

import (
	"errors"
	"net"
	"syscall"
)

var errNotShared = errors.New("only Linux can share a port between processes")

func share(syscall.RawConn) error { return errNotShared }

func admitAnyTTL(net.Conn) {}

// Leave readies a shared listener to be closed.
func Leave(net.Listener) error { return errNotShared }
