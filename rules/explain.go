package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules/plan"
)

// Step is one line of an explanation.
type Step struct {
	Link string `json:"link"`
	// Rule is a rule's name, "default", "pending" or "expired", or "" for a step
	// about the whole link.
	Rule   string  `json:"rule"`
	Result Verdict `json:"result"`
	Reason string  `json:"reason"`
}

// Verdict is what became of a rule.
type Verdict string

// The verdicts.
const (
	Matched Verdict = "matched"
	Missed  Verdict = "missed"
	Failed  Verdict = "failed"  // it could not be evaluated
	Skipped Verdict = "skipped" // the request was decided before it
)

// Explain is Decide, with why each rule did or did not match.
// Its Location stays valid.
func (e *Evaluator) Explain(links Finder, r *Request) (Decision, []Step) {
	steps := []Step{}
	e.trace = &steps
	defer func() { e.trace = nil }()
	d := e.Decide(links, r)
	d.Location = strings.Clone(d.Location)
	d.Open = strings.Clone(d.Open)
	return d, steps
}

// explainMatch records what a pattern captured, and which others the link beat.
func (e *Evaluator) explainMatch(candidate *Candidate) {
	var reasons []string
	for _, capture := range candidate.Captures {
		reasons = append(reasons, fmt.Sprintf("%s is %q", capture.Name, capture.Value))
	}
	if candidate.Cleaned {
		reason := "no link has the path as it came, so it was cleaned of what a chat or mail program may have added"
		*e.trace = append(*e.trace, Step{candidate.Link.String(), "", Matched, reason})
		return
	}
	outranked, _ := Outranked(e.match.finder, e.request.Host, e.request.Path) // the search itself reports an error
	link := candidate.Link
	if link.Slug() == NotFoundSlug || !link.IsPattern() && !slices.ContainsFunc(outranked, (*Link).IsPattern) {
		return
	}
	for _, other := range outranked {
		reasons = append(reasons, "it beats "+other.String()+whyBeaten(link, other))
	}
	reason := cmp.Or(strings.Join(reasons, "; "), "the path fits the pattern")
	*e.trace = append(*e.trace, Step{link.String(), "", Matched, reason})
}

func whyBeaten(winner, other *Link) string {
	switch {
	case winner.Domain() != other.Domain() && other.Domain() == "":
		return ", which is for any host"
	case winner.plan.Priority > other.plan.Priority:
		return ", which has a lower priority"
	}
	return ""
}

// explain records the way to the outcome that the current link reached.
func (e *Evaluator) explain(reached *plan.Outcome) {
	p := e.link.plan
	add := func(rule string, verdict Verdict, reason string) {
		*e.trace = append(*e.trace, Step{e.link.String(), rule, verdict, reason})
	}
	bound := func(t time.Time) string { return t.In(p.Zone).Format(time.RFC3339) }
	failure, decided := e.env.Err, true
	e.env.Err = nil
	defer func() { e.env.Err = failure }()
	switch {
	case reached == nil:
		add("", Missed, "the link is disabled")
	case failure != nil && e.env.Known&(1<<slotNow) == 0 && (!p.Starts.IsZero() || !p.Expires.IsZero()):
		add("", Failed, failure.Error())
	case reached == &p.Pending && reached.Status == 0:
		add(reached.Name, Missed, "the link starts at "+bound(p.Starts)+", and has no pending_to")
	case reached == &p.Pending:
		add(reached.Name, Matched, "the link starts at "+bound(p.Starts))
	case reached == &p.Expired:
		add(reached.Name, Matched, "the link expired at "+bound(p.Expires))
	default:
		decided = false
	}
	for i := range p.Rules {
		switch rule := &p.Rules[i]; {
		case decided:
			add(rule.Name, Skipped, "not reached")
		case rule != reached:
			add(rule.Name, Missed, rule.When.Explain(&e.env))
		case failure != nil:
			add(rule.Name, Failed, failure.Error())
		default:
			add(rule.Name, Matched, rule.When.Explain(&e.env))
		}
		decided = decided || &p.Rules[i] == reached
	}
	switch {
	case decided:
	case reached.Status == 0:
		add(reached.Name, Missed, "the link has no to, split or body for other visitors")
	case len(p.Rules) == 0:
		add(reached.Name, Matched, "the link has no rules")
	default:
		add(reached.Name, Matched, "no rule matched")
	}
}
