package console

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/plan"
)

// shares is a link's clicks, laid on its rules as they are now.
type shares struct {
	Total int64 `json:"total"`
	// Gone is the part of Total that went to rules and variants which the link no longer has.
	Gone  int64       `json:"gone"`
	First int64       `json:"first"`
	Last  int64       `json:"last"`
	Rules []ruleShare `json:"rules"`
}

type ruleShare struct {
	Rule   string `json:"rule"`
	Clicks int64  `json:"clicks"`
	// Elsewhere is the part of Clicks that got a destination which the rule no longer has.
	Elsewhere int64            `json:"elsewhere"`
	Variants  map[string]int64 `json:"variants"`
}

func (p *Playground) shares(ctx context.Context, name string) (shares, error) {
	found, _, err := p.current.Load().find(name)
	if err != nil {
		return shares{}, err
	}
	if p.Traffic == nil {
		return shares{}, api.Refusal(api.NotFound, "no clicks were given")
	}
	counts, err := p.Traffic(ctx, idOf(found.link))
	return sharesOf(found.link, counts), err
}

func sharesOf(link *rules.Link, counts []stats.Answer) shares {
	s := shares{Rules: []ruleShare{}}
	moved := numbersMoved(link, counts)
	for _, count := range counts {
		s.Total += count.Clicks
		s.First = min(cmp.Or(s.First, count.First), count.First)
		s.Last = max(s.Last, count.Last)
		outcome := ruleOf(link, count, moved)
		isKept := func(c plan.Choice) bool { return c.Name == count.Variant }
		if outcome.Status == 0 || count.Variant != "" && !slices.ContainsFunc(outcome.Choices, isKept) {
			s.Gone += count.Clicks
		}
		if outcome.Status == 0 {
			continue
		}
		share := s.of(outcome.Name)
		share.Clicks += count.Clicks
		share.Variants[count.Variant] += count.Clicks
		if !leadsTo(link, outcome, count) {
			share.Elsewhere += count.Clicks
		}
	}
	return s
}

// of returns a rule's share, which it adds if need be.
func (s *shares) of(rule string) *ruleShare {
	i := slices.IndexFunc(s.Rules, func(r ruleShare) bool { return r.Rule == rule })
	if i < 0 {
		i = len(s.Rules)
		s.Rules = append(s.Rules, ruleShare{Rule: rule, Variants: map[string]int64{}})
	}
	return &s.Rules[i]
}

// numbered is the name of a rule that its author gave none.
var numbered = regexp.MustCompile(`^rule-\d+$`)

// numbersMoved reports whether some clicks show that rules were added or moved since they were made.
func numbersMoved(link *rules.Link, counts []stats.Answer) bool {
	return slices.ContainsFunc(counts, func(count stats.Answer) bool {
		return numbered.MatchString(count.Rule) && !leadsTo(link, outcomeNamed(link, count.Rule), count) &&
			fitting(link, count) != nil
	})
}

// ruleOf returns the rule that made some clicks. A numbered rule gets a new name when one is added
// above it. Its clicks then follow their answer if just one rule has that, and else belong to none.
func ruleOf(link *rules.Link, count stats.Answer, moved bool) plan.Outcome {
	if !moved || !numbered.MatchString(count.Rule) {
		return outcomeNamed(link, count.Rule)
	}
	if found := fitting(link, count); len(found) == 1 {
		return found[0]
	}
	return plan.Outcome{}
}

func fitting(link *rules.Link, count stats.Answer) (found []plan.Outcome) {
	for _, rule := range link.Plan().Rules {
		if leadsTo(link, rule, count) {
			found = append(found, rule)
		}
	}
	return found
}

// leadsTo reports whether a rule has the clicks' destination, or their refusal.
func leadsTo(link *rules.Link, rule plan.Outcome, count stats.Answer) bool {
	if len(rule.Choices) == 0 {
		return rule.Status != 0 && count.To == "" && rule.Status == count.Status
	}
	return slices.ContainsFunc(rule.Choices, func(c plan.Choice) bool { return link.Destination(&c) == count.To })
}
