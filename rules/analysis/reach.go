package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/plan"
)

// examine finds the faults of a link's plan.
func (c *checker) examine(link *rules.Link) *verdict {
	p, v := link.Plan(), &verdict{solver: c.solver}
	expired := !p.Expires.IsZero() && !c.now.Before(p.Expires)
	if expired {
		v.add("expires", "this link expired at %s, so only its expired answer is given; give it a plain to, or remove it",
			p.Expires.In(p.Zone).Format(time.RFC3339))
		v.expiry = v.findings[0]
	}
	if len(p.Rules) == 0 && p.Default.Status == 0 && p.Pending.Choices == nil && p.Expires.IsZero() {
		v.add("", "this link has no to, split or rules, so it is not found for anyone")
	}
	if len(p.Rules) == 0 && !hasPermanent(p) {
		return v
	}
	r := reach{Space: c.solver.Space(audience.Subject{Plan: p}), plan: p, expired: expired}
	if !r.GaveUp() && r.Inexact == "" {
		r.examineRules(v)
		if hasPermanent(p) {
			v.permanent = c.permanentAnswers(r.Space, link)
		}
	}
	if r.GaveUp() || r.Inexact != "" {
		v.add(
			"rules",
			"gave up on this link, whose rules are too intricate to analyse in full; it may have faults that are not reported",
		)
	}
	return v
}

// reach follows the visitors down one plan's rules.
type reach struct {
	*audience.Space
	plan    *plan.Plan
	expired bool
	// open is the visitors inside the link's window.
	open audience.Set
	// matches has whom each rule so far matches, and taken whom it is the first to match.
	matches, taken []audience.Set
}

func (r *reach) examineRules(v *verdict) {
	r.open = audience.Everyone
	left := r.open
	for outcome := range r.plan.Outcomes() {
		// A condition that may fail is taken not to, which can only leave more visitors.
		matches, _ := r.Matching(r.plan, outcome)
		if outcome == &r.plan.Pending || outcome == &r.plan.Expired {
			r.open = r.Minus(r.open, matches)
			left = r.open
			continue
		}
		taken := r.And(left, matches)
		if fault := r.fault(outcome, matches, taken); fault != "" && !r.GaveUp() {
			v.add(audience.Field(r.plan, outcome, nil), "%s", fault)
		}
		r.matches = append(r.matches, matches)
		r.taken = append(r.taken, taken)
		left = r.Minus(left, matches)
	}
}

func (r *reach) fault(outcome *plan.Outcome, matches, taken audience.Set) string {
	never := fmt.Sprintf("rule %q can never fire", outcome.Name)
	if outcome == &r.plan.Default {
		never = "nobody reaches this link's default"
	}
	switch future := r.Future(); {
	case outcome.Status == 0:
		return ""
	case matches == audience.Nobody:
		return never + ": no request meets its condition" + r.offerNote(outcome)
	case r.And(matches, r.open) == audience.Nobody:
		return never + ": its condition holds only outside the link's starts and expires"
	case taken == audience.Nobody:
		return never + ": " + r.cover(r.And(matches, r.open))
	case r.expired || r.And(taken, future) != audience.Nobody:
		return ""
	case r.And(r.And(matches, r.open), future) == audience.Nobody:
		return fmt.Sprintf("the window of rule %q has passed, so it can never fire again", outcome.Name)
	default:
		return never + " again, since its window has passed: from now on " + r.cover(r.And(r.And(matches, r.open), future))
	}
}

// offerNote explains the one contradiction that the condition does not show.
func (r *reach) offerNote(outcome *plan.Outcome) string {
	if r.plan.Languages != nil && audience.ReadsLanguage(outcome.When.Node) {
		return " with the languages that the link has on offer"
	}
	return ", which contradicts itself"
}

// cover names rules above that take all of a set, with none to spare.
func (r *reach) cover(set audience.Set) string {
	var needed []int
	for i, matches := range r.matches {
		if r.And(set, matches) == set {
			return fmt.Sprintf("rule %q above takes all of its visitors", r.plan.Rules[i].Name)
		}
		if r.And(set, r.taken[i]) != audience.Nobody {
			needed = append(needed, i)
		}
	}
	const named = 12
	for i := len(needed) - 1; i >= 0 && len(needed) <= 2*named; i-- {
		others := slices.Delete(slices.Clone(needed), i, i+1)
		left := set
		for _, other := range others {
			left = r.Minus(left, r.matches[other])
		}
		if left == audience.Nobody {
			needed = others
		}
	}
	var names []string
	for _, i := range needed[:min(named, len(needed))] {
		names = append(names, strconv.Quote(r.plan.Rules[i].Name))
	}
	if len(needed) > named {
		names = append(names, fmt.Sprintf("%d more", len(needed)-named))
	}
	return "rules " + english.WordSeries(names, "and") + " above together take all of its visitors"
}
