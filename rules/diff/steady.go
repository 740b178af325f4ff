package diff

import (
	"slices"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
)

// A pattern is steady if both sides have it in the same rank, and it refuses no path. It then takes the
// same paths on both sides, as long as all the patterns around it are steady too. Such neighbours need
// not cut a steady pattern's paths, except where one of them is in the way. That keeps a comparison
// of many patterns that cross, such as /a/{x} and /{y}/b, from taking each with each.

// findSteady works out a domain's steadiness, once.
func (d *differ) findSteady(domain string) *steadiness {
	if found := d.steadiness[domain]; found != nil {
		return found
	}
	found := &steadiness{steady: map[string]bool{}}
	d.steadiness[domain] = found
	wide := d.nameIndex.wide[domain]
	if wide == nil {
		return found
	}
	ranked := d.rankedOnBothSides(domain)
	for i := range min(len(ranked[was]), len(ranked[now])) {
		before, after := ranked[was][i], ranked[now][i]
		shape := d.nameIndex.shapes[before.Slug()]
		samePlace := shape == d.nameIndex.shapes[after.Slug()] && before.Plan().Priority == after.Plan().Priority
		found.steady[shape] = samePlace && d.refusals(before) == nil && d.refusals(after) == nil
	}
	found.slugs = &nameList{known: map[string]bool{}}
	found.unsteady = &nameList{known: map[string]bool{}}
	for i, slug := range wide.slugs {
		paths := func() *pathset.Set { return wide.sets[i] }
		n := name{domain, slug}
		switch {
		case !n.isPattern() && forwardsAlike(d.owner(was, n), d.owner(now, n)):
			found.slugs.add(slug, slug, paths)
		case !n.isPattern() || !found.steady[d.nameIndex.shapes[slug]]:
			found.unsteady.add(slug, slug, paths)
		}
	}
	return found
}

// steadiness is a domain's patterns and forward_path slugs, by whether they match alike on both sides.
type steadiness struct {
	// steady is keyed by shape.
	steady map[string]bool
	// slugs has the slugs that match alike, and unsteady all that do not.
	slugs, unsteady *nameList
}

func forwardsAlike(before, after *rules.Link) bool {
	return before != nil && after != nil && before.Plan().ForwardPath == after.Plan().ForwardPath &&
		before.Plan().Priority == after.Plan().Priority
}

// rankedOnBothSides returns each side's patterns from best to worst, if each side has just one of that shape.
func (d *differ) rankedOnBothSides(domain string) (ranked [2][]*rules.Link) {
	counts := map[string][2]int{}
	for side := range ranked {
		ranked[side] = slices.Clone(d.tables[side].Patterns(domain))
		for _, link := range ranked[side] {
			count := counts[d.nameIndex.shapes[link.Slug()]]
			count[side]++
			counts[d.nameIndex.shapes[link.Slug()]] = count
		}
	}
	for side := range ranked {
		ranked[side] = slices.DeleteFunc(ranked[side],
			func(link *rules.Link) bool { return counts[d.nameIndex.shapes[link.Slug()]] != [2]int{1, 1} })
	}
	return ranked
}

// steadyOverlapping returns the slugs around a pattern's paths, if every pattern there is steady.
func (d *differ) steadyOverlapping(host string, paths *pathset.Set) (slugs []string, sets []*pathset.Set, ok bool) {
	for _, domain := range slices.Compact([]string{host, ""}) {
		found := d.findSteady(domain)
		if len(found.unsteady.near(paths)) > 0 {
			return nil, nil, false
		}
		for _, i := range found.slugs.near(paths) {
			slugs = append(slugs, found.slugs.slugs[i])
			sets = append(sets, found.slugs.sets[i])
		}
	}
	return slugs, sets, true
}
