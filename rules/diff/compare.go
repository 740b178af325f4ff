package diff

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// differenceKey identifies a difference, which many routes can show.
type differenceKey struct {
	// name is empty if the same link answers before and after, so that the
	// difference is not reported again for each of its aliases.
	name      name
	links     [2]*rules.Link
	responses [2]response
}

func (d *differ) compare(r *route) {
	if r.unsure {
		d.doubt(r, "its paths could not all be compared, because an expression has \\b or \\B, "+
			"or the patterns around it are too intricate")
	}
	if r.unchanged() {
		return
	}
	l := d.branchSetsOf(r)
	for _, m := range l.moves(d, r) {
		key := differenceKey{
			r.name,
			[2]*rules.Link{m.groups[was].candidate.Link, m.groups[now].candidate.Link},
			[2]response{m.groups[was].response, m.groups[now].response},
		}
		for side, chain := range r.chains {
			key.responses[side].rest = ""
			key.responses[side].filled = ""
			key.responses[side].open = ""
			if key.links[side] == nil && len(chain) > 0 {
				key.links[side] = chain[0].Link
			}
		}
		if a, b := r.chains[was], r.chains[now]; len(a) > 0 && len(b) > 0 && sameName(a[0].Link, b[0].Link) ||
			fallsThrough(key.links) || slices.ContainsFunc(r.links(), (*rules.Link).IsPattern) {
			key.name = name{}
		}
		if d.show(key, l, r, m) ||
			slices.ContainsFunc(d.variations(r), func(v *route) bool { return d.show(key, l, v, m) }) {
			continue
		}
		reason := fmt.Sprintf("%s%s: may have had %s and now get %s, but no request was found that shows it",
			l.Describe(m.set), r.scope(), m.groups[was].response, m.groups[now].response)
		// Another route may yet show the same difference, and with a plainer path.
		d.postponed = append(d.postponed, func() {
			if r.samples != nil {
				l.Refuel()
			}
			if !d.reported[key] && (r.samples == nil || !d.show(key, l, r.encoded(), m)) {
				d.doubt(r, reason)
			}
		})
	}
	if l.gaveUp || l.GaveUp() {
		d.doubt(r, "gave up, because the rules are too intricate to compare in full")
	} else if l.Inexact != "" {
		d.doubt(r, l.Inexact+", so not every visitor was compared")
	}
}

// settle gives each postponed move its last chance of a witness.
func (d *differ) settle() {
	for _, try := range d.postponed {
		try()
	}
	d.postponed = nil
}

// show reports a move as a difference, if it finds a witness or has found one before.
func (d *differ) show(key differenceKey, l *branchSets, r *route, m move) bool {
	if d.reported[key] {
		return true
	}
	difference, ok := d.witness(l, r, m)
	if ok {
		d.reported[key] = true
		d.result.Differences = append(d.result.Differences, difference)
	}
	return ok
}

func fallsThrough(links [2]*rules.Link) bool {
	return links[was] != nil && links[now] != nil && links[was].Slug() == rules.NotFoundSlug &&
		links[now].Slug() == rules.NotFoundSlug
}

// doubt keeps the first reason for each link.
func (d *differ) doubt(r *route, reason string) {
	if link := r.label(); !d.unproven[link] {
		d.unproven[link] = true
		d.result.Unproven = append(d.result.Unproven, Doubt{link, reason})
	}
}

func (r response) String() string {
	return fmt.Sprintf("%d %s", r.status, cmp.Or(r.to, http.StatusText(r.status)))
}

// witness looks for a request with which the evaluator makes the move.
func (d *differ) witness(l *branchSets, r *route, m move) (Difference, bool) {
	set, future := m.set, l.And(m.set, l.Future())
	if future != audience.Nobody {
		set = future
	}
	host, links := r.host, r.links()
	if host == "" && len(d.hosts) > 1 {
		host = "other.invalid" // eval would take a bare path to mean the only domain
	}
	for visitor := range l.Visitors(set, func() []audience.Hint { return m.hints(d.solver) }) {
		test := l.Ask(visitor, host, r.path, links...)
		before, err := l.Decide(d.tables[was], &test)
		if err != nil || !m.groups[was].gave(before) {
			continue
		}
		after, err := l.Decide(d.tables[now], &test)
		if err != nil || !m.groups[now].gave(after) ||
			seenOf(before) == seenOf(after) &&
				m.groups[was].guard == m.groups[now].guard {
			continue
		}
		w := Witness{
			URL:     test.Request.Path,
			Host:    host,
			Path:    test.Request.Path,
			Given:   test.Given,
			Headers: test.Request.Headers,
			IP:      test.Request.IP,
		}
		if host != "" {
			w.URL = "https://" + host + w.Path
		}
		return Difference{
			Link: r.label(), Who: m.who(l.Describe(m.set)) + r.scope(), Note: m.groups[was].note(m.groups[now].response),
			Before: answer(before), After: answer(after), Past: future == audience.Nobody && !l.GaveUp(), Witness: w,
		}, true
	}
	return Difference{}, false
}

func (r response) gave(d rules.Decision) bool {
	onRequest := d.Kind() == rules.CardPage || d.Kind() == rules.JSONAnswer // these replace any status with 200
	return (d.Status == r.status || onRequest) && d.To == r.to &&
		(!d.Kind().Guarded() || guardOf(d.Link, d.Rule) == r.guard)
}

func answer(d rules.Decision) Answer {
	a := Answer{Status: d.Status, Location: d.Location, To: strings.Clone(d.To), Rule: d.Rule, Variant: d.Variant}
	a.Protected = d.NeedsPassword()
	if d.Kind().Guarded() {
		a.MaxVisits = d.MaxVisits()
	}
	a.Page = d.Expect().Page
	if a.Page != "" {
		a.Description = d.Describe()
	}
	if d.Link != nil {
		a.Link = d.Link.String()
	}
	return a
}
