package quality

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"

	"github.com/turnout-edge/turnout/internal/base/memo"
)

// HostingASNs are the networks of large hosting companies.
var HostingASNs = []uint{
	16509, 14618, // Amazon
	15169, 396982, // Google
	8075,   // Microsoft
	31898,  // Oracle
	45102,  // Alibaba
	132203, // Tencent
	14061,  // DigitalOcean
	63949,  // Linode
	20473,  // Vultr
	16276,  // OVH
	24940,  // Hetzner
	12876,  // Scaleway
	51167,  // Contabo
}

// Networks knows hosting networks and anonymisers.
type Networks struct {
	asn, anonymous *maxminddb.Reader // either may be nil
	hosting        []uint
	known          *memo.Table[Marks]
}

// OpenNetworks reads an ASN and an anonymous-IP database in MaxMind's format.
// Either path may be empty.
func OpenNetworks(asnPath, anonymousPath string, hostingASNs []uint) (n *Networks, err error) {
	n = &Networks{hosting: hostingASNs, known: memo.New[Marks](1 << 16)}
	if n.asn, err = openDatabase(asnPath, "ASN", "ISP"); err != nil {
		return nil, err
	}
	if n.anonymous, err = openDatabase(anonymousPath, "Anonymous"); err != nil {
		return nil, err
	}
	return n, nil
}

// openDatabase checks the kind, since a wrong one would silently mark nothing.
func openDatabase(path string, kinds ...string) (reader *maxminddb.Reader, err error) {
	if path == "" {
		return reader, nil
	}
	data, err := os.ReadFile(path) //nolint:gosec // the operator names the file
	if err != nil {
		return nil, err
	}
	if reader, err = maxminddb.OpenBytes(data); err != nil {
		return nil, fmt.Errorf("%s is not a MaxMind DB (.mmdb) file: %w", path, err)
	}
	kind := reader.Metadata.DatabaseType
	if !slices.ContainsFunc(kinds,
		func(want string) bool { return strings.Contains(strings.ToLower(kind), strings.ToLower(want)) }) {
		return nil, fmt.Errorf("%s is a %q database, and an %s one is needed here", path, kind, kinds[0])
	}
	return reader, nil
}

func (n *Networks) marks(ip string) Marks {
	const longestAddress = 45
	if n.asn == nil && n.anonymous == nil || len(ip) > longestAddress {
		return Marks{}
	}
	return n.known.Get(ip, n.lookUp)
}

// lookUp leaves unmarked what the databases cannot answer.
func (n *Networks) lookUp(ip string) (marks Marks) {
	addr, err := netip.ParseAddr(ip)
	if err != nil {
		return marks
	}
	if n.asn != nil && n.asn.Lookup(addr).DecodePath(&marks.ASN, "autonomous_system_number") == nil {
		marks.Hosting = slices.Contains(n.hosting, uint(marks.ASN))
	}
	if n.anonymous == nil {
		return marks
	}
	// A click keeps only its network, so any address listed within that counts.
	bits := 48
	if addr.Is4() {
		bits = 24
	}
	for listed := range n.anonymous.NetworksWithin(netip.PrefixFrom(addr, bits).Masked()) {
		var record anonymousRecord
		if listed.Decode(&record) == nil {
			marks.Hosting = marks.Hosting || record.Hosting
			// MaxMind sets is_anonymous for plain hosting too.
			marks.Anonymous = marks.Anonymous || record.VPN || record.Tor || record.PublicProxy || record.ResidentialProxy ||
				record.Anonymous && !record.Hosting
		}
	}
	return marks
}

type anonymousRecord struct {
	Anonymous        bool `maxminddb:"is_anonymous"`
	Hosting          bool `maxminddb:"is_hosting_provider"`
	VPN              bool `maxminddb:"is_anonymous_vpn"`
	Tor              bool `maxminddb:"is_tor_exit_node"`
	PublicProxy      bool `maxminddb:"is_public_proxy"`
	ResidentialProxy bool `maxminddb:"is_residential_proxy"`
}
