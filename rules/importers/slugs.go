package importers

import (
	"slices"
	"strings"
)

// slugLink is a slug that has been written, for a decoded path.
type slugLink struct {
	path  string
	steps []step
}

// probe is a path that gets a slug if Turnout would otherwise answer unlike the source.
type probe struct {
	domain, path string
	owner        *route
}

// makeSlugs writes a slug for each line that has a literal path. It then tries the paths at which
// Turnout forgives more than a source: with or without a final slash, and with an empty rest.
func (r *routing) makeSlugs(routes []*route) {
	for _, rt := range routes {
		if r.exhausted() {
			return
		}
		if rt.area == nil {
			r.addLiteral(rt)
		} else if bare := rt.shape.bare(); bare != nil && bare.isLiteral() {
			r.probes = append(r.probes, probe{rt.domain, bare[0].text, rt})
		}
		for _, s := range rt.except {
			if s.isLiteral() {
				r.mend(probe{rt.domain, s[0].text, rt}, true)
			} else if bare := s.bare(); bare != nil && bare.isLiteral() {
				r.probes = append(r.probes, probe{rt.domain, bare[0].text, rt})
			}
		}
	}
	for _, p := range r.probes {
		if p.domain == "" {
			r.mendWithTwin(p)
		}
	}
	for _, p := range r.probes {
		if p.domain != "" {
			r.mendWithTwin(p)
			continue
		}
		// A host's own patterns shut out the links for any host.
		for _, host := range r.patterns.domains {
			p.domain = host
			if host != "" && !r.exhausted() && len(r.patterns.nearPath(host, p.path)) > 0 {
				r.mendWithTwin(p)
			}
		}
	}
}

func (r *routing) addLiteral(rt *route) {
	p := probe{rt.domain, rt.shape[0].text, rt}
	r.probes = append(r.probes, p)
	if r.exactSlug(p.domain, p.path) != nil {
		return
	}
	steps := r.sourceSteps(p.domain, p.path)
	if !answers(steps) || !slices.ContainsFunc(steps, func(s step) bool { return s.route == rt }) {
		return
	}
	r.writeSlug(p, steps)
}

// mendWithTwin tries a path with and without a final slash. A slug for either also answers the
// other, so the first is tried again.
func (r *routing) mendWithTwin(p probe) {
	twin := p
	twin.path = twinOf(p.path)
	r.mend(p, false)
	if twin.path != "" && r.mend(twin, false) {
		r.mend(p, false)
	}
	// A slug that only mends a pattern must not take the path without capitals from another line.
	lower := strings.ToLower(p.path)
	if lower != p.path && p.owner.area != nil && r.exactSlug(p.domain, p.path) != nil {
		r.mendWithTwin(probe{p.domain, lower, p.owner})
		r.mend(twin, false)
	}
}

// mend writes a slug if the path needs one. Where the source finds nothing, Turnout may forgive, unless strict is set.
func (r *routing) mend(p probe, strict bool) (wrote bool) {
	if r.exhausted() || r.exactSlug(p.domain, p.path) != nil || checkPath(p.path) != nil {
		return false
	}
	want := r.sourceSteps(p.domain, p.path)
	if len(want) == 0 && !strict {
		return false
	}
	have := r.turnoutSteps(p.domain, p.path)
	if slices.EqualFunc(want, have, step.answersLike) || !answers(want) && !answers(have) {
		for _, s := range want {
			s.reached = true
		}
		return false
	}
	r.writeSlug(p, want)
	return true
}

func (r *routing) writeSlug(p probe, steps []step) {
	key := foldedAddress(p.domain, p.path)
	r.slugs[key] = append(r.slugs[key], &slugLink{p.path, steps})
	r.write(address{domain: p.domain, slug: slugOf(p.path)}, specOf(steps), steps, p.owner)
}

func (r *routing) exactSlug(domain, path string) *slugLink {
	for _, link := range r.slugs[foldedAddress(domain, path)] {
		if link.path == path {
			return link
		}
	}
	return nil
}

// sourceSteps returns the lines that the source tries for a decoded path.
func (r *routing) sourceSteps(domain, path string) []step {
	var routes []*route
	for _, domain := range andAnyHost(domain) {
		routes = append(routes, r.literals[foldedAddress(domain, path)]...)
		routes = append(routes, r.patterns.nearPath(domain, path)...)
	}
	r.work += len(routes)
	slices.SortFunc(routes, byOrder)
	var c chain
	for i := 0; i < len(routes) && !c.ended; i++ {
		if s, takes := routes[i].stepAt(path); takes {
			c.add(s)
		}
	}
	return c.steps
}

// turnoutSteps returns the steps of the link that a path finds among those made so far. It
// follows "Matching" in docs/link-file.md; a table cannot be asked while links are being added.
func (r *routing) turnoutSteps(domain, path string) []step {
	domains := andAnyHost(domain)
	best, found := r.regionSteps(domain, path)
	if found {
		domains = domains[:1]
	} else if domain != "" {
		best, _ = r.regionSteps("", path)
	}
	for _, domain := range domains {
		if link := r.exactSlug(domain, path); link != nil {
			return link.steps
		}
	}
	for _, domain := range domains {
		if alike := r.slugs[foldedAddress(domain, path)]; len(alike) == 1 {
			return alike[0].steps
		} else if len(alike) > 1 {
			return nil
		}
	}
	return best
}

// regionSteps applies the best of a domain's patterns to a path.
func (r *routing) regionSteps(domain, path string) (steps []step, found bool) {
	var g *region
	var values map[string]string
	for _, candidate := range r.kept.nearPath(domain, path) { // in the order in which they win
		if values, found = capturesOf(candidate.pattern, escapePath(path)); found {
			g = candidate
			break
		}
	}
	if !found {
		return nil, false
	}
	for _, s := range g.steps {
		to := strings.ReplaceAll(s.to, "${path}", insertCapture(wholePath))
		values[wholePath] = escapePath(path)[1:]
		steps = append(steps, step{s.route, s.fill(to, values)})
	}
	return steps, true
}

// wholePath stands for ${path} among the captures, none of which can have this name.
const wholePath = "*"
