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
	scheme, host, _ := cutURL(rt.to)
	if scheme == "" && !strings.HasPrefix(rt.to, "/") || rules.CanonicalHost(host) != rt.domain && host != "" {
		return "", "", false
	}
	from = rt.example()
	own, takes := rt.stepAt(from)
	_, _, path := cutURL(own.to)
	path, _ = cutSuffixes(path)
	to = "/" + unescape(path)
	if !takes || rt.excepts(to) {
		return "", "", false
	}
	if rt.area == nil {
		return from, to, foldedAddress("", from) == foldedAddress("", to)
	}
	_, returns = capturesOf(rt.area.pattern, escapePath(to))
	return from, to, returns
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
