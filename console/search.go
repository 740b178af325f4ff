package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// listedLinks is how many links the page gets at once.
const listedLinks = 200

// How well a link fits a search, the best first.
const (
	isSlug = iota
	startsSlug
	inSlug
	elsewhere
	noFit
)

func (e *entry) index() {
	e.slugs = "\n"
	e.words = e.title
	for _, name := range e.link.Names() {
		e.slugs += strings.TrimPrefix(name.Slug, "/") + "\n"
		if e.link.Domain() != "" {
			e.words += "\n" + rules.Label(e.link.Domain(), name.Slug)
		}
	}
	if e.link.Slug() == rules.NotFoundSlug {
		e.slugs += "not_found\n"
	}
	e.slugs = strings.ToLower(e.slugs)
	e.words = strings.ToLower(e.words)
}

func (e *entry) fit(text string) int {
	if !strings.Contains(e.slugs, text) {
		if strings.Contains(e.words, text) {
			return elsewhere
		}
		return noFit
	}
	switch {
	case strings.Contains(e.slugs, "\n"+text+"\n"):
		return isSlug
	case strings.Contains(e.slugs, "\n"+text):
		return startsSlug
	}
	return inSlug
}

// list returns the links that fit a search or, without one, the first of all.
func (c *catalog) list(query listQuery) listing {
	found := listing{Links: []string{}, Rows: []listed{}, HasChosen: c.byName[query.chosen] != nil}
	var rows []listed
	if query.text == "" && query.domain == nil && query.tag == "" {
		rows, found.Matches = c.browse(query.chosen)
	} else {
		rows, found.Matches = c.search(query)
	}
	for _, row := range rows[:min(len(rows), listedLinks)] {
		found.add(row)
	}
	return found
}

// passes reports whether a link has the query's domain and tag.
func (q listQuery) passes(e *entry) bool {
	return (q.domain == nil || *q.domain == e.link.Domain()) &&
		(q.tag == "" || e.link.Plan().Tags != 0 && slices.Contains(e.listed().Tags, q.tag))
}

// browse returns the first links, and the chosen one wherever it stands.
func (c *catalog) browse(chosen string) (rows []listed, matches int) {
	for i := range min(len(c.entries), listedLinks) {
		rows = append(rows, c.entries[i].listed())
	}
	if e, _ := c.named(
		chosen,
	); e != nil &&
		!slices.ContainsFunc(rows, func(row listed) bool { return row.Name == e.name }) {
		rows = slices.Insert(rows, 0, e.listed())
	}
	return rows, len(c.entries)
}

// search finds the links with that text in their slug, an alias, their title or their
// domain, the best first. A short URL, or a path, also finds the link that it leads to.
func (c *catalog) search(query listQuery) (rows []listed, matches int) {
	text := query.text
	var path string
	first := c.byName[text]
	if first == nil {
		first, path = c.reachedBy(text)
	}
	var byFit [noFit][]listed
	if first != nil && query.passes(first) {
		row := first.listed()
		row.Path = path
		if path != "" && first.link.Slug() == rules.NotFoundSlug { // it may be a slug that is half typed
			byFit[elsewhere] = []listed{row}
		} else {
			rows = append(rows, row)
		}
		matches++
	}
	text = strings.ToLower(cmp.Or(strings.TrimPrefix(text, "/"), text))
	for i := range c.entries {
		e := &c.entries[i]
		fit := e.fit(text)
		if fit == noFit || e == first || !query.passes(e) {
			continue
		}
		matches++
		if len(byFit[fit]) < listedLinks {
			byFit[fit] = append(byFit[fit], e.listed())
		}
	}
	return append(rows, slices.Concat(byFit[:]...)...), matches
}

// reachedBy returns the link that a URL or a path is put to, and what to try on it.
func (c *catalog) reachedBy(text string) (reached *entry, path string) {
	host, _, hasPath := strings.Cut(text, "/")
	if hasPath && strings.Contains(host, ".") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" && !strings.HasPrefix(text, "/") {
		return nil, ""
	}
	candidates, _ := rules.Candidates(c.table, u.Host, cmp.Or(u.EscapedPath(), "/")) // a Table never fails
	if candidates == nil {
		return nil, ""
	}
	link := candidates[0].Link
	if link.Domain() == "" && u.Host != "" {
		return c.entryOf(link), "https://" + u.Host + u.RequestURI()
	}
	return c.entryOf(link), u.RequestURI()
}
