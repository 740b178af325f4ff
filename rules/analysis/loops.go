package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
)

const (
	// maxSteps and maxCycles bound the search from one link.
	maxSteps  = 2000
	maxCycles = 32
	// laps is how often a URL that keeps growing must come round. Browsers give up sooner.
	laps = 25
)

// loops finds the cycles among destinations, and warns of those round which the
// evaluator does send some visitor.
func (c *checker) loops() map[*rules.Link][]finding {
	g := newGraph(c.set.Table, c.solver)
	found := map[*rules.Link][]finding{}
	looping := map[*rules.Link]bool{}
	abandoned := map[*stop]bool{}
	for _, entry := range c.set.Entries {
		link := entry.Link
		leadsBack := func(to string) bool { _, own := follow(g.table, link.Domain(), to); return own }
		if slices.ContainsFunc(link.Destinations(), leadsBack) {
			for _, path := range c.startingPaths(link) {
				g.visit(address{host: link.Domain(), path: path}, true)
			}
		}
	}
	for _, start := range slices.SortedFunc(maps.Values(g.stops), func(a, b *stop) int { return a.order - b.order }) {
		link := start.chain[0].Link
		if looping[link] || found[link] != nil || abandoned[start.component] {
			continue
		}
		search := &loopSearch{checker: c, start: start, onPath: map[*stop]bool{}}
		if search.from(start) {
			found[link] = []finding{search.finding}
			for s := range search.onPath {
				looping[s.chain[0].Link] = true
			}
		} else if search.gaveUp {
			abandoned[start.component] = true
			found[link] = []finding{
				{
					"",
					"gave up looking for redirect loops among this link and those that lead back to it; " +
						"there are too many ways round",
				},
			}
		}
	}
	return found
}

// fillers are texts to try in a pattern's captures, since another pattern may take only some.
var fillers = []string{"1", "a", "A"}

// startingPaths returns the paths from which to look for loops through a link.
func (c *checker) startingPaths(link *rules.Link) (paths []string) {
	if path, ok := c.solver.PathTo(c.set.Table, link); ok {
		paths = append(paths, path)
	}
	if !link.IsPattern() || !c.solver.PassesPathOn(link) {
		return paths
	}
	segments := audience.PatternOf(link).Segments
	for _, filler := range fillers {
		var path strings.Builder
		for _, segment := range segments {
			path.WriteByte('/')
			for _, part := range segment.Parts {
				path.WriteString(cmp.Or(part.Literal, filler))
			}
		}
		paths = append(paths, rules.EscapeSlug(path.String()))
	}
	return paths
}

// loopSearch tries the cycles whose earliest stop is start.
type loopSearch struct {
	*checker
	start         *stop
	path          []exit
	onPath        map[*stop]bool
	steps, cycles int
	gaveUp        bool
	finding       finding
}

func (l *loopSearch) from(s *stop) bool {
	l.onPath[s] = true
	for _, e := range s.exits {
		if e.to.component != s.component || e.to.order < l.start.order || e.to != l.start && l.onPath[e.to] {
			continue
		}
		l.steps++
		if l.steps > maxSteps || l.cycles >= maxCycles {
			l.gaveUp = true
			break
		}
		l.path = append(l.path, e)
		if e.to == l.start && l.confirm() || e.to != l.start && l.from(e.to) {
			return true
		}
		l.path = l.path[:len(l.path)-1]
	}
	delete(l.onPath, s)
	return false
}

// confirm looks for a visitor who takes every exit of the path.
func (l *loopSearch) confirm() bool {
	l.cycles++
	var links []*rules.Link
	var subjects []audience.Subject
	chains, at := make([][]audience.Subject, len(l.path)), l.start
	for i, e := range l.path {
		for _, hop := range at.chain {
			if !slices.Contains(links, hop.Link) {
				links = append(links, hop.Link)
			}
			chains[i] = append(chains[i], audience.Subject{Plan: hop.Link.Plan(), Bucket: slices.Index(links, hop.Link)})
		}
		subjects, at = append(subjects, chains[i]...), e.to
	}
	s, at := l.solver.Space(subjects...), l.start
	if s.GaveUp() {
		l.gaveUp = true
		return false
	}
	// A destination can change the query, so each exit may need another: the
	// second set leaves the query to the destinations.
	all, anyQuery := s.Future(), s.Future()
	for i, e := range l.path {
		taking := audience.Nobody
		for _, b := range s.Branches(chains[i]...) {
			if b.Choice != nil && at.chain[b.Link].Link.Destination(b.Choice) == e.destination {
				taking = s.Or(taking, b.Set)
			}
		}
		all = s.And(all, taking)
		if i > 0 {
			taking = s.AnyQuery(taking)
		}
		anyQuery, at = s.And(anyQuery, taking), e.to
	}
	l.gaveUp = l.gaveUp || s.GaveUp()
	if s.GaveUp() {
		return false
	}
	for _, set := range slices.Compact([]audience.Set{all, anyQuery}) {
		for visitor := range s.Visitors(set, nil) {
			if l.goesRound(s.Ask(visitor, l.start.host, l.start.path, links...), links) {
				return true
			}
		}
	}
	return false
}

// schemeHeader is how a proxy tells rules the scheme of a request, which a redirect can change.
const schemeHeader = "X-Forwarded-Proto"

// goesRound follows a request from one Location to the next, as a browser would.
func (l *loopSearch) goesRound(test rules.Test, links []*rules.Link) bool {
	at, _ := follow(l.set.Table, test.Request.Host, test.Request.Path)
	flags := audience.Flags(test)
	headers := maps.Clone(test.Request.Headers)
	test.Request.Headers = headers
	type visit struct {
		address
		scheme string
	}
	seen := map[visit]bool{}
	trail := []string{at.String()}
	field := ""
	for hops := 0; !seen[visit{at, headers[schemeHeader]}] && hops < laps*len(l.path); hops++ {
		seen[visit{at, headers[schemeHeader]}] = true
		if slices.ContainsFunc(audience.Chain(l.set.Table, at.host, at.path),
			func(h rules.Candidate) bool { return !slices.Contains(links, h.Link) }) {
			return false // its variables are not pinned
		}
		test.Request.Host, test.Request.Path = at.host, at.path+"?"+at.query
		d, err := l.solver.Decide(l.set.Table, &test)
		next, own := follow(l.set.Table, at.host, d.Location)
		if err != nil || !own {
			return false
		}
		at = next
		if scheme, _, _ := strings.Cut(d.Location, "://"); location.IsWeb(scheme) {
			headers[schemeHeader] = strings.ToLower(scheme)
		}
		if hops < len(l.path) {
			trail = append(trail, at.String())
		}
		if hops == 0 && d.Link == l.start.chain[0].Link {
			field = fieldOf(d)
		}
	}
	if len(trail) > 10 {
		trail = slices.Replace(trail, 8, len(trail)-1, "...")
	}
	l.finding = finding{field, "redirect loop: " + strings.Join(trail, " -> ")}
	if flags != "" {
		l.finding.message += ", as eval shows with " + flags
	}
	return true
}

func fieldOf(d rules.Decision) string {
	for outcome := range d.Link.Plan().Outcomes() {
		if outcome.Name == d.Rule {
			return audience.Field(d.Link.Plan(), outcome, nil)
		}
	}
	return ""
}
