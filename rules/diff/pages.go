package diff

import (
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/plan"
)

// pages is the part of a response that decides which page, if any, is shown.
type pages struct {
	body body
	// open is the app's URL, with a term in place of each part of the path that it inserts.
	open string
	// card is zero if there is none. app is set if the destination can be had as JSON.
	card rules.Card
	app  bool
}

type body struct{ text, contentType string }

// withoutDestination is the response of a refusal or a body.
func withoutDestination(link *rules.Link, outcome *plan.Outcome) response {
	r := response{status: outcome.Status}
	if at := outcome.Body; at != 0 {
		r.body = body{link.Destination(at.Plus(0)), link.Destination(at.Plus(1))}
	}
	if outcome.Status == http.StatusOK {
		r.guard = guardOf(link, outcome.Name)
	}
	return r
}

func (d *differ) pagesOf(route *route, hop rules.Candidate, outcome *plan.Outcome) pages {
	p := pages{app: hop.Link.Plan().App}
	p.card, _ = hop.Link.Card()
	if outcome.Open != 0 {
		p.open = d.fill(route, hop, hop.Link.Destination(outcome.Open.Plus(0)))
	}
	return p
}

// pageHints returns the headers that ask for the pages in which two responses differ.
func (p pages) pageHints(other pages) (hints []audience.Hint) {
	if p.card != other.card {
		hints = append(hints, audience.AsCrawler)
	}
	if p.app != other.app {
		hints = append(hints, audience.AsApp)
	}
	return hints
}

// who describes the visitors of a move, given the words for its set. If only a
// page on request differs, they are just those of the set who ask for it.
func (m move) who(set string) string {
	before, after := m.groups[was].response, m.groups[now].response
	var askers []string
	if before.card != after.card {
		askers = append(askers, "link-preview crawlers")
	}
	if before.app != after.app {
		askers = append(askers, "installed apps that ask for JSON")
	}
	before.card, before.app = after.card, after.app
	switch {
	case !before.equivalent(after) || askers == nil:
		return set
	case m.set == audience.Everyone:
		return strings.Join(askers, " and ")
	}
	return strings.Join(askers, " and ") + ", among " + set
}

// seen is what a visitor can tell of a decision.
type seen struct {
	kind           rules.Kind
	status         int
	location, open string
	body           body
	card           rules.Card
}

func seenOf(d rules.Decision) seen {
	s := seen{kind: d.Kind(), status: d.Status, location: d.Location, open: d.Open}
	s.body.text, s.body.contentType = d.Body()
	if s.kind == rules.CardPage {
		s.card, _ = d.Link.Card()
	}
	return s
}
