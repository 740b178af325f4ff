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

type listing struct {
	// Links has the names of Rows.
	Links   []string `json:"links"`
	Rows    []listed `json:"rows"`
	Matches int      `json:"matches"`
	// HasChosen says whether the link that the page shows still exists.
	HasChosen bool `json:"hasChosen"`
}

type listed struct {
	Name   string `json:"name"`
	Domain string `json:"domain"`
	Slug   string `json:"slug"`
	Title  string `json:"title"`
	// Path is set if the search was a URL that leads to the link. It is the path to try.
	Path string `json:"path"`
}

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

func (e *entry) listed() listed {
	return listed{Name: e.name, Domain: e.link.Domain(), Slug: e.link.Slug(), Title: e.title}
}

// list returns the links that fit a search or, if text is "", the first of all.
func (c *catalog) list(text, chosen string) listing {
	found := listing{Links: []string{}, Rows: []listed{}, HasChosen: c.byName[chosen] != nil}
	var rows []listed
	if text == "" {
		rows, found.Matches = c.browse(chosen)
	} else {
		rows, found.Matches = c.search(text)
	}
	for _, row := range rows[:min(len(rows), listedLinks)] {
		found.Rows = append(found.Rows, row)
		found.Links = append(found.Links, row.Name)
	}
	return found
}

// browse returns the first links, and the chosen one wherever it stands.
func (c *catalog) browse(chosen string) (rows []listed, matches int) {
	for i := range min(len(c.entries), listedLinks) {
		rows = append(rows, c.entries[i].listed())
	}
	if e, _ := c.named(chosen); e != nil && !slices.Contains(rows, e.listed()) {
		rows = slices.Insert(rows, 0, e.listed())
	}
	return rows, len(c.entries)
}

// search finds the links with that text in their slug, an alias, their title or their
// domain, the best first. A short URL, or a path, also finds the link that it leads to.
func (c *catalog) search(text string) (rows []listed, matches int) {
	var path string
	first := c.byName[text]
	if first == nil {
		first, path = c.reachedBy(text)
	}
	var byFit [noFit][]listed
	if first != nil {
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
		if fit == noFit || e == first {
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
