package intranet

import (
	"net/netip"
	"slices"

	"github.com/turnout-edge/turnout/rules"
)

// Variables lists the values, so that check catches a typo and editors offer them.
func (*plugin) Variables() []rules.Variable {
	return []rules.Variable{{
		Name: "network", Type: rules.Text, Values: []string{"office", "vpn", "outside"},
		Doc: "the company network that the visitor is on",
	}}
}

// Provide runs only for requests whose link reads network.
func (p *plugin) Provide(r *rules.Request, v *rules.Values) error {
	v.SetText("network", p.network(r.IP))
	return nil
}

func (p *plugin) network(visitor netip.Addr) string {
	hasVisitor := func(network netip.Prefix) bool { return network.Contains(visitor) }
	switch {
	case slices.ContainsFunc(p.config.Office, hasVisitor):
		return "office"
	case slices.ContainsFunc(p.config.VPN, hasVisitor):
		return "vpn"
	}
	return "outside"
}
