// Package intranet is a Turnout plugin for a company's own links. It brings the
// variable network, a gate for internal destinations, and a CSV click sink.
package intranet

import (
	"context"
	"errors"
	"net/netip"

	"github.com/turnout-edge/turnout/runtime"
)

// Config is the block plugins.intranet of the config file.
type Config struct {
	Office []netip.Prefix `yaml:"office"`
	VPN    []netip.Prefix `yaml:"vpn"`
	// Hosts answer only inside those networks.
	Hosts []string `yaml:"hosts"`
}

type plugin struct{ config Config }

// Plugin returns the plugin. The config file overrides defaults.
func Plugin(defaults Config) runtime.Plugin {
	p := &plugin{defaults}
	return runtime.Plugin{Name: "intranet", Config: &p.config, Start: p.start, Provider: p, Gate: p, Sink: openCSV}
}

func (p *plugin) start(context.Context, *runtime.Host) error {
	if c := p.config; len(c.Hosts) > 0 && len(c.Office)+len(c.VPN) == 0 {
		return errors.New("nobody could reach the hosts; list the networks under office or vpn")
	}
	return nil
}
