package visitor_test

import (
	"net/netip"
	"testing"

	"github.com/turnout-edge/turnout/rules/visitor"
)

func TestVisitorIsTheRightmostUntrustedHop(t *testing.T) {
	trusted := visitor.Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	peer := netip.MustParseAddr("10.0.0.1")
	for _, c := range []struct {
		line, want string
		found      bool
	}{
		{"", "10.0.0.1", false},
		{"10.0.0.3,10.0.0.2", "10.0.0.3", false},
		{"198.51.100.1, 192.0.2.1 , ,10.0.0.2", "192.0.2.1", true},
		{"192.0.2.1:4711", "192.0.2.1", true},
		{"192.0.2.1, ::ffff:10.0.0.2", "192.0.2.1", true},
		{"[2001:db8::1]:443", "2001:db8::1", true},
		{"fe80::1%eth0", "fe80::1", true},
		{"192.0.2.1, unknown", "invalid IP", true},
		{"[", "invalid IP", true},
	} {
		if got, found := trusted.Visitor(peer, c.line); got.String() != c.want || found != c.found {
			t.Errorf("%q: got %s, %t; want %s, %t", c.line, got, found, c.want, c.found)
		}
	}
}
