package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules"
)

// maxFound bounds the links beside which a written one is checked for warnings. Only
// a domain's patterns can be that many.
const maxFound = 300

// finder is the links within a scope, as a write in progress sees them. It implements rules.Finder.
type finder struct {
	ctx      context.Context
	view     store.Reader
	compiler *rules.Compiler
	scope    store.Scope
	read     map[origin.Key]origin.Snapshot
	compiled map[store.ID]*rules.Link
	// patterns has each domain's, which are slow to index.
	patterns map[string][]rules.Name
	domains  map[string]bool
	// found has the stored links that Find has compiled, in that order.
	found []store.Link
	// err is the database's first failure, which is not the fault of a test.
	err error
}

func newFinder(ctx context.Context, view store.Reader, compiler *rules.Compiler, scope store.Scope) *finder {
	return &finder{
		ctx: ctx, view: view, compiler: compiler, scope: scope,
		read: map[origin.Key]origin.Snapshot{}, compiled: map[store.ID]*rules.Link{}, domains: map[string]bool{"": false},
		patterns: map[string][]rules.Name{},
	}
}

func (f *finder) HasDomain(domain string) bool {
	has, known := f.domains[domain]
	if !known && f.err == nil && f.scope.Has(domain) && store.ValidText(domain) {
		has, f.err = f.view.HasDomain(f.ctx, domain)
		f.domains[strings.Clone(domain)] = has
	}
	return has
}

func (f *finder) Find(domain, folded string) (names []rules.Name, err error) {
	if !f.scope.Has(domain) {
		return nil, nil
	}
	if names, indexed := f.patterns[domain]; indexed && folded == rules.PatternsKey {
		return names, nil
	}
	var links []*rules.Link
	key := origin.Key{Domain: strings.Clone(domain), Slug: strings.Clone(folded)}
	for _, source := range f.snapshot(key).Links {
		id := store.ID{Domain: key.Domain, Slug: source.Slug}
		if f.compiled[id] == nil {
			if f.compiled[id], err = source.Compile(f.compiler, key.Domain); err != nil {
				return nil, err
			}
			if len(f.found) < maxFound {
				f.found = append(f.found, store.Link{ID: id, Spec: source.Spec})
			}
		}
		links = append(links, f.compiled[id])
	}
	names, _ = rules.NamesUnder(key.Slug, links) // the limits are checked for each write
	if key.Slug == rules.PatternsKey {
		f.patterns[key.Domain] = names
	}
	return names, f.err
}

func (f *finder) snapshot(key origin.Key) origin.Snapshot {
	if store.ValidText(key.Slug) {
		f.readKeys([]origin.Key{key})
	}
	return f.read[key]
}

// readKeys reads those of the keys that it has not read yet, in one query.
func (f *finder) readKeys(keys []origin.Key) {
	keys = slices.DeleteFunc(keys, func(key origin.Key) bool {
		_, known := f.read[key]
		return known
	})
	if len(keys) > 0 && f.err == nil {
		var found map[origin.Key]origin.Snapshot
		found, f.err = f.view.Snapshots(f.ctx, keys)
		maps.Copy(f.read, found)
	}
}

// forget frees what it has read and compiled, except the indexes of patterns.
func (f *finder) forget() {
	clear(f.read)
	clear(f.compiled)
	f.found = nil
}

// know takes links that were just written as they are compiled, and reads what shares their names.
func (f *finder) know(written []*draft) {
	var keys []origin.Key
	for _, d := range written {
		f.compiled[d.ID] = d.compiled
		for _, name := range d.Names() {
			keys = append(keys, name.Key)
			if d.Domain != "" && f.scope.Has("") {
				keys = append(keys, origin.Key{Slug: name.Key.Slug})
			}
		}
	}
	f.readKeys(keys)
}
