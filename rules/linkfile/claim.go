package linkfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// claim is a slug, alias or pattern on a domain. Only one link can have it.
type claim struct{ domain, slug string }

// writtenClaim is a claim and where its file makes it.
type writtenClaim struct {
	claim
	at span
	// faultsBefore counts the file's faults until then, to keep the order of messages about one place.
	faultsBefore int
}

func (r *reader) claim(domain, slug string, at span) {
	r.claims = append(r.claims, writtenClaim{claim{domain, slug}, at, len(r.faults)})
}

// claimPattern also holds a domain's patterns to their limits.
func (r *reader) claimPattern(domain, written string, at span) {
	parsed, err := pattern.Parse(written)
	if err != nil {
		return // the compiler reports it
	}
	r.claim(domain, parsed.Text, at)
	added := domainPattern{domain, parsed}
	r.patterns = append(r.patterns, added)
	if err := r.limits.add(added); err != nil {
		r.report(r.src, at, err.Error())
	}
}

// grant gives a claim to the first link that makes it, and reports any other.
func (b *builder) grant(wanted claim, here place) {
	domain, slug := wanted.domain, wanted.slug
	first, taken := b.claimed[wanted]
	switch {
	case !taken:
		b.claimed[wanted] = here
	case slug == rules.NotFoundSlug:
		b.report(here.source, here.at,
			fmt.Sprintf("not_found for %s is already given at %s", cmp.Or(domain, "any host"), first.position()))
	case rules.KeyOf(slug) == rules.PatternsKey:
		b.report(here.source, here.at,
			fmt.Sprintf("the pattern %q is already given at %s", rules.Label(domain, slug), first.position()))
	default:
		b.report(here.source, here.at,
			fmt.Sprintf("the slug %q is already taken at %s", rules.Label(domain, slug), first.position()))
	}
}

type domainPattern struct {
	domain  string
	pattern *pattern.Pattern
}

// patternLimits counts each domain's patterns. Once a limit is passed, no more are read.
type patternLimits struct {
	trees  map[string]*pattern.Tree
	passed bool
}

// add returns an error for the first pattern that passes a limit.
func (l *patternLimits) add(p domainPattern) error {
	if l.passed {
		return nil
	}
	if l.trees == nil {
		l.trees = map[string]*pattern.Tree{}
	}
	if l.trees[p.domain] == nil {
		l.trees[p.domain] = &pattern.Tree{}
	}
	err := l.trees[p.domain].Add(p.pattern)
	l.passed = err != nil
	return err
}

// passLimitTogether reports whether several files have patterns, and those pass a limit.
func passLimitTogether(parts []*part) bool {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return len(p.patterns) == 0 })
	if len(parts) < 2 {
		return false
	}
	var limits patternLimits
	for _, p := range parts {
		for _, added := range p.patterns {
			if limits.add(added) != nil {
				return true
			}
		}
	}
	return false
}
