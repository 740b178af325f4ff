//go:build unix

package servers

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

const claimOffset = 10_000

// Addr returns a free loopback address that stays free while its server restarts.
//
// The port is below the range that the kernel hands to clients. A UDP port that nothing else
// uses, claimOffset below it, is held as a claim against tests in other processes.
func Addr(t testing.TB) string {
	t.Helper()
	var config net.ListenConfig
	for range 1000 {
		port := 22_000 + rand.IntN(claimOffset) //nolint:gosec // any port will do
		addr := "127.0.0.1:" + strconv.Itoa(port)
		claim, err := config.ListenPacket(t.Context(), "udp", "127.0.0.1:"+strconv.Itoa(port-claimOffset))
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if listener, err := config.Listen(t.Context(), "tcp", addr); err == nil {
			_ = listener.Close()
			return addr
		}
	}
	t.Fatal("no free port")
	return ""
}

// Port returns the port of an address.
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
