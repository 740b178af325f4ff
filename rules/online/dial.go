package online

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

// Network is all that a check does to the outside world.
type Network struct {
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial is given an IP address and a port, never a name.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// connectTimeout leaves a request the time to try a host's next address.
const connectTimeout = 4 * time.Second

// System returns this machine's network.
func System() Network {
	// With StrictErrors, a failed query for one address family is not taken for "no such host".
	resolver := &net.Resolver{StrictErrors: true}
	return Network{
		Lookup: func(ctx context.Context, host string) ([]netip.Addr, error) {
			return resolver.LookupNetIP(ctx, "ip", host)
		},
		Dial: (&net.Dialer{Timeout: connectTimeout}).DialContext,
	}
}

var errPrivate = errors.New("not a public address")

// dial connects to a host. It looks the name up once, and dials the very addresses
// that it has judged, so a name that changes its answer gains nothing.
func (c Checker) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	// net/http lets a dial outlive its request.
	ctx, cancel := context.WithTimeout(ctx, c.RequestTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := c.addresses(ctx, host)
	if err != nil {
		return nil, err
	}
	err = errPrivate
	for _, address := range addresses {
		if !c.AllowPrivate && !isPublic(address) {
			continue
		}
		var conn net.Conn
		conn, err = c.Network.Dial(ctx, network, net.JoinHostPort(address.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// addresses returns a host's addresses. IPv4 comes first, since many CI machines have no IPv6.
func (c Checker) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if !c.AllowPrivate && isPrivateName(host) {
		return nil, errPrivate
	}
	addresses, err := c.Network.Lookup(ctx, host)
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	return addresses, err
}
