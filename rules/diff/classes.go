package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/location"
)

// Where patterns or priorities have a say, a few fixed paths cannot stand for all
// of a name's. Its routes are then the classes into which the overlapping names cut its paths.

// patternRoutes yields the routes that a change to a pattern can affect.
func (d *differ) patternRoutes(n name, yield func(*route) bool) {
	p := d.nameIndex.patterns[n.slug]
	paths := pathset.Of(p)
	hosts := []string{n.domain}
	if n.domain == "" {
		hosts = d.hosts
	}
	for _, host := range hosts {
		fallback := name{host, rules.NotFoundSlug}
		if host != n.domain && len(d.nameIndex.wide[host].near(paths)) == 0 &&
			d.owner(was, fallback) == nil && d.owner(now, fallback) == nil {
			continue // these paths fare there as on any other host
		}
		for _, r := range d.dividePattern(n, host, paths) {
			r.aside = !r.unsure && !r.startsAt(func(link *rules.Link) bool {
				return link.Domain() == n.domain && d.nameIndex.shapes[link.Slug()] == d.nameIndex.shapes[n.slug]
			})
			if !yield(r) {
				return
			}
		}
	}
	if n.domain == "" || d.matchesAlike(n) {
		return
	}
	// A host's pattern shuts out the slugs for any host.
	for _, slug := range d.nameIndex.slugsForAnyHost(paths) {
		for _, r := range d.slugRoutes(name{"", slug}, n.domain, false) {
			if !yield(r) {
				return
			}
		}
	}
}

// dividePattern is divide for a pattern. Steady patterns cut its paths only once they take one of its samples.
func (d *differ) dividePattern(n name, host string, paths *pathset.Set) []*route {
	example := d.nameIndex.patterns[n.slug].Example()
	overlapping, sets, steady := d.steadyOverlapping(host, paths)
	cutBy := map[string]bool{}
	for takers := []string{n.slug}; steady && len(cutBy) < fewOverlaps/8; {
		for _, slug := range takers {
			cutBy[d.nameIndex.shapes[slug]] = true
			overlapping = append(overlapping, slug)
			sets = append(sets, pathset.Of(d.nameIndex.patterns[slug]))
		}
		routes := d.divideAmong(n, host, paths, example, nil, overlapping, sets)
		takers = nil
		for _, r := range routes {
			r.samples = slices.DeleteFunc(r.samples, func(path string) bool {
				first, _, _ := rules.Match(d.tables[now], host, path) // a Table never fails
				taken := first != nil && first.IsPattern() && !cutBy[d.nameIndex.shapes[first.Slug()]]
				if taken && path == r.path && !slices.Contains(takers, first.Slug()) {
					takers = append(takers, first.Slug())
				}
				return taken
			})
		}
		if takers == nil {
			return routes
		}
	}
	return d.divide(n, host, paths, example, nil)
}

// matchesAlike reports whether a pattern is on both sides, and refuses the same paths.
func (d *differ) matchesAlike(n name) bool {
	before, after := d.owner(was, n), d.owner(now, n)
	return before != nil && after != nil && slices.Equal(d.refusals(before), d.refusals(after))
}

// contestedRoutes returns a slug's routes on a host, or nil if no pattern or priority bears on them.
func (d *differ) contestedRoutes(n name, host string, forwards bool) []*route {
	if !d.nameIndex.ranked {
		return nil
	}
	if n.slug == rules.NotFoundSlug {
		routes := d.divide(n, host, pathset.Matching("/.*"), audience.PathOf(n.slug), nil)
		for _, r := range routes {
			r.aside = !r.unsure && r.startsAt(func(link *rules.Link) bool { return link.Slug() != rules.NotFoundSlug })
		}
		return append(routes, d.oddRoute(n, host, audience.PathOf(n.slug)+"/.."))
	}
	if !forwards && d.owner(was, n) != nil && d.owner(now, n) != nil &&
		(host == n.domain || d.nameIndex.wide[host] == nil) {
		return nil // it beats every pattern on both sides
	}
	paths := pathset.Spellings(n.slug)
	if forwards {
		paths = pathset.Forwarding(n.slug)
	}
	overlapping, _ := d.nameIndex.overlapping(host, paths)
	if !slices.ContainsFunc(overlapping, func(s string) bool { return s != n.slug }) {
		return nil
	}
	var asWritten []*pathset.Set
	for _, slug := range d.alike(n.slug, host) {
		asWritten = append(asWritten, pathset.Exactly(slug))
		if forwards {
			asWritten = append(asWritten, pathset.ExactlyBelow(slug))
		}
	}
	whole := pathset.Spellings(n.slug)
	routes := d.divide(n, host, paths, rules.EscapeSlug(n.slug), append(asWritten, whole))
	for _, r := range routes {
		if !whole.Holds(r.path) {
			r.spelling = below
		}
		if !slices.ContainsFunc(asWritten, func(s *pathset.Set) bool { return s.Holds(r.path) }) ||
			r.spelling == exact && !slices.Contains(d.alike(n.slug, host), slugAt(r.path)) {
			r.spelling |= forgiven
		}
	}
	slices.SortStableFunc(routes, func(a, b *route) int { return cmp.Compare(a.spelling&forgiven, b.spelling&forgiven) })
	// Only a slug takes %2F for a slash, within it or after it.
	path := rules.EscapeSlug(n.slug)
	if strings.Contains(path[1:], "/") {
		routes = append(routes, d.oddRoute(n, host, "/"+strings.ReplaceAll(path[1:], "/", "%2F")))
	}
	return append(routes, d.oddRoute(n, host, path+"%2F"))
}

func slugAt(path string) string { return cmp.Or(location.UnescapePathInto(new([]byte), path[1:]), "/") }

func (d *differ) oddRoute(n name, host, path string) *route {
	return &route{name: n, host: host, path: path, spelling: oddPath, chains: d.chains(host, path)}
}

// startsAt reports whether the link that is asked first, on either side, passes a test.
func (r *route) startsAt(test func(*rules.Link) bool) bool {
	return slices.ContainsFunc(r.chains[:], func(chain []rules.Candidate) bool {
		return len(chain) > 0 && test(chain[0].Link)
	})
}

// The bounds on dividing paths.
const (
	// A name that more than fewOverlaps others overlap spends them from maxOverlaps, which one comparison has in all.
	fewOverlaps = 256
	maxOverlaps = 400_000
	// maxRounds is how often a name's paths are divided again, because slugs took all the samples of a class.
	maxRounds = 32
)

// divide returns a route for each class of a name's paths. The first has the example, if that is one of them.
func (d *differ) divide(n name, host string, paths *pathset.Set, example string, cuts []*pathset.Set) []*route {
	overlapping, sets := d.nameIndex.overlapping(host, paths)
	if len(overlapping) > fewOverlaps {
		d.overlapsSpent += len(overlapping)
	}
	if len(overlapping) > fewOverlaps && d.overlapsSpent > maxOverlaps {
		return []*route{d.classRoute(n, host, []string{example}, true)}
	}
	return d.divideAmong(n, host, paths, example, cuts, overlapping, sets)
}

// divideAmong is divide with the overlapping names given, each with its paths in sets.
func (d *differ) divideAmong(
	n name,
	host string,
	paths *pathset.Set,
	example string,
	cuts []*pathset.Set,
	overlapping []string,
	sets []*pathset.Set,
) []*route {
	cuts = append(slices.Clip(cuts), sets...)
	depths := []int{0} // not_found may forward the whole path
	for _, slug := range overlapping {
		depth := d.nameIndex.tailDepth(slug)
		if depth >= 0 && !slices.Contains(depths, depth) {
			depths = append(depths, depth)
		}
		if d.nameIndex.patterns[slug] == nil && slug != n.slug {
			cuts = append(cuts, pathset.Spellings(slug))
			if len(d.alike(slug, host)) > 1 {
				cuts = append(cuts, pathset.ExactlyBelow(slug))
			}
		}
	}
	for _, depth := range depths {
		cuts = append(cuts, d.nameIndex.tailKinds(depth)...)
	}
	// The slugs among the paths may be many, and have routes of their own. So one
	// cuts the paths only if it is in the way.
	cutBy := map[string]bool{rules.Fold(n.slug): !n.isPattern()}
	for _, slug := range overlapping {
		cutBy[rules.Fold(slug)] = cutBy[rules.Fold(slug)] || d.nameIndex.patterns[slug] == nil
	}
	inTheWay := func(path string) bool {
		key := audience.KeyOfPath(path)
		return !cutBy[key] && d.hasSlug(host, key)
	}
	for round := 1; ; round++ {
		classes, complete := pathset.Classes(paths, cuts)
		putFirst(classes, paths, cuts, example)
		var routes []*route
		var blocked []string
		for i, class := range classes {
			if longer := class.Paths[0] + "-other"; inTheWay(class.Paths[0]) && classOf(longer, classes, paths, cuts) == i {
				class.Paths = slices.Insert(class.Paths, 0, longer)
			}
			if samples := slices.DeleteFunc(slices.Clone(class.Paths), inTheWay); len(samples) > 0 {
				routes = append(routes, d.classRoute(n, host, samples, false))
			} else {
				blocked = append(blocked, class.Paths...)
			}
		}
		if len(blocked) == 0 || round == maxRounds {
			if !complete || len(blocked) > 0 {
				routes = append(routes, d.classRoute(n, host, []string{example}, true))
			}
			return routes
		}
		for _, path := range blocked {
			if key := audience.KeyOfPath(path); !cutBy[key] {
				cutBy[key] = true
				cuts = append(cuts, pathset.Spellings(slugAt(path)))
			}
		}
	}
}

func (d *differ) classRoute(n name, host string, samples []string, unsure bool) *route {
	return &route{
		name:    n,
		host:    host,
		path:    samples[0],
		samples: samples,
		unsure:  unsure,
		chains:  d.chains(host, samples[0]),
	}
}

func (d *differ) hasSlug(host, key string) bool {
	for _, table := range d.tables {
		for _, domain := range []string{host, ""} {
			names, _ := table.Find(domain, key) // a Table never fails
			if slices.ContainsFunc(names, func(n rules.Name) bool { return n.Slug != rules.NotFoundSlug }) {
				return true
			}
		}
	}
	return false
}

// putFirst orders the classes so that differences are shown by paths that read well:
// first the example, and last those with // or /. in them.
func putFirst(classes []pathset.Class, paths *pathset.Set, cuts []*pathset.Set, example string) {
	if i := classOf(example, classes, paths, cuts); i >= 0 {
		classes[i].Paths = slices.Insert(classes[i].Paths, 0, example)
	}
	place := func(c pathset.Class) int {
		if c.Paths[0] == example {
			return -1
		}
		return strings.Count(c.Paths[0], "//") + strings.Count(c.Paths[0], "/.")
	}
	slices.SortStableFunc(classes, func(a, b pathset.Class) int { return place(a) - place(b) })
}

// classOf returns the place of the class that has a path, or -1.
func classOf(path string, classes []pathset.Class, paths *pathset.Set, cuts []*pathset.Set) int {
	if !paths.Holds(path) {
		return -1
	}
	var in []int
	for i, cut := range cuts {
		if cut.Holds(path) {
			in = append(in, i)
		}
	}
	return slices.IndexFunc(classes, func(c pathset.Class) bool { return slices.Equal(c.In, in) })
}

// variations returns the route at other paths that reach the same links, which may show what its own does not.
func (d *differ) variations(r *route) (others []*route) {
	paths := slices.Clone(r.samples)
	if r.samples != nil && r.spelling != exact || r.isPattern() || r.slug == rules.NotFoundSlug {
		paths = append(paths, r.path+"/", r.path+"z", r.path+"/y/z", r.path+".y.z", strings.ToUpper(r.path), "/")
	}
	for _, path := range paths {
		chains := d.chains(r.host, path)
		if path != r.path && slices.EqualFunc(chains[:], r.chains[:], func(a, b []rules.Candidate) bool {
			return slices.EqualFunc(a, b, func(x, y rules.Candidate) bool { return x.Link == y.Link })
		}) {
			other := *r
			other.path = path
			others = append(others, &other)
		}
	}
	return others
}

// encoded returns the route at its path with every character percent-encoded, which a capture keeps.
func (r *route) encoded() *route {
	var path strings.Builder
	for rest := r.path; rest != ""; {
		c, width := location.DecodeByte(rest)
		if c == '/' && width == 1 {
			path.WriteByte(c)
		} else {
			fmt.Fprintf(&path, "%%%02X", c)
		}
		rest = rest[width:]
	}
	other := *r
	other.path, other.spelling = path.String(), oddPath
	return &other
}
