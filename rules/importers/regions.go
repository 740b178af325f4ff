package importers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// region is a pattern on a domain, and what the source does with all of its paths.
//
// Each route's own pattern is one. Where a route takes only some of a region's paths and the
// answer there depends on both, those paths become a further region. Given "/:lang/faq A
// Country=de" and then "/en/* B", that is /en/faq, where visitors who are not German go on to B.
type region struct {
	*area
	domain string
	// owner is the route for whose sake it was made.
	owner *route
	// asSlug is set if it can be written as a forward_path slug.
	asSlug bool

	chain
	// trace has a number for each route that a request here is put to: twice the route's order if
	// it passes the path on, and one more if it takes it. Where regions overlap, the source does
	// what the one with the lower trace says, because that one knows of an earlier route.
	trace []int
	// excluded is set if a route's lookahead refuses these paths.
	excluded bool

	place, priority int
	dropped         bool
}

// maxSlugDepth is how many segments a forward_path slug may have.
const maxSlugDepth = 3

// addRegion makes a region, unless it exists. An error says that the domain has too many patterns.
func (r *routing) addRegion(domain string, a *area, owner *route) error {
	key := address{domain: domain, slug: a.shape.key()}
	if r.regionByKey[key] != nil {
		return nil
	}
	g := &region{area: a, domain: domain, owner: owner}
	if prefix := a.shape[0].text; owner.appendsRest && prefix != "/" && strings.Count(prefix, "/")-1 <= maxSlugDepth {
		g.asSlug = r.literals[foldedAddress(domain, prefix)] == nil
	}
	if !g.asSlug {
		if err := r.count(g); err != nil {
			return err
		}
	}
	r.regionByKey[key] = g
	r.regions = append(r.regions, g)
	return nil
}

// count holds a domain's patterns to their limits.
func (r *routing) count(g *region) error {
	if r.trees[g.domain] == nil {
		r.trees[g.domain] = &pattern.Tree{}
	}
	return r.trees[g.domain].Add(g.pattern)
}

// foreseeWork counts the pairs that will have to be compared, which is far quicker than comparing
// them. If they are too many, it uses up the allowance at once.
func (r *routing) foreseeWork() {
	pairs := 0
	for _, g := range r.regions {
		pairs += len(r.patterns.near(g.domain, g.paths)) - 1
		if pairs/2*overlapWork > maxWork {
			r.work = maxWork + 1
			return
		}
	}
}

func (r *routing) makeRegions() {
	r.foreseeWork()
	for i := 0; i < len(r.regions) && !r.exhausted(); i++ { // tracing adds regions
		r.trace(r.regions[i])
	}
	slices.SortStableFunc(r.regions, compareRegions)
	var all finder[*region]
	all.work = &r.work
	for i, g := range r.regions {
		g.place = i
		all.add(g.domain, g.paths, g)
	}
	for _, g := range r.regions {
		g.dropped = r.exhausted() || r.isHidden(g, all.near(g.domain, g.paths))
	}
	for _, g := range slices.Backward(r.regions) {
		if !g.dropped && !r.exhausted() {
			r.rank(g, all.near(g.domain, g.paths))
		}
	}
	for _, g := range r.regions {
		if !g.dropped {
			r.kept.add(g.domain, g.paths, g)
		}
	}
}

// trace follows the source's lines for a region's paths.
func (r *routing) trace(g *region) {
	var routes []*route
	for _, domain := range andAnyHost(g.domain) {
		routes = append(routes, r.patterns.near(domain, g.paths)...)
	}
	slices.SortFunc(routes, byOrder)
	for _, rt := range routes {
		if g.ended || r.exhausted() {
			return
		}
		if !g.isPrefix() || !rt.area.isPrefix() {
			r.work += overlapWork
		}
		switch {
		case rt.area == g.area || rt.area.covers(g.area):
			r.apply(g, rt)
		case len(g.trace) == 0 && rt.condition == "" && rt.domain == g.domain && len(rt.passes()) == 0:
			// The route's own region will rank above this one, and needs nothing from it.
		case rt.area.overlaps(g.area):
			r.divide(g, rt.area, rt)
		}
	}
}

// passes returns the areas that a route's pattern matches and the source's does not. It leaves
// out literal paths, which slugs see to.
func (rt *route) passes() []*area {
	if bare := rt.shape.bare(); bare != nil && !bare.isLiteral() && !rt.takesBare {
		if a, err := newArea(bare); err == nil {
			return append(slices.Clone(rt.exceptions), a)
		}
	}
	return rt.exceptions
}

// apply adds a route that covers the region to its steps.
func (r *routing) apply(g *region, rt *route) {
	passes := rt.passes()
	if i := slices.IndexFunc(passes, func(a *area) bool { return a.covers(g.area) }); i >= 0 {
		g.trace = append(g.trace, 2*rt.order)
		g.excluded = g.excluded || i < len(rt.exceptions)
		return
	}
	for _, a := range passes {
		if a.overlaps(g.area) {
			r.divide(g, a, rt)
		}
	}
	to := rt.to
	if rt.area != g.area && strings.Contains(to, "${path.") {
		values, ok := rt.area.bind(g.area)
		if !ok {
			r.reportTangle(rt, g)
			return
		}
		to = fillCaptures(to, values)
	}
	g.trace = append(g.trace, 2*rt.order+1)
	g.add(step{rt, to})
}

// divide makes regions of the paths that a region shares with an area of a route.
func (r *routing) divide(g *region, a *area, rt *route) {
	shapes, ok := intersect(g.area, a)
	if !ok && len(g.trace) == 0 && a == rt.area {
		// The route's whole pattern will do, with a copy on the region's host.
		shapes, ok = []shape{a.shape}, rt.condition == "" && len(rt.passes()) == 0
	} else if !ok {
		shapes = nil
	}
	for _, s := range shapes {
		if s.isLiteral() {
			r.probes = append(r.probes, probe{g.domain, s[0].text, rt})
			continue
		}
		shared, err := newArea(s)
		if err != nil || r.addRegion(g.domain, shared, rt) != nil {
			ok = false
		}
	}
	if !ok {
		r.reportTangle(rt, g)
	}
}

// reportTangle lists two lines whose shared paths cannot be given a link of their own.
func (r *routing) reportTangle(rt *route, g *region) {
	const message = "%q may answer otherwise where it overlaps %s, since no pattern has just the paths of both"
	r.reportOnce(rt.line, message, rt.source, g.owner.at)
	r.reportOnce(g.owner.line, message, g.owner.source, rt.at)
}

// compareRegions puts first the region that must win. Of two that answer alike, that is the
// one that has a line's own pattern.
func compareRegions(a, b *region) int {
	shared := min(len(a.trace), len(b.trace))
	return cmp.Or(slices.Compare(a.trace[:shared], b.trace[:shared]), len(b.trace)-len(a.trace), b.owned()-a.owned())
}

// owned is 1 if the region is the whole pattern of one of its steps, and otherwise 0.
func (g *region) owned() int {
	if slices.ContainsFunc(g.steps, func(s step) bool { return s.area == g.area }) {
		return 1
	}
	return 0
}

// isHidden reports whether regions that must win take all of this one's paths.
func (r *routing) isHidden(g *region, near []*region) bool {
	var better []*pathset.Set
	for _, other := range near {
		// A prefix is too wide for the longer patterns inside it to fill.
		inside := g.isPrefix() && (other.isPrefix() || !other.shape.hasRest()) &&
			len(other.shape[0].text) > len(g.shape[0].text)
		if other.place < g.place && !other.dropped && !inside {
			better = append(better, other.paths)
		}
	}
	if len(better) == 0 {
		return false
	}
	r.work += overlapWork * len(better)
	_, answer := pathset.Covered(g.paths, better)
	return answer == pathset.Yes
}

// rank gives a region the least priority with which it beats those that it must. It drops one
// that has nothing to beat and no answer of its own.
func (r *routing) rank(g *region, near []*region) {
	beatsAny := false
	for _, other := range near {
		if other.place <= g.place || other.dropped || !g.overlaps(other.area) {
			continue
		}
		r.work += overlapWork
		beatsAny = true
		g.priority = max(g.priority, other.priority)
		if pattern.Compare(g.pattern, other.pattern) >= 0 {
			g.priority = max(g.priority, other.priority+1)
		}
	}
	hasOwn := slices.ContainsFunc(g.steps, func(s step) bool { return s.domain == g.domain })
	switch {
	case len(g.steps) == 0 && !g.excluded:
		g.dropped = true // Turnout may forgive what the source did not find
	case beatsAny:
	case !answers(g.steps):
		g.dropped = g.domain == "" || len(r.patterns.near("", g.paths)) == 0
	default:
		g.dropped = !hasOwn
	}
}

func (r *routing) writeRegions() {
	for _, g := range r.regions {
		if g.dropped {
			continue
		}
		spec := specOf(g.steps)
		spec.Priority = g.priority
		spec.ForwardPath = len(g.steps) > 0 && g.steps[0].appendsRest
		spec.Pattern = !g.asSlug || r.slugs[foldedAddress(g.domain, g.shape[0].text)] != nil
		a := address{domain: g.domain, slug: g.pattern.Text}
		if !spec.Pattern {
			a.slug = strings.Trim(g.shape[0].text, "/")
		} else if g.asSlug {
			if g.owner.refusal = r.count(g); g.owner.refusal != nil {
				continue
			}
		}
		r.write(a, spec, g.steps, g.owner)
	}
}
