package importers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// routing turns lines into links. In a redirect table a request tries every line that matches it,
// in order. In Turnout it finds only one link: a slug, or else the best pattern. So each link
// gets, as its rules, every line that could take its requests: given "/docs/* A Country=de" and
// then "/docs/api B", the link docs/api sends Germans to A and everyone else to B.
//
// The patterns are made first (regions.go), and then the slugs (slugs.go).
type routing struct {
	*collection
	// literals has the routes for one path, by its folded slug. patterns has the others.
	literals map[address][]*route
	patterns finder[*route]
	// hasAnyHost is set if some route has no domain.
	hasAnyHost bool

	regions     []*region
	regionByKey map[address]*region
	trees       map[string]*pattern.Tree
	// kept has the regions that become links.
	kept finder[*region]

	// slugs has the slugs made so far, by their folded form.
	slugs map[address][]*slugLink
	// probes are paths at which the patterns may not answer as the source does.
	probes []probe

	written    []orderedLink
	lastStatus int
	// work counts comparisons, since overlapping lines can need one for each pair.
	work int
}

// orderedLink is a link, and the place of its line among the others.
type orderedLink struct {
	linkwriter.Link
	order int
}

// maxWork is in comparisons of a path with a pattern. One of two patterns costs overlapWork.
const (
	maxWork     = 20_000_000
	overlapWork = 20
)

func (r *routing) exhausted() bool { return r.work > maxWork || r.full() }

func (c *collection) addRoutes() error {
	r := &routing{
		collection: c, literals: map[address][]*route{}, regionByKey: map[address]*region{},
		trees: map[string]*pattern.Tree{}, slugs: map[address][]*slugLink{},
	}
	r.patterns.work, r.kept.work = &r.work, &r.work
	routes := r.admitRoutes()
	r.spareDestinations(routes)
	r.makeRegions()
	r.makeSlugs(routes)
	r.writeRegions()
	r.listMisanswered(routes)
	r.listLoops(routes)
	r.writePaused()
	r.listUnreached()
	if r.work > maxWork {
		return errors.New("too many of these lines overlap one another to keep their order; import the files apart")
	}
	slices.SortStableFunc(r.written, func(a, b orderedLink) int { return a.order - b.order })
	for _, link := range r.written {
		c.links = append(c.links, link.Link)
	}
	return nil
}

// admitRoutes numbers the routes in the order in which the source tries them, and files them.
func (r *routing) admitRoutes() (routes []*route) {
	for _, l := range r.lines {
		if l.refusal == nil && !l.isPaused() {
			routes = append(routes, l.routes...)
		}
	}
	slices.SortStableFunc(routes, func(a, b *route) int { return cmp.Compare(a.rank, b.rank) })
	for i, rt := range routes {
		rt.order = i
		r.hasAnyHost = r.hasAnyHost || rt.domain == ""
		if rt.area == nil {
			key := foldedAddress(rt.domain, rt.shape[0].text)
			r.literals[key] = append(r.literals[key], rt)
		}
	}
	for _, rt := range routes {
		if rt.area == nil {
			continue
		}
		if err := r.addRegion(rt.domain, rt.area, rt); err != nil {
			rt.refusal = err
		} else {
			r.patterns.add(rt.domain, rt.area.paths, rt)
		}
	}
	return routes
}

func foldedAddress(domain, path string) address {
	return address{domain: domain, slug: rules.Fold(slugOf(path))}
}

func byOrder(a, b *route) int { return a.order - b.order }

// write adds a link that tries these steps.
func (r *routing) write(a address, spec rules.Spec, steps []step, owner *route) {
	if _, err := r.compiler.Compile(a.domain, a.slug, &spec); err != nil {
		r.reportLoss(owner.at, "%q is left out at %s: %v", owner.source, a, err)
		owner.listed = true
		return
	}
	for _, s := range steps {
		s.reached = true
		switch passes := spec.ForwardQuery == nil; {
		case s.to != "" && passes && !s.keepsQuery:
			r.reportOnce(s.line, "%q now passes the visitor's query on at %s, because another line there does", s.source, a)
		case s.to != "" && !passes && s.keepsQuery:
			r.reportOnce(s.line, "%q now drops the visitor's query at %s, because another line there matches it", s.source, a)
		case s.details.isBounded() && len(steps) > 1:
			r.reportOnce(s.line, "the dates of %q now also hold for the other lines at %s", s.source, a)
		}
	}
	if len(steps) == 1 && steps[0].area == nil && steps[0].details.addAlias(a, &spec) {
		return
	}
	// A link that never redirects takes its neighbour's status, so that it need not name one of its own.
	spec.Status = cmp.Or(spec.Status, r.lastStatus)
	r.lastStatus = spec.Status
	r.size += 1 + len(spec.Rules)
	comment := ""
	if owner.isPaused() && owner.details.reason != "" {
		comment = "Disabled: " + owner.details.reason
	}
	r.written = append(
		r.written,
		orderedLink{linkwriter.Link{Domain: a.domain, Slug: a.slug, Spec: &spec, Comment: comment}, owner.number},
	)
}

func (c *collection) reportOnce(l *line, format string, args ...any) {
	if !l.listed {
		c.reportLoss(l.at, format, args...)
	}
	l.listed = true
}

// listMisanswered reports the lines that lose a path of their own to another line. Patterns ignore
// letter case, so they can overlap where the source's lines did not.
func (r *routing) listMisanswered(routes []*route) {
	for _, rt := range routes {
		if rt.area == nil || rt.refusal != nil || rt.listed || r.exhausted() {
			continue
		}
		path := rt.example()
		want := r.sourceSteps(rt.domain, path)
		own := slices.IndexFunc(want, func(s step) bool { return s.route == rt })
		if own < 0 {
			continue
		}
		if have := r.turnoutSteps(rt.domain, path); !slices.ContainsFunc(have, want[own].answersLike) {
			r.reportOnce(rt.line, "%q loses paths to a line that differs in letter case or a final slash%s", rt.source,
				describe(rt.domain+escapePath(path), have, rt.at))
		}
	}
}

// listUnreached reports the lines that no link answers for, and says where their visitors go.
func (r *routing) listUnreached() {
	for _, l := range r.lines {
		if l.refusal == nil && (l.reached || l.listed) || r.exhausted() {
			continue
		}
		outcome, repeats := "", len(l.routes) > 0
		cause := "another line always answers first"
		for _, rt := range l.routes {
			path := rt.example()
			steps := r.turnoutSteps(rt.domain, path)
			own, takes := rt.stepAt(path)
			if !takes || !slices.ContainsFunc(steps, own.answersLike) {
				repeats = false
				if l.details != nil && len(steps) == 1 && steps[0].area == nil {
					cause = steps[0].at.String() + " already has that slug, and answers differently"
				}
				outcome = cmp.Or(outcome, describe(rt.domain+escapePath(path), steps, l.at))
			}
		}
		switch {
		case l.refusal != nil:
			r.reportLoss(l.at, "%q is left out: %v%s", l.source, l.refusal, outcome)
		case !repeats:
			r.reportLoss(l.at, "%q is left out: %s%s", l.source, cause, outcome)
		case l.details != nil:
			r.note("links that are given twice, and answer alike, are written once")
		}
	}
}

// describe says where a request goes, for the message about a line.
func describe(request string, steps []step, about place) string {
	if !answers(steps) {
		return "; " + request + " is now not found"
	}
	s := steps[len(steps)-1]
	by := s.at.String()
	if s.at.file == about.file {
		by = fmt.Sprint("line ", s.at.line)
	}
	if s.to == "" {
		return fmt.Sprintf("; %s now gets status %d, by %s", request, s.status, by)
	}
	return fmt.Sprintf("; %s now goes to %s, by %s", request, strings.ReplaceAll(s.to, "$${", "${"), by)
}

// finder finds the few items whose paths may overlap a set. Add all of them before the first search.
type finder[T any] struct {
	domains  []string
	byDomain map[string]*domainItems[T]
	work     *int
}

type domainItems[T any] struct {
	items []T
	sets  []*pathset.Set
	index *pathset.Index
}

func (f *finder[T]) add(domain string, paths *pathset.Set, item T) {
	if f.byDomain == nil {
		f.byDomain = map[string]*domainItems[T]{}
	}
	s := f.byDomain[domain]
	if s == nil {
		s = &domainItems[T]{}
		f.byDomain[domain] = s
		f.domains = append(f.domains, domain)
	}
	s.items = append(s.items, item)
	s.sets = append(s.sets, paths)
}

// near searches one domain, and returns its items in the order in which they were added.
func (f *finder[T]) near(domain string, paths *pathset.Set) (items []T) {
	s := f.byDomain[domain]
	if s == nil {
		return nil
	}
	if s.index == nil {
		s.index = pathset.NewIndex(s.sets)
	}
	for _, i := range s.index.Near(paths) {
		items = append(items, s.items[i])
	}
	*f.work += 1 + len(items)
	return items
}

// nearPath is near for one decoded path.
func (f *finder[T]) nearPath(domain, path string) []T {
	if f.byDomain[domain] == nil {
		return nil
	}
	return f.near(domain, pathset.Exactly(slugOf(path)))
}

// andAnyHost returns the domains whose lines apply on one.
func andAnyHost(domain string) []string { return slices.Compact([]string{domain, ""}) }
