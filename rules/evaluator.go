package rules

import (
	"errors"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// Evaluator decides requests, without allocating for those that are common.
// It serves one goroutine at a time, and only links from its own Compiler.
type Evaluator struct {
	compiler *Compiler
	env      condition.Env
	values   Values
	request  *Request
	link     *Link
	provided uint64 // the slots of the providers already asked
	// linkSlots has the variables whose values hold only for that link.
	linkSlots uint64
	match     match
	// usedUp is set once the link is known to have no visits left.
	usedUp bool
	// cleaned is the request, if a part of its path turned out to be its query.
	cleaned Request
	// expanded and joiner hold the Location while it is built.
	expanded []byte
	joiner   location.Joiner
	clickIDs clickIDs
	// trace collects an explanation. It is nil on a server.
	trace *[]Step
}

// NewEvaluator returns an Evaluator. Reuse it.
func (c *Compiler) NewEvaluator() *Evaluator {
	e := &Evaluator{compiler: c}
	e.env.Visit, e.values.env = (*visit)(e), &e.env
	return e
}

// Decide finds the request's link and runs its rules.
// The Location is valid until the Evaluator is next used. The decision is for a server, which asks for
// a link's password and counts its visits: any other program must take Decision.Locked before it sends anything.
func (e *Evaluator) Decide(links Finder, r *Request) Decision {
	e.begin(r)
	e.match.begin(links, r.Host, r.Path)
	notStarted := false
	for {
		if err := e.match.next(); errors.Is(err, errTooCostly) {
			return Decision{Status: http.StatusRequestURITooLong}
		} else if err != nil {
			return Decision{Status: statusUnavailable, Err: err}
		}
		candidate := &e.match.found
		if candidate.Link == nil {
			return Decision{Status: statusNotFound, notStarted: notStarted}
		}
		e.request = r
		if candidate.Query != "" {
			e.cleaned = *r
			e.cleaned.Query = strings.TrimSuffix(candidate.Query+"&"+r.Query, "&")
			e.request = &e.cleaned
		}
		d := e.answer(candidate)
		if d.Status != 0 {
			return d
		}
		notStarted = notStarted || d.Rule == plan.PendingName
	}
}

// Request returns the request that was last decided, as its link saw it. That
// differs from the one given only if a mangled path held the query, as in
// /menu&utm_source=mail.
func (e *Evaluator) Request() *Request { return e.request }

func (e *Evaluator) begin(r *Request) {
	e.request = r
	e.link = nil
	e.usedUp = false
	e.clickIDs.inserted = false
	e.provided = 0
	e.env.Known = 0
	e.env.Err = nil
	if r.pins != nil {
		for slot, value := range r.pins.values {
			e.env.Set(slot, value)
		}
	}
}

// linkSlots are the variables that depend on the link as well as the request.
const linkSlots = 1<<slotLanguage | 1<<slotLocale |
	1<<slotNow | 1<<slotDate | 1<<slotClock | 1<<slotHour | 1<<slotWeekday

// answer runs one link. A Status of 0 means that it has no answer for this visitor.
func (e *Evaluator) answer(candidate *Candidate) Decision {
	link := candidate.Link
	if e.link != nil {
		// Forget the previous link's variables, unless a test pinned them.
		stale := e.linkSlots &^ e.request.pins.slots()
		e.env.Known &^= stale
		if stale&^linkSlots != 0 {
			e.provided = 0 // one of them is a provider's, which must be asked again
		}
	}
	e.link = link
	e.linkSlots = linkSlots | e.admitApp()
	if e.trace != nil {
		e.explainMatch(candidate)
	}
	d := Decision{Link: link}
	if outcome := e.outcome(link.plan); outcome != nil && e.env.Err == nil {
		d.Status, d.Rule = outcome.Status, outcome.Name
		d.outcome = outcome
		if choice := e.choose(outcome); choice != nil {
			d.Variant = choice.Name
			d.Weight = choice.Percent
			d.To = link.Destination(choice)
			d.Location = e.locate(candidate, outcome, choice)
			e.choosePage(&d, candidate)
		}
	}
	if e.env.Err != nil {
		return Decision{Status: statusUnavailable, Link: link, Err: e.env.Err}
	}
	return d
}

func (e *Evaluator) outcome(p *plan.Plan) *plan.Outcome {
	switch {
	case p.Disabled:
		return e.reached(nil)
	case !p.Starts.IsZero() && e.env.Get(slotNow).Num < p.Starts.UnixMicro():
		return e.reached(&p.Pending)
	case e.usedUp || !p.Expires.IsZero() && e.env.Get(slotNow).Num >= p.Expires.UnixMicro():
		return e.reached(&p.Expired)
	}
	for i := range p.Rules {
		// A rule that cannot be evaluated is never skipped: it could be a geo-block.
		rule := &p.Rules[i]
		if e.env.Err != nil || rule.When.Holds(&e.env) || e.env.Err != nil {
			return e.reached(rule)
		}
	}
	return e.reached(&p.Default)
}

func (e *Evaluator) reached(outcome *plan.Outcome) *plan.Outcome {
	if e.trace != nil {
		e.explain(outcome)
	}
	return outcome
}

func (e *Evaluator) choose(outcome *plan.Outcome) *plan.Choice {
	choices := outcome.Choices
	if len(choices) == 0 {
		return nil
	}
	if len(choices) > 1 {
		for bucket := e.bucket(); len(choices) > 1 && bucket >= choices[0].Below; {
			choices = choices[1:]
		}
	}
	return &choices[0]
}
