package diff

import (
	"iter"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// name is a slug, alias or pattern on a domain.
type name struct{ domain, slug string }

func (n name) isPattern() bool { return len(n.slug) > 1 && n.slug[0] == '/' }

func (d *differ) owner(side int, n name) *rules.Link { return d.tables[side].Named(n.domain, n.slug) }

// survey lists the hosts, and the names whose links are not plainly the same.
func (d *differ) survey() {
	d.hosts = []string{""}
	hosts, seen := map[string]bool{"": true}, map[name]bool{}
	var unchanged []name
	fallbackChanged := false
	for _, side := range []int{now, was} {
		for i := range d.tables[side].Len() {
			link := d.tables[side].Link(i)
			if !hosts[link.Domain()] {
				hosts[link.Domain()] = true
				d.hosts = append(d.hosts, link.Domain())
			}
			for _, written := range link.Names() {
				n := name{link.Domain(), written.Slug}
				switch other := d.owner(1-side, n); {
				case side == was && other != nil:
				case other != nil && sameLink(link, other) && len(other.Names()) == len(link.Names()):
					unchanged = append(unchanged, n)
				case !seen[n]:
					seen[n], d.touched = true, append(d.touched, n)
					fallbackChanged = fallbackChanged || n.slug == rules.NotFoundSlug
				}
			}
		}
	}
	if fallbackChanged { // any link may leave visitors to it
		d.touched = append(d.touched, unchanged...)
	}
	// A difference goes under the first name that shows it, and a pattern describes it best.
	var patterns []name
	// A pattern whose captures were renamed is both added and removed, and once is enough.
	covered := map[name]bool{}
	for _, n := range d.touched {
		if shape := (name{n.domain, d.nameIndex.shapes[n.slug]}); n.isPattern() && !covered[shape] {
			patterns = append(patterns, n)
			covered[shape] = d.owner(was, n) == nil
		}
	}
	d.touched = append(patterns, slices.DeleteFunc(d.touched, name.isPattern)...)
}

// route stands for all the URLs that reach the same links in the same way.
type route struct {
	name
	host, path string
	spelling   spelling
	chains     [2][]rules.Candidate

	// samples has some paths of a route that is a class of paths, and is nil for any other.
	samples []string
	// aside is set if the paths go to other names, which have routes of their own.
	aside bool
	// unsure is set if the name has paths that none of its routes stands for.
	unsure bool
}

type spelling uint8

const (
	exact spelling = iota
	forgiven
	below
	// oddPath is for a path that no class holds: one with a .. segment, or with %2F for a slug's slash.
	oddPath spelling = 4
)

// routes yields the URLs that a change to one name can affect: on each host,
// the slugs that fold like it, any other spelling of them, and a path below each.
func (d *differ) routes(n name) iter.Seq[*route] {
	return func(yield func(*route) bool) {
		if n.isPattern() {
			d.patternRoutes(n, yield)
			return
		}
		hosts, forwards := []string{n.domain}, false
		links := [2]*rules.Link{d.owner(was, n), d.owner(now, n)}
		for _, link := range links {
			forwards = forwards || link != nil && link.Plan().ForwardPath
			if n.domain == "" &&
				(link == nil || !audience.AnswersAll(link) || link.Plan().ForwardPath || n.slug == rules.NotFoundSlug) {
				hosts = d.hosts // a domain's own links may then come into it
			}
		}
		for _, host := range hosts {
			for _, r := range d.slugRoutes(n, host, forwards) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

func (d *differ) slugRoutes(n name, host string, forwards bool) []*route {
	if routes := d.contestedRoutes(n, host, forwards); routes != nil {
		return routes
	}
	routes := d.spellings(n, host, forwards)
	for _, r := range routes {
		r.chains = d.chains(host, r.path)
	}
	return routes
}

func (d *differ) chains(host, path string) [2][]rules.Candidate {
	return [2][]rules.Candidate{audience.Chain(d.tables[was], host, path), audience.Chain(d.tables[now], host, path)}
}

// alike returns a slug, and then the others on a host that fold as it does.
func (d *differ) alike(slug, host string) []string {
	slugs := []string{slug}
	for _, table := range d.tables {
		for _, domain := range slices.Compact([]string{host, ""}) {
			names, _ := table.Find(domain, rules.Fold(slug))
			for _, other := range names {
				if !slices.Contains(slugs, other.Slug) {
					slugs = append(slugs, other.Slug)
				}
			}
		}
	}
	return slugs
}

func (d *differ) spellings(n name, host string, forwards bool) []*route {
	path := audience.PathOf(n.slug)
	routes := []*route{{name: n, host: host, path: path}}
	if n.slug == rules.NotFoundSlug {
		if forwards && !d.hasSlug(host, rules.Fold("/")) { // the root has nothing to forward, so it can differ alone
			routes = append(routes, &route{name: n, host: host, path: "/"})
		}
		return append(routes, d.oddRoute(n, host, path+"/..")) // no slug forwards such a path
	}
	slugs := d.alike(n.slug, host)
	for _, other := range slugs[1:] {
		routes = append(routes, &route{name: name{n.domain, other}, host: host, path: rules.EscapeSlug(other)})
	}
	misspelt := n.slug + "."
	for slices.Contains(slugs, strings.TrimPrefix(misspelt, "/")) {
		misspelt += ","
	}
	routes = append(routes, &route{name: n, host: host, path: rules.EscapeSlug(misspelt), spelling: forgiven})
	if forwards {
		for _, r := range routes {
			routes = append(
				routes,
				&route{
					name:     r.name,
					host:     host,
					path:     strings.TrimSuffix(r.path, "/") + "/" + audience.Stray,
					spelling: below | r.spelling,
				},
			)
		}
	}
	return routes
}

func (r *route) label() string {
	if r.slug == rules.NotFoundSlug {
		return strings.TrimSpace(r.host + " not_found")
	}
	return rules.Label(r.host, r.slug)
}

// scope says which URLs the route stands for, unless it is the slug itself.
func (r *route) scope() string {
	switch {
	case r.isPattern() || r.spelling == oddPath || r.samples != nil && r.spelling&below != 0:
		return ", at paths such as " + r.path
	case r.slug == rules.NotFoundSlug:
		return ", at a path that no link has"
	case r.spelling&below != 0:
		return ", at paths below the slug"
	case r.spelling == forgiven:
		return ", at other spellings of the slug"
	}
	return ""
}

func (r *route) links() (links []*rules.Link) {
	for _, hop := range slices.Concat(r.chains[:]...) {
		links = append(links, hop.Link)
	}
	return links
}

func (r *route) unchanged() bool {
	return slices.EqualFunc(r.chains[was], r.chains[now],
		func(a, b rules.Candidate) bool { return a.Rest == b.Rest && sameLink(a.Link, b.Link) })
}
