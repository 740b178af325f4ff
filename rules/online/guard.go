package online

import (
	"net/netip"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
)

// azurePlatform looks public, but in Azure it leads to the virtual machine's own host.
var azurePlatform = netip.MustParsePrefix("168.63.129.16/32")

var guardian = ssrf.New(ssrf.WithDeniedV4Prefixes(azurePlatform))

// isPublic reports whether an address is on the open internet. An IPv6 address
// that stands for an IPv4 one is judged as that one.
func isPublic(address netip.Addr) bool {
	address = address.Unmap()
	if ssrf.IPv6NAT64Prefix.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsValid() && guardian.SafeAddr(address) == nil
}

var privateSuffixes = []string{".localhost", ".local", ".internal", ".home.arpa"}

// isPrivateName reports whether a host name has a meaning only inside some network.
// Outside that network it does not resolve, which does not show that it is dead.
func isPrivateName(host string) bool {
	host = strings.TrimSuffix(host, ".")
	return !strings.Contains(host, ".") ||
		slices.ContainsFunc(privateSuffixes, func(suffix string) bool { return strings.HasSuffix(host, suffix) })
}
