package rules

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// Candidate is a link that a request is put to.
type Candidate struct {
	Link *Link
	// Rest is the part of the path that the link forwards.
	Rest string
	// Captures is what the link's pattern took from the path.
	Captures []Capture
	// Cleaned is set if the path finds the link only once debris is taken from
	// it. Query is then the part of the debris that was meant as a query.
	Cleaned bool
	Query   string
}

// Candidates returns the links that are asked in turn for a path, as sent, until
// one has an answer: the link that matches, and then the not_found links. It
// runs no rules.
func Candidates(links Finder, host, path string) ([]Candidate, error) {
	var m match
	m.begin(links, host, path)
	var all []Candidate
	for {
		err := m.next()
		if m.found.Link == nil {
			return all, err
		}
		all = append(all, m.found)
	}
}

// Match returns the link that is asked first for a path, as sent, and the part
// of the path that it would forward. It runs no rules. The link is nil if the
// request goes straight to not_found.
func Match(links Finder, host, path string) (link *Link, rest string, err error) {
	var m match
	m.begin(links, host, path)
	err = m.find()
	return m.found.Link, m.found.Rest, err
}

// Outranked returns the patterns and forward_path links that also match a path,
// but are not asked because a better link does.
func Outranked(links Finder, host, path string) (outranked []*Link, err error) {
	var m match
	m.begin(links, host, path)
	if err := m.find(); err != nil {
		return nil, err
	}
	winner := m.found
	for _, domain := range m.domains {
		index, err := m.indexOf(domain)
		if m.tolerate(err) != nil {
			return nil, err
		}
		for found := range m.matching(index) {
			outranked = append(outranked, found.Link)
		}
		for depth := maxForwardDepth; depth >= 0; depth-- {
			if found, _, _ := m.prefix(domain, depth); found.Link != nil { // one that cannot be looked up is left out
				outranked = append(outranked, found.Link)
			}
		}
	}
	return slices.DeleteFunc(outranked, func(link *Link) bool { return link == winner.Link }), nil
}

// match is the search for one request's candidates. It can be reused.
type match struct {
	finder Finder
	// domains holds the request's host, if it has links, and then "" for any host.
	domains    []string
	hostAndAny [2]string
	path       string // as sent, without its leading slash
	// found is the result of find and next, which is too large to be returned cheaply.
	found Candidate
	// searched is set once the path has been looked up. fallbacks then has the
	// domains whose not_found link is still to be asked.
	searched  bool
	fallbacks []string
	// unknown is the last ErrUnknown that the search went past.
	unknown error
	// hostPattern is the best of the host's own patterns, once hostSearched is set.
	hostSearched bool
	hostPattern  Candidate
	// bestRank is that of the link that best last returned.
	bestRank rank

	decoded, lowered []byte
	patterns         patternSearch
}

func (m *match) begin(links Finder, host, path string) {
	m.finder = links
	m.setPath(strings.TrimPrefix(path, "/"))
	m.hostAndAny[0] = CanonicalHost(host)
	m.domains = m.hostAndAny[1:]
	if links.HasDomain(m.hostAndAny[0]) {
		m.domains = m.hostAndAny[:]
	}
	m.searched = false
	m.patterns.path.ResetWork()
	m.unknown = nil
	m.fallbacks = m.domains
}

func (m *match) setPath(path string) {
	m.path = path
	m.hostSearched = false
}

// next sets found to the next link to ask. Its Link is nil after the last, or with an error.
func (m *match) next() (err error) {
	if m.searched {
		m.found = Candidate{}
	} else {
		m.searched = true
		err = m.find()
	}
	for err == nil && m.found.Link == nil && len(m.fallbacks) > 0 {
		m.found, err = m.notFound(m.fallbacks[0])
		m.fallbacks = m.fallbacks[1:]
	}
	return err
}

// notFound returns the not_found link of a domain, if it has one.
func (m *match) notFound(domain string) (Candidate, error) {
	names, err := m.finder.Find(domain, NotFoundSlug)
	for _, name := range names {
		if name.Slug != NotFoundSlug {
			continue
		}
		// Programs ask for these by themselves, and must not be given a page for people.
		if visitor.IsSiteFile(m.path) && !name.Link.passesPathOn() {
			return Candidate{}, nil
		}
		if name.Link.plan.ForwardPath && !location.Climbs(m.path) {
			return Candidate{Link: name.Link, Rest: m.path}, nil
		}
		return Candidate{Link: name.Link}, nil
	}
	return Candidate{}, err
}
