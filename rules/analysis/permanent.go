package analysis

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// permanentAnswer is a permanent redirect that someone gets, and the other answers that
// the same URL is known to give. A browser remembers each URL by itself, so
// answers that depend only on the path and the query do not count.
type permanentAnswer struct {
	permanent *audience.Branch
	others    []*audience.Branch
}

// maxAlternatives bounds the permanent redirects of one link that are examined, and
// the other answers kept for each.
const maxAlternatives = 16

func isPermanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

func hasPermanent(p *plan.Plan) bool {
	for outcome := range p.Outcomes() {
		if isPermanent(outcome.Status) {
			return true
		}
	}
	return false
}

func (c *checker) permanentAnswers(s *audience.Space, link *rules.Link) (found []permanentAnswer) {
	branches := s.Branches(audience.Subject{Plan: link.Plan()})
	if s.GaveUp() {
		return nil
	}
	reached := func(b *audience.Branch, among audience.Set) bool {
		_, _, ok := s.Reach(c.set.Table, link, b, s.And(s.And(b.Set, s.Future()), among))
		return ok && !s.GaveUp()
	}
	for i := range branches {
		r := permanentAnswer{permanent: &branches[i]}
		if len(found) == maxAlternatives || r.permanent.Outcome == nil || !isPermanent(r.permanent.Outcome.Status) ||
			!reached(r.permanent, audience.Everyone) {
			continue
		}
		sameURL := s.SameURL(s.And(r.permanent.Set, s.Future()))
		for j := range branches {
			if other := &branches[j]; j != i && len(r.others) < maxAlternatives && !other.Fails && reached(other, sameURL) {
				r.others = append(r.others, other)
			}
		}
		found = append(found, r)
	}
	return found
}

// varyingPermanent warns once if browsers would keep an answer of the link that varies.
func (v *verdict) varyingPermanent(link *rules.Link) []finding {
	if link.PasswordHash() != "" { // the form is answered with a 303
		return nil
	}
	for _, r := range v.permanent {
		if why := r.varies(link, v.solver); why != "" {
			field, status := "status", r.permanent.Outcome.Status
			if r.permanent.Outcome.When != nil {
				field = audience.Field(link.Plan(), r.permanent.Outcome, nil) + ".status"
			}
			temporary := http.StatusFound
			if status == http.StatusPermanentRedirect {
				temporary = http.StatusTemporaryRedirect
			}
			return []finding{
				{
					field,
					fmt.Sprintf("browsers remember a %d, but this link's answer varies: %s; use %d", status, why, temporary),
				},
			}
		}
	}
	return nil
}

func (r permanentAnswer) varies(link *rules.Link, solver *audience.Solver) string {
	to := link.Destination(r.permanent.Choice)
	for _, other := range r.others {
		if other.Choice == nil || link.Destination(other.Choice) != to {
			return other.String() + " differs from " + r.permanent.String()
		}
	}
	for _, key := range location.Inserted(to) {
		if !strings.HasPrefix(key, "query.") && !solver.FromPath(key) {
			return "its destination holds ${" + key + "}"
		}
	}
	return ""
}
