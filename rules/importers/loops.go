package importers

import (
	"errors"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// A link takes more than its line did, since it ignores letter case and a final slash. So "/Docs /docs"
// would send a visitor round for ever. This file keeps each route from taking its own destination.

// returnPath returns one of the route's paths, and where that leads, if the route's link would take that too.
// Both are decoded.
func (rt *route) returnPath() (from, to string, returns bool) {
	if rt.condition != "" {
		return "", "", false // the next request may well not meet it
	}
	if _, stays := pathOn(rt.domain, rt.to); !stays {
		return "", "", false
	}
	from = rt.example()
	own, takes := rt.stepAt(from)
	to, _ = pathOn(rt.domain, own.to)
	if !takes || rt.excepts(to) {
		return "", "", false
	}
	if rt.area == nil {
		return from, to, foldedAddress("", from) == foldedAddress("", to)
	}
	_, returns = capturesOf(rt.area.pattern, escapePath(to))
	return from, to, returns
}

// pathOn returns a destination's decoded path, and whether it stays on the domain.
func pathOn(domain, to string) (path string, stays bool) {
	scheme, host, path := cutURL(to)
	path, _ = cutSuffixes(path)
	stays = (scheme != "" || strings.HasPrefix(to, "/")) && (host == "" || rules.CanonicalHost(host) == domain)
	return "/" + unescape(path), stays
}

// insertsPath reports whether the destination's path differs from one request to another.
func (rt *route) insertsPath() bool {
	path, _ := cutSuffixes(rt.to)
	return rt.appendsRest || strings.Contains(path, "${path")
}

// checkLoop refuses a route that nothing can keep from looping.
func (rt *route) checkLoop() error {
	from, to, returns := rt.returnPath()
	switch {
	case !returns:
		return nil
	case from == to && (rt.area == nil || rt.insertsPath()):
		return errors.New("it leads to itself, so it would loop")
	case rt.insertsPath() && foldedAddress("", from) == foldedAddress("", to):
		return errors.New("it changes only letter case or a final slash, which a pattern ignores, so it would loop")
	}
	return nil
}

// spareDestinations makes each route with one destination pass that path on to the later lines.
func (r *routing) spareDestinations(routes []*route) {
	for _, rt := range routes {
		if rt.insertsPath() || r.exhausted() {
			continue
		}
		_, to, returns := rt.returnPath()
		if !returns {
			continue
		}
		if slices.ContainsFunc(r.sourceSteps(rt.domain, to), func(s step) bool { return s.route == rt }) {
			r.reportLoss(rt.at, "%q no longer takes its own destination %s, which would loop", rt.source, escapePath(to))
		}
		rt.except = append(rt.except, shape{{text: to}})
	}
}

// maxHops is how many redirects a browser follows.
const maxHops = 20

// listLoops reports the lines whose visitors are sent on for ever, by that line or by others.
func (r *routing) listLoops(routes []*route) {
	for _, rt := range routes {
		if _, stays := pathOn(rt.domain, rt.to); !stays || rt.refusal != nil || !rt.reached || r.exhausted() {
			continue
		}
		if path := rt.example(); !r.arrives(rt.domain, path) {
			r.reportOnce(rt.line, "%q is imported, but visitors to %s never arrive: they are redirected in a loop",
				rt.source, escapePath(path))
		}
	}
}

// arrives follows a path until it leaves the table. A line with a condition may let it out.
func (r *routing) arrives(domain, path string) bool {
	for hops := 0; hops < maxHops && len(path) <= maxSource; hops++ {
		steps := r.sourceSteps(domain, path)
		if len(steps) != 1 || steps[0].condition != "" {
			return true
		}
		var stays bool
		if path, stays = pathOn(domain, steps[0].to); !stays {
			return true
		}
	}
	return false
}
