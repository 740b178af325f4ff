package runtime

import (
	"context"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// visitTimeout is how long a visitor waits for the origin's count.
const visitTimeout = 3 * time.Second

// checkVisitsLeft makes a limited link an expired one if it is used up, before it shows a form, a card or a refusal.
func (s *Server) checkVisitsLeft(x *exchange, d *rules.Decision) {
	if d.SpendsVisit() && !d.NeedsPassword() && !s.host.otherGates && !needsButton(x, d) {
		return // spending will find out, which saves a round trip
	}
	s.askOrigin(x, d, origin.Visits.HasVisits)
}

// spendVisit comes last before an answer is given away. It returns false if it has answered in its place.
func (s *Server) spendVisit(x *exchange, d *rules.Decision) bool {
	switch {
	case visitor.IsPreload(x.headers.peek):
		declinePreload(x)
		return false
	case needsButton(x, d):
		x.response.page(http.StatusOK, page.Button(x.request.Header("Referer"), d.MaxVisits() == 1))
		return false
	}
	seeOther := d.Status == http.StatusSeeOther
	s.askOrigin(x, d, origin.Visits.SpendVisit)
	if seeOther && d.Kind() == rules.Redirect {
		d.Status = http.StatusSeeOther // for expired_to as well
	}
	return true
}

// needsButton reports whether the request may not be a person's wish to open the link. Mail scanners
// pose as browsers, so a link with one visit trusts nobody.
func needsButton(x *exchange, d *rules.Decision) bool {
	if x.method == http.MethodPost {
		return false
	}
	return x.method != http.MethodGet || d.MaxVisits() == 1 || x.evaluator.IsBot()
}

// askOrigin leaves the decision as it is only if the origin says yes.
func (s *Server) askOrigin(
	x *exchange, d *rules.Decision, ask func(origin.Visits, context.Context, string, string) (bool, error),
) {
	granted, err := false, rules.ErrUncounted
	if s.host.fleet != nil {
		ctx, cancel := context.WithTimeout(context.Background(), visitTimeout)
		defer cancel()
		granted, err = ask(s.host.fleet, ctx, d.Link.Domain(), d.Link.Slug())
	}
	if err != nil {
		*d = rules.Decision{Status: http.StatusServiceUnavailable, Link: d.Link, Err: err}
	} else if !granted {
		*d = x.evaluator.UsedUp()
	}
}

// isLimited is also true for the answer of a link that is used up.
func isLimited(d *rules.Decision) bool { return d.Link != nil && d.Link.Plan().MaxVisits > 0 }
