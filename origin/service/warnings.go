package service

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/origin/stored"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/keys"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

const (
	// maxFollowed bounds the destinations that are looked up in search of a loop.
	maxFollowed = 30
	// largeCopies is the size of all the copies of one list that draws a warning.
	largeCopies = 1 << 20
)

// check returns the warnings that a link adds to those of the links around it.
func (s *Service) check(links *finder, written store.Link) ([]api.Problem, error) {
	if s.Check == nil {
		return nil, nil
	}
	others := neighbours(links, written)
	if links.err != nil {
		return nil, links.err
	}
	old := s.warningsOf(others)
	added := slices.DeleteFunc(s.warningsOf(append(others, written)),
		func(warning api.Problem) bool { return slices.Contains(old, warning) })
	return added, nil
}

// hiddenBy warns of the links for any host whose visitors a new link takes on its own domain.
func hiddenBy(links *finder, written store.Link) (warnings []api.Problem) {
	for _, name := range written.Names() {
		if written.Domain == "" || name.Key.Slug == rules.PatternsKey {
			break
		}
		others, _ := links.Find("", name.Key.Slug) // a link that does not compile answers nobody
		for _, other := range others {
			warnings = append(warnings, api.Problem{Link: api.ID(written.ID), Field: "slug", Message: fmt.Sprintf(
				"on %s, this link now hides %q, which answers on any host", written.Domain, other.Slug)})
		}
	}
	return warnings
}

// neighbours returns the links whose slugs differ from the written one's only in what a
// match forgives, and those that its destinations lead to.
func neighbours(links *finder, written store.Link) []store.Link {
	for _, name := range written.Names() {
		_, _ = links.Find(name.Key.Domain, name.Key.Slug) // a link that does not compile is left out
	}
	evaluator := links.compiler.NewEvaluator()
	followed := 0
	follow := func(from store.Link) {
		for _, text := range stored.Texts(from.Spec) {
			to, err := url.Parse(text)
			if err != nil || followed == maxFollowed {
				continue
			}
			if to.Host == "" && strings.HasPrefix(text, "/") || links.HasDomain(rules.CanonicalHost(to.Host)) {
				followed++
				evaluator.Decide(links, &rules.Request{Host: cmp.Or(to.Host, from.Domain), Path: to.EscapedPath(), Now: now()})
			}
		}
	}
	follow(written)
	for i := 0; i < len(links.met); i++ { //nolint:intrange // follow adds to the list
		if links.met[i].ID != written.ID {
			follow(links.met[i])
		}
	}
	return slices.DeleteFunc(links.met, func(link store.Link) bool { return link.ID == written.ID })
}

// warningsOf checks links as the file that export would make of them.
func (s *Service) warningsOf(links []store.Link) (warnings []api.Problem) {
	if len(links) == 0 {
		return nil
	}
	set, err := s.asFile(links)
	if err != nil {
		s.Log.Warn("a link could not be checked for warnings", "error", err)
		return nil
	}
	for _, found := range s.Check(set) {
		warning := placeOf(set, found.Position)
		warning.Message = found.Message
		warnings = append(warnings, warning)
	}
	return warnings
}

func (s *Service) asFile(links []store.Link) (*linkfile.Set, error) {
	written := make([]linkwriter.Link, len(links))
	for i, link := range links {
		spec, err := linkfile.ParseLink(link.Spec)
		if err != nil {
			return nil, err
		}
		spec.Tests = nil
		written[i] = linkwriter.Link{Domain: link.Domain, Slug: link.Slug, Spec: spec}
	}
	var file bytes.Buffer
	if err := linkwriter.Write(&file, written); err != nil {
		return nil, err
	}
	return linkfile.Loader{Compiler: s.Compiler, KeepSpecs: true}.Parse("stored links", file.Bytes())
}

// placeOf returns the link, and the field of it, that starts last before a position.
func placeOf(set *linkfile.Set, at linkfile.Position) (place api.Problem) {
	compare := func(a, b linkfile.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }
	var best linkfile.Position
	for _, entry := range set.Entries {
		fields := append([]string{""}, linkKeys...)
		for i := range entry.Spec.Rules {
			fields = append(fields, fmt.Sprintf("rules[%d]", i))
		}
		for _, field := range fields {
			if start := entry.Diagnose(field, "").Position; compare(start, at) <= 0 && compare(start, best) > 0 {
				best = start
				place = api.Problem{Link: api.ID{Domain: entry.Link.Domain(), Slug: entry.Link.Slug()}, Field: field}
			}
		}
	}
	return place
}

var linkKeys = slices.Sorted(maps.Keys(keys.Of[rules.Spec]()))

func listBytes(spec *rules.Spec) map[string]int {
	if len(spec.Lists) == 0 {
		return nil
	}
	sizes := map[string]int{}
	for name, list := range spec.Lists {
		for _, item := range list.Items() {
			sizes[name] += len(item) + len(`"",`)
		}
	}
	return sizes
}

// copiedLists adds up the lists of a write by their names, since each stored link has its own copy.
type copiedLists map[string]listCopies

type listCopies struct {
	first        api.ID
	links, bytes int
}

func (lists copiedLists) add(d *draft) {
	for name, size := range d.ListBytes {
		list := lists[name]
		lists[name] = listCopies{cmp.Or(list.first, api.ID(d.ID)), list.links + 1, list.bytes + size}
	}
}

// warnings names the lists that take much room.
func (lists copiedLists) warnings() (warnings []api.Problem) {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if list := lists[name]; list.links > 1 && list.bytes >= largeCopies {
			warnings = append(warnings, api.Problem{Link: list.first, Field: "lists." + name, Message: fmt.Sprintf(
				"%d links each store a copy of this list, %s in all, in the database and in each Redis; "+
					"shorten it, or use it in fewer links",
				list.links, humanize.Bytes(uint64(list.bytes)))})
		}
	}
	return warnings
}
