package rules

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// PatternsKey is the key under which all the patterns of a domain are filed.
// Fold never returns it, so no request can ask for it.
const PatternsKey = "patterns/"

// KeyOf returns the key under which a link's slug, alias or pattern is filed.
func KeyOf(slug string) string {
	if len(slug) > 1 && slug[0] == '/' {
		return PatternsKey
	}
	return Fold(slug)
}

// NamesUnder returns what a Finder gives for a key, from the links that are filed
// under it. For PatternsKey that is one stand-in, which holds all the patterns.
// An error says that they are past a limit; the names work all the same.
func NamesUnder(key string, links []*Link) (names []Name, err error) {
	if key == PatternsKey && len(links) > 0 {
		index, err := newPatternIndex(links)
		standIn := &Link{
			plan:  noLink.plan,
			texts: pack([]string{links[0].Domain(), key}),
			extra: &extras{index: index},
		}
		return []Name{{key, standIn}}, err
	}
	for _, link := range links {
		for _, name := range link.Names() {
			if KeyOf(name.Slug) == key {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// patternIndex is the patterns of one domain.
type patternIndex struct {
	// links has them from the best to the worst, in the order of the tree's numbers.
	links []*Link
	tree  pattern.Tree
}

func newPatternIndex(links []*Link) (index *patternIndex, err error) {
	index = &patternIndex{links: slices.Clone(links)}
	slices.SortFunc(index.links, func(a, b *Link) int {
		if order := rankOf(a).compare(rankOf(b)); order != 0 {
			return order
		}
		return pattern.BreakTie(a.extra.pattern, b.extra.pattern)
	})
	for _, link := range index.links {
		if past := index.tree.Add(link.extra.pattern); past != nil && err == nil {
			err = fmt.Errorf("%s: %w", link, past)
		}
	}
	return index, err
}

// rank is what decides between patterns and forward_path slugs that all match.
type rank struct {
	priority int
	shape    *pattern.Pattern
}

func rankOf(link *Link) rank { return rank{link.plan.Priority, link.extra.pattern} }

// compare is negative if r is the better.
func (r rank) compare(other rank) int {
	if r.priority != other.priority {
		return cmp.Compare(other.priority, r.priority)
	}
	return pattern.Compare(r.shape, other.shape)
}

// forwardShapes has the shape of a forward_path slug of each depth.
var forwardShapes = [maxForwardDepth + 1]*pattern.Pattern{
	pattern.Below(0), pattern.Below(1), pattern.Below(2), pattern.Below(3),
}

// Capture is a named part of the path that a pattern matched, as the visitor encoded it.
type Capture struct{ Name, Value string }

// patternSearch is the memory that matching patterns reuses.
type patternSearch struct {
	path     pattern.Path
	numbers  []int
	captures []Capture
	filled   []byte
}

// matching yields a domain's patterns that match the path, the best first. Each
// one's captures are valid until the next.
func (m *match) matching(index *patternIndex) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		if index == nil {
			return
		}
		s := &m.patterns
		s.path.Reset(m.path)
		if location.Climbs(m.path) {
			return
		}
		s.numbers = index.tree.AppendCandidates(s.numbers[:0], &s.path)
		for _, number := range s.numbers {
			if found, ok := m.matchPattern(index.links[number]); s.path.TooCostly() || ok && !yield(found) {
				return
			}
		}
	}
}

// indexOf returns a domain's patterns, or nil if it has none.
func (m *match) indexOf(domain string) (*patternIndex, error) {
	names, err := m.finder.Find(domain, PatternsKey)
	if len(names) == 0 || names[0].Link.extra == nil {
		return nil, err
	}
	return names[0].Link.extra.index, err
}

func (m *match) matchPattern(link *Link) (found Candidate, ok bool) {
	s, p := &m.patterns, link.extra.pattern
	values, ok := p.Match(&s.path)
	if !ok {
		return Candidate{}, false
	}
	s.captures = s.captures[:0]
	for i, value := range values {
		s.captures = append(s.captures, Capture{p.Names[i], value})
	}
	found = Candidate{Link: link, Captures: s.captures}
	if link.plan.ForwardPath && p.RestAt >= 0 {
		found.Rest = strings.TrimPrefix(values[p.RestIndex()], "/")
	}
	// A capture can be "..", or make it with its neighbours, though no segment of the path is.
	for _, t := range link.extra.templates {
		if t == nil || !t.capturesIntoPath() {
			continue
		}
		s.filled = t.appendBarePath(s.filled[:0], m.path, s.captures)
		s.path.SpendScan(16 * len(s.filled)) // Climbs decodes as it goes
		if location.Climbs(nocopy.String(s.filled)) {
			return Candidate{}, false
		}
	}
	return found, !location.Climbs(found.Rest)
}
