package online

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

var privateAddresses = strings.Fields(`
	0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.0.9 172.16.0.1
	172.31.255.255 192.0.0.9 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 255.255.255.255
	:: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1
	2001::1 2001:db8::1 2002:a00:1::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1`)

func TestIsPublic(t *testing.T) {
	for _, text := range privateAddresses {
		if isPublic(netip.MustParseAddr(text)) {
			t.Errorf("%s is taken for public", text)
		}
	}
	for _, text := range strings.Fields("11.0.0.1 100.128.0.1 172.32.0.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2600::1") {
		if !isPublic(netip.MustParseAddr(text)) {
			t.Errorf("%s is taken for private", text)
		}
	}
	if isPublic(netip.Addr{}) {
		t.Error("the zero address is taken for public")
	}
}

// dialled returns the addresses that a dial tries, with a dialer that never connects.
// The host's first lookup gives the answers, and any later one a private address.
func dialled(t *testing.T, allowPrivate bool, host string, answers ...string) (tried []string) {
	c := Checker{AllowPrivate: allowPrivate, RequestTimeout: time.Minute, Network: Network{
		Lookup: func(context.Context, string) (addresses []netip.Addr, _ error) {
			for _, answer := range answers {
				addresses = append(addresses, netip.MustParseAddr(answer))
			}
			answers = []string{"10.0.0.1"}
			return addresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			tried = append(tried, address)
			return nil, errors.New("recorded")
		},
	}}
	_, err := c.dial(t.Context(), "tcp", net.JoinHostPort(host, "80"))
	if errors.Is(err, errPrivate) != (tried == nil) {
		t.Errorf("%s: tried %v, with the error %v", host, tried, err)
	}
	return tried
}

func TestDialsOnlyPublicAddresses(t *testing.T) {
	for _, address := range privateAddresses {
		if tried := slices.Concat(dialled(t, false, address), dialled(t, false, "a.test", address)); len(tried) > 0 {
			t.Errorf("dialled %v", tried)
		}
		if tried := dialled(t, true, "a.test", address); len(tried) != 1 {
			t.Errorf("with AllowPrivate, %s led to %v", address, tried)
		}
	}
	for _, name := range []string{"localhost", "wiki", "wiki.", "2130706433", "a.internal", "a.local."} {
		if tried := dialled(t, false, name, "11.0.0.1"); len(tried) > 0 {
			t.Errorf("%s: dialled %v", name, tried)
		}
	}
	tried := dialled(t, false, "a.test", "2600::1", "10.0.0.2", "::ffff:11.0.0.1")
	if want := []string{"11.0.0.1:80", "[2600::1]:80"}; !slices.Equal(tried, want) {
		t.Errorf("dialled %v, want %v", tried, want)
	}
}
