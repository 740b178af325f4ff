package audience

import (
	"slices"

	"github.com/turnout-edge/turnout/rules"
)

// Chain returns the links that are asked in turn for a path on a host. It ends
// early at one that answers everybody.
func Chain(table *rules.Table, host, path string) []rules.Candidate {
	chain, _ := rules.Candidates(table, host, path) // a Table never fails
	if i := slices.IndexFunc(chain, func(c rules.Candidate) bool { return AnswersAll(c.Link) }); i >= 0 {
		return chain[:i+1]
	}
	return chain
}

// AnswersAll reports whether a link plainly leaves nobody to not_found.
func AnswersAll(link *rules.Link) bool {
	p := link.Plan()
	return !p.Disabled && p.Default.Status != 0 && (p.Starts.IsZero() || p.Pending.Status != 0)
}

// Stray is a path segment that stands for all that no slug has.
const Stray = "no-such-link-7f3a"

// PathOf returns a path at which a link is asked.
func PathOf(slug string) string {
	if slug == rules.NotFoundSlug {
		return "/" + Stray
	}
	return rules.EscapeSlug(slug)
}

// AppURLs returns the URLs that a link's pages try to open, as authored.
func AppURLs(link *rules.Link) (all []string) {
	for outcome := range link.Plan().Outcomes() {
		if outcome.Open != 0 {
			all = append(all, link.Destination(outcome.Open.Plus(0)))
		}
	}
	return all
}

// Reach returns a request, confirmed by the evaluator, with which one of the
// set takes a branch of the link.
func (s *Space) Reach(table *rules.Table, link *rules.Link, b *Branch, set Set) (rules.Test, rules.Decision, bool) {
	path, ok := s.PathTo(table, link)
	if !ok {
		return rules.Test{}, rules.Decision{}, false
	}
	for visitor := range s.Visitors(set, nil) {
		test := s.Ask(visitor, link.Domain(), path, link)
		if d, err := s.Decide(withoutOtherNotFound{table, link}, &test); err == nil && b.Took(d) &&
			(d.Link == link || b.Outcome == nil) {
			return test, d, true
		}
	}
	return rules.Test{}, rules.Decision{}, false
}

// withoutOtherNotFound hides the other not_found links, whose variables a visitor has not pinned.
type withoutOtherNotFound struct {
	*rules.Table
	link *rules.Link
}

func (a withoutOtherNotFound) Find(domain, key string) ([]rules.Name, error) {
	if key == rules.NotFoundSlug && (domain != a.link.Domain() || rules.Fold(a.link.Slug()) != key) {
		return nil, nil
	}
	return a.Table.Find(domain, key)
}
