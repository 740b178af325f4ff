// Package visitor reads what a request says of its sender: their address behind proxies, the app that they
// come from, and whether a program asked by itself. Its subpackages find the place and the device.
package visitor

import (
	"net/netip"
	"slices"
	"strings"
)

// Proxies holds the networks of the proxies whose headers are believed.
type Proxies []netip.Prefix

// LocalProxies trusts a proxy on the same host.
var LocalProxies = Proxies{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}

// Has reports whether addr is a trusted proxy.
func (p Proxies) Has(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// Visitor reads one X-Forwarded-For line from the right; last is the trusted hop
// that passed it on. It returns the first hop that is not trusted, and true. If
// all are trusted it returns the leftmost and false: the line before comes next.
//
// A hop that is not an address gives the invalid Addr. Whatever stands left of
// it is the visitor's own claim.
func (p Proxies) Visitor(last netip.Addr, line string) (visitor netip.Addr, found bool) {
	for line != "" {
		comma := strings.LastIndexByte(line, ',')
		hop := strings.TrimSpace(line[comma+1:])
		line = line[:max(comma, 0)]
		if hop == "" {
			continue
		}
		last = parseHop(hop)
		if !p.Has(last) {
			return last, true
		}
	}
	return last, false
}

// parseHop also takes the port and brackets that some load balancers add.
func parseHop(hop string) netip.Addr {
	if hop[0] == '[' {
		hop, _, _ = strings.Cut(hop[1:], "]")
	} else if strings.Count(hop, ":") == 1 {
		hop, _, _ = strings.Cut(hop, ":")
	}
	hop, _, _ = strings.Cut(hop, "%")
	addr, _ := netip.ParseAddr(hop)
	return addr.Unmap()
}
