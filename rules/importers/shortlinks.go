package importers

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

const (
	archivedTag    = "archived"
	passwordReason = "its password is not carried over; set password_hash (see turnout hash-password), then remove disabled"
)

// details is what a row or a short link says beyond where it leads. The lines for its aliases share it.
type details struct {
	title           string
	tags            []string
	starts, expires string
	maxVisits       int
	rules           []rules.Rule

	// paused is set if it takes no visitors. reason is "" if it took none at the source either.
	paused bool
	reason string

	// written has its links, to which further slugs are added as aliases.
	written []linkwriter.Link
}

// disable switches a link off. Where its protection cannot be carried over, it would otherwise be open to all.
func (d *details) disable(reason string) {
	d.paused = true
	d.reason = cmp.Or(d.reason, reason)
}

func (d *details) isBounded() bool { return d != nil && (d.starts+d.expires != "" || d.maxVisits > 0) }

func (d *details) answersLike(other *details) bool {
	d = cmp.Or(d, &details{})
	other = cmp.Or(other, &details{})
	return d.starts == other.starts && d.expires == other.expires && d.maxVisits == other.maxVisits &&
		reflect.DeepEqual(d.rules, other.rules)
}

func (d *details) addTo(spec *rules.Spec) {
	if d == nil {
		return
	}
	spec.Title = strings.TrimSpace(d.title)
	spec.Tags = d.tags
	spec.Starts = d.starts
	spec.Expires = d.expires
	if d.maxVisits > 0 {
		spec.MaxVisits = new(d.maxVisits)
	}
	spec.Rules = append(spec.Rules, d.rules...)
	spec.Disabled = d.paused
}

// addAlias adds a slug to the link that a domain already has for these details. If it has none, spec becomes that link.
func (d *details) addAlias(a address, spec *rules.Spec) (added bool) {
	if d == nil {
		return false
	}
	for _, link := range d.written {
		if link.Domain == a.domain && link.Spec.To == spec.To && reflect.DeepEqual(link.Spec.Rules, spec.Rules) {
			link.Spec.Aliases = append(link.Spec.Aliases, a.slug)
			return true
		}
	}
	d.written = append(d.written, linkwriter.Link{Domain: a.domain, Spec: spec})
	return false
}

// shortLink is a link of a service that has slugs only.
type shortLink struct {
	details
	address
	at         place
	to         string
	status     int
	dropsQuery bool
}

// addShortLink adds a line for a link, and one for each of its aliases.
func (c *collection) addShortLink(link *shortLink, aliases ...string) {
	l := &line{
		at: link.at, source: rules.Label(link.domain, link.slug), details: &link.details, slash: slashIgnored,
		status: cmp.Or(link.status, http.StatusFound), keepsQuery: !link.dropsQuery,
		routes: []*route{link.route(escapePlaceholders(link.to))},
	}
	if link.slug == "" {
		c.reportLoss(link.at, "the link is left out: it has no slug")
		return
	}
	c.addLine(l, nil)
	c.addAliases(l, aliases)
}

// addAliases repeats a line that has one literal path at further addresses.
func (c *collection) addAliases(l *line, aliases []string) {
	for _, written := range aliases {
		a := parseShortLink(written)
		a.domain = cmp.Or(a.domain, l.routes[0].domain)
		alias := *l
		alias.source = rules.Label(a.domain, a.slug)
		alias.routes = []*route{a.route(l.routes[0].to)}
		c.addLine(&alias, nil)
	}
}

func (c *collection) noteStatistics() {
	c.note("click counts and creation dates are not carried over; keep the export if you need them")
}
