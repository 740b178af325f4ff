package audience

import (
	"fmt"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/plan"
)

// Branch is one way in which a request ends, and who takes it.
type Branch struct {
	Set Set
	// Link is the place in the chain of the link that answers.
	Link int
	// Outcome is nil if no link answers, or if a condition Fails.
	Outcome *plan.Outcome
	// Choice is nil for a refusal.
	Choice *plan.Choice
	Fails  bool
}

// Took reports whether a decision of the branch's link came this way.
func (b *Branch) Took(d rules.Decision) bool {
	if b.Outcome == nil {
		return d.Rule == "" && b.Fails == (d.Err != nil)
	}
	return d.Rule == b.Outcome.Name && (b.Choice == nil || d.Variant == b.Choice.Name)
}

// String names the branch, as in `variant "b" of rule "evening"`.
func (b *Branch) String() string {
	if b.Outcome == nil {
		return "not found"
	}
	name := "the " + b.Outcome.Name + " answer"
	if b.Outcome.When != nil {
		name = fmt.Sprintf("rule %q", b.Outcome.Name)
	} else if b.Outcome.Name == plan.DefaultName {
		name = "the default"
	}
	if b.Choice != nil && b.Choice.Name != "" {
		name = fmt.Sprintf("variant %q of %s", b.Choice.Name, name)
	}
	return name
}

// Field names where an outcome, or one of its variants, is written in its link.
func Field(p *plan.Plan, outcome *plan.Outcome, choice *plan.Choice) string {
	field := fmt.Sprintf("rules[%d]", outcome.Index)
	split := len(outcome.Choices) > 0 && outcome.Choices[0].Name != ""
	switch {
	case outcome == &p.Pending || outcome == &p.Expired:
		return outcome.Name + "_to"
	case outcome == &p.Default && outcome.Body != 0:
		return "body"
	case outcome == &p.Default && !split:
		return "to"
	case outcome == &p.Default:
		field = "split"
	case split && choice != nil:
		field += ".split"
	}
	for i := range outcome.Choices {
		if split && choice == &outcome.Choices[i] {
			return fmt.Sprintf("%s[%d]", field, i)
		}
	}
	return field
}

// Branches divides all visitors among the ends of a chain, in which each link
// takes those whom the links before it did not answer. Empty branches are kept.
// The last two are for failures, and for those whom no link answers.
func (s *Space) Branches(chain ...Subject) []Branch {
	var branches []Branch
	left, failed := Everyone, Nobody
	for i, subject := range chain {
		if subject.Plan.Disabled || s.GaveUp() {
			continue
		}
		unanswered := Nobody
		for outcome := range subject.Plan.Outcomes() {
			matches, errs := s.Matching(subject.Plan, outcome)
			taken := s.And(left, matches)
			failed = s.Or(failed, s.And(left, errs))
			left = s.Minus(s.Minus(left, matches), errs)
			if outcome.Status == 0 {
				unanswered = s.Or(unanswered, taken)
			} else {
				branches = s.split(branches, Branch{Set: taken, Link: i, Outcome: outcome}, subject.Bucket)
			}
		}
		left = unanswered
	}
	return append(branches, Branch{Set: failed, Fails: true}, Branch{Set: left})
}

func (s *Space) split(branches []Branch, whole Branch, bucket int) []Branch {
	choices := whole.Outcome.Choices
	if len(choices) == 0 {
		return append(branches, whole)
	}
	for i := range choices {
		part := whole
		part.Choice = &choices[i]
		if i < len(choices)-1 {
			part.Set = s.And(whole.Set, s.passing(s.bucketBelow(bucket, choices[i].Below)))
		}
		branches = append(branches, part)
		whole.Set = s.Minus(whole.Set, part.Set)
	}
	return branches
}

// Matching returns the visitors who would get an outcome if it were tried
// first, and those for whom its condition may fail.
func (s *Space) Matching(p *plan.Plan, outcome *plan.Outcome) (matches, errs Set) {
	switch outcome {
	case &p.Pending:
		return s.passing(s.before(p.Starts)), Nobody
	case &p.Expired:
		if p.Expires.IsZero() { // no request shows that a link is used up
			return Nobody, Nobody
		}
		return s.Minus(Everyone, s.passing(s.before(p.Expires))), Nobody
	case &p.Default:
		return Everyone, Nobody
	}
	return s.evaluate(p, outcome.When.Node)
}

// evaluate follows the evaluator from left to right, because a test that is
// never run cannot fail.
func (s *Space) evaluate(p *plan.Plan, n *condition.Node) (matches, errs Set) {
	switch n.Op {
	case condition.Not:
		matches, errs = s.evaluate(p, n.Kids[0])
		return s.Minus(s.Minus(Everyone, matches), errs), errs
	case condition.And:
		matches = Everyone
		for _, kid := range n.Kids {
			kidMatches, kidErrs := s.evaluate(p, kid)
			matches, errs = s.And(matches, kidMatches), s.Or(errs, s.And(matches, kidErrs))
		}
	case condition.Or:
		for _, kid := range n.Kids {
			kidMatches, kidErrs := s.evaluate(p, kid)
			matches, errs = s.Or(matches, s.Minus(kidMatches, errs)), s.Or(errs, s.Minus(kidErrs, matches))
		}
	default:
		a := s.atom(p, n)
		return s.passing(a), s.failing(a)
	}
	return matches, errs
}
