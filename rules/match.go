package rules

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/internal/base/nocopy"
	"github.com/turnout-edge/turnout/rules/debris"
	"github.com/turnout-edge/turnout/rules/location"
)

// Name is a slug or alias, and the link that it stands for.
type Name struct {
	Slug string
	Link *Link
}

// Finder holds links. A Table is one; a POP's cache is another.
type Finder interface {
	// HasDomain reports whether any link has that canonical domain.
	HasDomain(domain string) bool
	// Find returns the names on a domain ("" for those without) whose KeyOf is
	// key, as NamesUnder gives them. The arguments are valid only during the call.
	Find(domain, key string) ([]Name, error)
}

// ErrUnknown is wrapped in an error from Find when the Finder cannot tell
// whether the key exists and has no sign that it does. A pattern, or a forward_path
// link above the path, may then answer. Any other error fails the request.
var ErrUnknown = errors.New("the link cannot be looked up")

// errTooCostly ends a search whose patterns could not all be tried. To pass over one could let a visitor past a block.
var errTooCostly = errors.New("the path is too long for this domain's patterns")

// maxKey bounds what is looked up: folding can make a slug up to three times longer.
const maxKey = 3 * maxSlug

// find sets found to the link that is asked first. If there is none, the request goes
// to not_found. docs/link-file.md gives the order of the steps.
func (m *match) find() error {
	decoded := location.UnescapePathInto(&m.decoded, m.path)
	link, settled, err := m.whole(decoded)
	m.found = Candidate{Link: link}
	if settled || err != nil {
		return err
	}
	slugs, query := debris.Clean(m.path, decoded)
	settled, err = m.findPattern()
	if err == nil && slugs != nil && (!settled || m.bestRank.shape.IsCatchAll()) {
		settled, err = m.findCleaned(slugs, query, settled)
	}
	if settled || err != nil {
		return err
	}
	return m.unknown
}

// findPattern sets found to the best of the patterns and forward_path slugs, the host's own first.
func (m *match) findPattern() (settled bool, err error) {
	for _, domain := range m.domains {
		if m.found, settled, err = m.best(domain); settled || err != nil {
			break
		}
	}
	return settled, err
}

// findCleaned lets the path without its debris take the place of nothing, or of a catch-all.
// So /issue/7. is an issue, while /wiki/{title} gets all of "Acme_Inc.".
func (m *match) findCleaned(slugs []string, query string, caught bool) (settled bool, err error) {
	for _, slug := range slugs {
		if link, settled, err := m.whole(slug); settled || err != nil {
			m.found = Candidate{Link: link, Cleaned: true, Query: query}
			return true, err
		}
	}
	if location.Climbs(m.path) {
		return caught, nil
	}
	catchAll, catchAllRank := m.found.Link, m.bestRank
	asSent := m.path
	for _, slug := range slugs {
		path, ok := debris.Encode(slug, asSent)
		if !ok {
			continue
		}
		m.setPath(path)
		if _, err := m.findPattern(); err != nil {
			return false, err
		}
		if m.foundBetterThan(catchAll, catchAllRank) {
			m.found.Cleaned = true
			m.found.Query = query
			return true, nil
		}
	}
	// The searches above have reused the memory of the catch-all's captures.
	m.setPath(asSent)
	return m.findPattern()
}

// foundBetterThan reports whether the link that findPattern found is asked before another, which may be nil.
func (m *match) foundBetterThan(other *Link, otherRank rank) bool {
	switch link := m.found.Link; {
	case link == nil || other == nil:
		return link != nil
	case link.Domain() != other.Domain():
		return link.Domain() != ""
	}
	return m.bestRank.compare(otherRank) < 0
}

// tolerate lets the search go on past a key that cannot be looked up and may not
// exist. That error counts only if no other link is found.
func (m *match) tolerate(err error) error {
	if err != nil && errors.Is(err, ErrUnknown) {
		m.unknown = err
		return nil
	}
	return err
}

// bestPattern returns the best of a domain's patterns that match, if any does.
func (m *match) bestPattern(domain string) (Candidate, error) {
	if domain != "" && m.hostSearched {
		return m.hostPattern, nil
	}
	index, err := m.indexOf(domain)
	var best Candidate
	for best = range m.matching(index) {
		break
	}
	if index != nil && m.patterns.path.TooCostly() {
		return Candidate{}, errTooCostly
	}
	if domain != "" {
		m.hostSearched = true
		m.hostPattern = best
	}
	return best, m.tolerate(err)
}

// best returns the best of a domain's patterns and forward_path slugs. It is
// settled without a link if the best is two slugs that it cannot choose between.
func (m *match) best(domain string) (best Candidate, settled bool, err error) {
	if best, err = m.bestPattern(domain); err != nil {
		return Candidate{}, false, err
	}
	m.bestRank = rank{}
	if best.Link != nil {
		m.bestRank, settled = rankOf(best.Link), true
	}
	for depth := maxForwardDepth; depth >= 0; depth-- {
		found, matches, err := m.prefix(domain, depth)
		r := rank{shape: forwardShapes[depth]}
		if found.Link != nil {
			r.priority = found.Link.plan.Priority
		}
		// A slug that cannot be looked up is taken to have the usual priority.
		if !matches && err == nil || settled && r.compare(m.bestRank) > 0 {
			continue
		}
		if err := m.tolerate(err); err != nil {
			return Candidate{}, false, err
		}
		if matches {
			best, m.bestRank = found, r
			settled = true
		}
	}
	return best, settled, nil
}

// prefix looks for a forward_path link whose slug is the path's first segments.
func (m *match) prefix(domain string, depth int) (found Candidate, settled bool, err error) {
	prefix, rest, ok := cutSegments(m.path, depth)
	if !ok || location.Climbs(rest) {
		return Candidate{}, false, nil
	}
	slug := location.UnescapePathInto(&m.decoded, prefix)
	key := m.fold(slug)
	names, err := m.lookUp(domain, key)
	if err != nil {
		return Candidate{}, false, err
	}
	// A segment of punctuation alone folds away, but it belongs to the forwarded path.
	lostSegment := depth > 0 && (key == "" || strings.Count(key, "/") < depth-1)
	if lostSegment && !slices.ContainsFunc(names, func(n Name) bool { return n.Slug == slug }) {
		return Candidate{}, false, nil
	}
	link, settled := choose(names, slug, true)
	return Candidate{Link: link, Rest: rest}, settled, nil
}

// whole tries the exact slug, and then the forgiven one. It is settled once a
// link is found, or two that it cannot choose between.
func (m *match) whole(slug string) (link *Link, settled bool, err error) {
	if slug == "" {
		slug = "/"
	}
	key := m.fold(slug)
	var found [2][]Name
	for i, domain := range m.domains {
		if i > 0 {
			// A pattern of the host's own shuts out the links for any host.
			if own, err := m.bestPattern(m.domains[0]); err != nil {
				return nil, false, err
			} else if own.Link != nil {
				break
			}
		}
		if found[i], err = m.lookUp(domain, key); err != nil {
			return nil, false, m.tolerate(err)
		}
		for _, name := range found[i] {
			if name.Slug == slug && slug != NotFoundSlug {
				return name.Link, true, nil
			}
		}
	}
	for _, names := range found {
		if link, settled := choose(names, slug, false); settled {
			return link, true, nil
		}
	}
	return nil, false, nil
}

func (m *match) lookUp(domain, key string) ([]Name, error) {
	if len(key) > maxKey {
		return nil, nil
	}
	return m.finder.Find(domain, key)
}

// choose picks among names that fold alike: the exact one, else the only link.
func choose(names []Name, slug string, forwarding bool) (link *Link, settled bool) {
	ambiguous := false
	for _, name := range names {
		switch {
		case name.Slug == NotFoundSlug || forwarding && !name.Link.plan.ForwardPath:
		case name.Slug == slug:
			return name.Link, true
		default:
			ambiguous = ambiguous || link != nil && link != name.Link
			link = name.Link
		}
	}
	if ambiguous {
		return nil, true
	}
	return link, link != nil
}

// cutSegments splits a path after its first n segments, if more follows.
func cutSegments(path string, n int) (prefix, rest string, ok bool) {
	end := -1
	for range n {
		next := strings.IndexByte(path[end+1:], '/')
		if next <= 0 {
			return "", "", false
		}
		end += 1 + next
	}
	return path[:max(end, 0)], path[end+1:], true
}

// fold is Fold, valid until the next call. It allocates nothing for capitals, and
// spends no time on what is too long to be any link's slug.
func (m *match) fold(slug string) string {
	if len(slug) > maxKey {
		return slug
	}
	lowered := append(m.lowered[:0], slug...)
	m.lowered = lowered
	for i, c := range lowered {
		switch {
		case c >= utf8.RuneSelf:
			return Fold(slug)
		case 'A' <= c && c <= 'Z':
			lowered[i] = c + 'a' - 'A'
		}
	}
	return trimPunctuation(nocopy.String(lowered))
}
