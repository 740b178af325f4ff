package diff

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
)

// A pattern refuses a path whose captures would put a .. segment into one of its
// destinations, and the next best link gets it. Classes do not tell such paths apart.

// refusals describes the paths that a link refuses. Links with equal ones refuse the same paths.
func (d *differ) refusals(link *rules.Link) []string {
	if link == nil || !link.IsPattern() {
		return nil
	}
	p := d.nameIndex.patterns[link.Slug()]
	risky := d.solver.Refusals(link, p)
	for i, to := range risky {
		if to == "" {
			to = "${path." + p.Names[p.RestIndex()] + "}"
		}
		risky[i] = d.withTerms(link, to)
	}
	slices.Sort(risky)
	return slices.Compact(risky)
}

func (d *differ) withTerms(link *rules.Link, to string) string {
	return d.solver.FillFromPath(to, func(hole location.Placeholder) string {
		return termStart + d.term(link, hole.Name) + " or " + hole.Fallback + termEnd
	})
}

// refusesAlike reports whether the same paths of a route are refused on both sides, and then fare the same.
func (d *differ) refusesAlike(r *route) bool {
	if r.samples == nil || !r.startsAt(func(link *rules.Link) bool { return d.refusals(link) != nil }) {
		return true
	}
	var first [2]*rules.Link
	var next [2][]*rules.Link
	for side, table := range d.tables {
		first[side], _, _ = rules.Match(table, r.host, r.path) // a Table never fails
		next[side], _ = rules.Outranked(table, r.host, r.path)
		for _, domain := range []string{r.host, ""} {
			names, _ := table.Find(domain, audience.KeyOfPath(r.path))
			for _, n := range names {
				next[side] = append(next[side], n.Link)
			}
			if fallback := table.Named(domain, rules.NotFoundSlug); fallback != nil {
				next[side] = append(next[side], fallback)
			}
		}
	}
	return slices.Equal(d.refusals(first[was]), d.refusals(first[now])) &&
		slices.EqualFunc(next[was], next[now], d.sameButForNames)
}

// sameButForNames is sameLink, but lets the captures have other names if no split hashes those.
func (d *differ) sameButForNames(a, b *rules.Link) bool {
	if sameName(a, b) || !a.IsPattern() || !b.IsPattern() {
		return sameLink(a, b)
	}
	for outcome := range a.Plan().Outcomes() {
		if len(outcome.Choices) > 1 {
			return false
		}
	}
	shape := func(link *rules.Link) (shape []string) {
		for _, to := range link.Destinations() {
			shape = append(shape, d.withTerms(link, to))
		}
		return append(shape, d.nameIndex.shapes[link.Slug()], link.Domain(), link.PasswordHash())
	}
	return samePlan(a.Plan(), b.Plan()) && slices.Equal(shape(a), shape(b))
}

// compareOdd compares the paths that no class stands for: the odd ones, and those that a pattern may refuse.
func (d *differ) compareOdd(odd, refusing []*route) {
	for _, r := range refusing {
		for _, path := range dottedPaths(r) {
			odd = append(odd, d.oddRoute(r.name, r.host, path))
		}
	}
	for _, r := range odd {
		d.compare(r)
	}
	d.settle()
	if len(d.result.Differences) > 0 {
		return
	}
	for _, r := range refusing {
		d.doubt(r, "a path such as "+r.path+" may go elsewhere if a capture would put .. into a destination")
	}
}

// dottedPaths returns the route's path with dots in place of each capture.
func dottedPaths(r *route) (paths []string) {
	for _, hop := range slices.Concat(r.chains[:]...) {
		for _, capture := range hop.Captures {
			at := strings.LastIndex(r.path, capture.Value)
			for _, dots := range []string{"..", "."} {
				paths = append(paths, r.path[:at]+dots+r.path[at+len(capture.Value):])
			}
		}
	}
	return paths
}
