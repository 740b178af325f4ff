package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// nameIndex finds the names, of either side, whose paths may overlap some others.
type nameIndex struct {
	tables [2]*rules.Table
	// ranked is set if there is any pattern or priority. If not, the index is empty.
	ranked   bool
	patterns map[string]*pattern.Pattern
	// shapes is equal for the patterns that differ only in their captures' names.
	shapes map[string]string
	// wide has each domain's patterns and forward_path slugs.
	wide map[string]*nameList
	// anyHost has the slugs for any host, once they are needed.
	anyHost *nameList
	tails   map[int][]*pathset.Set
}

// nameList is some names, and the paths that each matches.
type nameList struct {
	slugs []string
	sets  []*pathset.Set
	known map[string]bool
	index *pathset.Index
}

// add adds a name, unless one with that key is there.
func (s *nameList) add(key, slug string, paths func() *pathset.Set) {
	if !s.known[key] {
		s.known[key] = true
		s.slugs = append(s.slugs, slug)
		s.sets = append(s.sets, paths())
	}
}

func (s *nameList) near(set *pathset.Set) []int {
	if s == nil {
		return nil
	}
	if s.index == nil {
		s.index = pathset.NewIndex(s.sets)
	}
	return s.index.Near(set)
}

func newNameIndex(tables [2]*rules.Table) *nameIndex {
	a := &nameIndex{
		shapes:   map[string]string{},
		tables:   tables,
		patterns: map[string]*pattern.Pattern{},
		wide:     map[string]*nameList{},
		tails:    map[int][]*pathset.Set{},
	}
	a.eachLink(func(link *rules.Link) { a.ranked = a.ranked || link.IsPattern() || link.Plan().Priority != 0 })
	if !a.ranked {
		return a
	}
	a.eachLink(func(link *rules.Link) {
		if !link.IsPattern() && (!link.Plan().ForwardPath || link.Slug() == rules.NotFoundSlug) {
			return
		}
		if a.wide[link.Domain()] == nil {
			a.wide[link.Domain()] = &nameList{known: map[string]bool{}}
		}
		wide, text := a.wide[link.Domain()], link.Slug()
		if !link.IsPattern() {
			for _, n := range link.Names() {
				wide.add(n.Slug, n.Slug, func() *pathset.Set { return pathset.Forwarding(n.Slug) })
			}
			return
		}
		if a.patterns[text] == nil {
			a.patterns[text] = audience.PatternOf(link)
			a.shapes[text] = shapeOf(a.patterns[text])
		}
		wide.add(a.shapes[text], text, func() *pathset.Set { return pathset.Of(a.patterns[text]) })
	})
	return a
}

func shapeOf(p *pattern.Pattern) string {
	var shape strings.Builder
	for _, segment := range p.Segments {
		shape.WriteByte('/')
		for _, part := range segment.Parts {
			fmt.Fprintf(&shape, "%q%t", part.Literal, part.Rest)
			if part.Expression != nil {
				fmt.Fprintf(&shape, "%q", part.Expression)
			}
		}
	}
	return shape.String()
}

func (a *nameIndex) eachLink(visit func(*rules.Link)) {
	for _, table := range a.tables {
		for i := range table.Len() {
			visit(table.Link(i))
		}
	}
}

// slugsForAnyHost returns those that may have a spelling in the set.
func (a *nameIndex) slugsForAnyHost(set *pathset.Set) (slugs []string) {
	if a.anyHost == nil {
		a.anyHost = &nameList{known: map[string]bool{}}
		a.eachLink(func(link *rules.Link) {
			if link.Domain() == "" && !link.IsPattern() && link.Slug() != rules.NotFoundSlug {
				for _, n := range link.Names() {
					a.anyHost.add(n.Slug, n.Slug, func() *pathset.Set { return pathset.Spellings(n.Slug) })
				}
			}
		})
	}
	for _, i := range a.anyHost.near(set) {
		slugs = append(slugs, a.anyHost.slugs[i])
	}
	return slugs
}

// overlapping returns the patterns and forward_path slugs that may match a set's paths on a host.
func (a *nameIndex) overlapping(host string, set *pathset.Set) (slugs []string, sets []*pathset.Set) {
	for _, domain := range slices.Compact([]string{host, ""}) {
		s := a.wide[domain]
		for _, i := range s.near(set) {
			slugs = append(slugs, s.slugs[i])
			sets = append(sets, s.sets[i])
		}
	}
	return slugs, sets
}

// tailDepth returns how many segments stand before the rest that ends a name's paths, or -1 if none does.
func (a *nameIndex) tailDepth(slug string) int {
	if p := a.patterns[slug]; p != nil {
		if p.Segments[len(p.Segments)-1].Kind != pattern.Rest {
			return -1
		}
		return p.RestAt
	}
	if key := rules.Fold(slug); key != "" && slug != rules.NotFoundSlug {
		return strings.Count(key, "/") + 1
	}
	return 0
}

// tailKinds returns sets that tell apart a rest at that depth that is empty, one
// that starts with a slash, and any other. They are forwarded in different ways.
func (a *nameIndex) tailKinds(depth int) []*pathset.Set {
	if a.tails[depth] == nil {
		before := fmt.Sprintf("(/[^/]*){%d}/", depth)
		a.tails[depth] = []*pathset.Set{pathset.Matching(before + "[^/].*"), pathset.Matching(before + "/.*")}
	}
	return a.tails[depth]
}
