package rules

import (
	"errors"
	"net/http"

	"github.com/turnout-edge/turnout/rules/plan"
)

// ErrUncounted is why a link with max_visits fails where nothing counts its visits.
var ErrUncounted = errors.New("this link has max_visits, and only an origin can count visits; " +
	"store it with turnout apply, and serve it with --api or --origin")

func (k *compilation) limit() {
	if k.spec.MaxVisits == nil {
		return
	}
	k.plan.MaxVisits = *k.spec.MaxVisits
	if k.plan.MaxVisits < 1 {
		k.problems.add(top("max_visits"), "max_visits is 1 or more; for no limit, leave it out")
	}
	refusePermanent := func(at field, status int) {
		if status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect {
			k.problems.add(at, "browsers remember a %d, so max_visits could not hold; use 302", status)
		}
	}
	refusePermanent(top("status"), k.spec.Status)
	rules := top("rules")
	for i, rule := range k.spec.Rules {
		at := rules.item(i)
		refusePermanent(at.key("status"), rule.Status)
	}
}

// MaxVisits returns the link's limit if this answer stands only while visits are left, and otherwise 0.
func (d Decision) MaxVisits() int {
	if d.Link == nil || d.Err != nil || d.Rule == plan.PendingName || d.Rule == plan.ExpiredName {
		return 0
	}
	return d.Link.plan.MaxVisits
}

// SpendsVisit reports whether giving this answer away takes one of those visits.
func (d Decision) SpendsVisit() bool {
	return d.MaxVisits() > 0 && d.Kind().Guarded() && d.Kind() != CardPage
}

// UsedUp returns what takes the place of the last decision if its link has no visits left.
func (e *Evaluator) UsedUp() Decision {
	e.usedUp = true
	return e.answer(&e.match.found)
}

// IsBot reports whether the visitor of the last decision is a program.
func (e *Evaluator) IsBot() bool { return e.Read(e.compiler.Ref("bot")) == "true" }
