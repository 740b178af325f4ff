package clicks

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// ForDiff returns the click as diff replays it. The result reads the Event, and is valid while that is.
func (e *Event) ForDiff() diff.Click {
	return diff.Click{
		Time: e.Time, Domain: e.Domain, Slug: e.Slug, Rule: e.Rule, Variant: e.Variant, To: e.To,
		Weight: e.Weight, Status: e.Status, Bot: e.Bot, Visitor: e.visitor,
	}
}

func (e *Event) visitor() (variables map[string]string, network netip.Prefix) {
	variables = map[string]string{
		"country": e.Country, "device": e.Device, "os": e.OS, "browser": e.Browser,
		"language": e.Language, "referrer": e.Referrer,
		"pop": e.POP, "query.utm_source": e.UTMSource, "query.utm_medium": e.UTMMedium, "query.utm_campaign": e.UTMCampaign,
	}
	if e.Country != "" {
		variables["continent"] = country.Continent(e.Country)
	}
	for name, text := range variables {
		isWhole := len(text) <= maxVisitorText-utf8.UTFMax && !strings.ContainsRune(text, utf8.RuneError)
		if !isWhole {
			delete(variables, name)
		}
	}
	if addr, err := netip.ParseAddr(e.IP); err == nil {
		network = netip.PrefixFrom(addr, networkBits(addr))
	}
	return variables, network
}
