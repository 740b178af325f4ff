package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// entry is a link, and what the page says about it.
type entry struct {
	link  *rules.Link
	title string
	spec  []byte
	// meta is set only in a Console.
	meta api.Meta
	// written is nil for a link from an origin.
	written *linkfile.Entry
	// unusable says why a stored link does not compile here. link then only holds its place.
	unusable error

	// name is what the page and its URL call the link: SLUG or HOST/SLUG.
	name string
	// slugs has the slug and the aliases, each between newlines, and words has all
	// else that a search looks at. Both are in lower case.
	slugs, words string
}

// catalog is a fixed set of links, by name.
type catalog struct {
	table   *rules.Table
	entries []entry
	domains []string
	byName  map[string]*entry
	byLink  map[*rules.Link]*entry
	// partial is set if the origin keeps the links without a domain from this token.
	partial bool
	// locating guards the entries' Diagnose, which is not safe for concurrent use.
	locating sync.Mutex
}

// newCatalog takes the entries over.
func newCatalog(entries []entry) *catalog {
	links := make([]*rules.Link, len(entries))
	for i := range entries {
		links[i] = entries[i].link
	}
	c := &catalog{
		table:   rules.NewTable(links),
		entries: entries,
		byName:  make(map[string]*entry, len(entries)),
		byLink:  make(map[*rules.Link]*entry, len(entries)),
	}
	domains := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		e.link = c.table.Link(i)
		e.name = e.link.String()
		// A pattern can be spelled like a slug, and a slug like HOST/SLUG.
		for n := 2; c.byName[e.name] != nil; n++ {
			e.name = fmt.Sprintf("%s (%d)", e.link, n)
		}
		e.index()
		c.byName[e.name] = e
		c.byLink[e.link] = e
		domains[e.link.Domain()] = true
	}
	delete(domains, "")
	c.domains = slices.Sorted(maps.Keys(domains))
	return c
}

func idOf(link *rules.Link) api.ID { return api.ID{Domain: link.Domain(), Slug: link.Slug()} }

// entryOf returns the entry of a link that the table gave.
func (c *catalog) entryOf(link *rules.Link) *entry {
	return c.byLink[c.table.Named(link.Domain(), link.Slug())]
}

// named returns the link of that name, or nil. If the name is one of its aliases, it returns that too.
func (c *catalog) named(name string) (found *entry, alias string) {
	if found := c.byName[name]; found != nil {
		return found, ""
	}
	if link := c.table.Named("", name); link != nil {
		return c.entryOf(link), name
	}
	host, slug, _ := strings.Cut(name, "/")
	slug = cmp.Or(slug, "/")
	if link := c.table.Named(host, slug); link != nil && host != "" {
		return c.entryOf(link), slug
	}
	return nil, ""
}

// find is named, with an error that suggests another name.
func (c *catalog) find(name string) (found *entry, alias string, err error) {
	if found, alias := c.named(name); found != nil {
		return found, alias, nil
	}
	names := make([]string, len(c.entries))
	for i := range c.entries {
		names[i] = c.entries[i].name
	}
	if closest := suggest.Closest(name, names); closest != "" {
		return nil, "", fmt.Errorf("there is no link %q%s", name, suggest.Mean(closest))
	}
	return nil, "", fmt.Errorf("there is no link %q; it may have been renamed or deleted", name)
}

// compileEntry gives a link that does not compile here a stand-in with the same paths.
// Otherwise another link would seem to answer for it.
func compileEntry(compiler *rules.Compiler, id api.ID, spec []byte) (entry, error) {
	link, fault := origin.Stored{Slug: id.Slug, Spec: spec}.Compile(compiler, id.Domain)
	if fault == nil {
		return entry{link: link, title: titleOf(spec), spec: spec}, nil
	}
	var paths struct {
		Aliases     []string
		Pattern     bool
		ForwardPath bool `json:"forward_path"`
		Priority    int
	}
	unusable := fmt.Errorf("%s cannot be tried with this build of Turnout: %w", id, fault)
	if json.Unmarshal(spec, &paths) != nil {
		return entry{}, unusable
	}
	link, err := compiler.Compile(id.Domain, id.Slug, &rules.Spec{
		To: "https://unusable.invalid/", Aliases: paths.Aliases, Pattern: paths.Pattern,
		ForwardPath: paths.ForwardPath, Priority: paths.Priority,
	})
	if err != nil {
		return entry{}, unusable
	}
	return entry{link: link, title: titleOf(spec), spec: spec, unusable: unusable}, nil
}
