package importers

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// target is a destination in a source's own words.
type target struct {
	written string
	// reference finds what may stand for a capture in it. The first group that is not empty is the name.
	reference *regexp.Regexp
	// values has what references other than the path's groups stand for.
	values map[string]string
	// tidy drops the slash before an empty capture, and makes nothing of a final slash.
	tidy bool
	// keepsUnmatched appends the group named unmatchedName.
	keepsUnmatched bool
}

// unmatchedName names the group for the end of a path that a source's own expression leaves over.
const unmatchedName = "after"

// fill replaces the references. Of the names that a reference starts with, the longest is meant: :os_ is :os and _.
func (t target) fill(groups map[string]string) (to string) {
	rest := escapePlaceholders(t.written)
	for {
		at := t.reference.FindStringSubmatchIndex(rest)
		if at == nil {
			to += rest
			if t.keepsUnmatched && to != "" {
				to = appendPathTemplate(to, groups[unmatchedName])
			}
			return withOneSlash(to)
		}
		for at[2] < 0 {
			at = slices.Delete(at, 2, 4)
		}
		to += rest[:at[0]]
		name, end := rest[at[2]:at[3]], at[1]
		for name != "" && !hasKey(groups, name) && !hasKey(t.values, name) {
			name = name[:len(name)-1]
			end = at[2] + len(name)
		}
		isPort := strings.Count(to, "/") == 2 && strings.Contains(to, "://") && name != "" && at[3] > end
		switch {
		case name == "" || isPort:
			to, end = to+rest[at[0]:at[2]], at[2]
		case !hasKey(groups, name):
			to = appendTemplate(to, t.values[name])
		case t.tidy && groups[name] == "" && strings.HasPrefix(rest[end:], "/"):
			to = strings.TrimSuffix(to, "/")
		default:
			to = appendPathTemplate(to, groups[name])
		}
		rest = rest[end:]
	}
}

func hasKey(m map[string]string, key string) bool {
	_, has := m[key]
	return has
}

// routesOf returns the routes of expressions that each match a whole path.
func (c *collection) routesOf(l *line, t target, expressions ...string) (routes []*route, err error) {
	var e expander
	for _, source := range expressions {
		re, err := parseExpression(source)
		if err != nil {
			return nil, err
		}
		for _, alt := range e.settle(e.expand(re)) {
			routes = append(routes, e.route(alt, re, t))
		}
		if len(routes) > maxAlternatives {
			return nil, errTooManyAlternatives
		}
	}
	if e.narrowed && e.err == nil {
		c.reportOnce(l, "%q is imported only for paths in which the part that repeats has up to %d segments",
			l.source, maxUnrolled)
	}
	return mergeBare(routes, t.tidy), e.err
}

// settle makes alternatives fit for patterns: each starts with a slash, and has at most one rest.
func (e *expander) settle(alternatives []alternative) (settled []alternative) {
	for len(alternatives) > 0 && e.err == nil {
		alt, possible := alternatives[0].simplified()
		alternatives = alternatives[1:]
		first := slices.IndexFunc(alt, func(t token) bool { return t.mark == noMark })
		rest := slices.IndexFunc(alt, func(t token) bool { return t.rest })
		switch {
		case !possible || first < 0:
		case first == rest: // the rest took the path's first slash, or nothing
			slash := slices.Insert(slices.Clone(alt), first, token{piece: piece{text: "/"}})
			slash[first+1].filled = false
			alternatives = slices.Insert(alternatives, 0, slash)
			if !alt[first].filled {
				alternatives = slices.Insert(alternatives, 1, slices.Delete(alt, first, first+1))
			}
		case !strings.HasPrefix(alt[first].text, "/") || strings.Contains(alt.shape().key(), "//"):
		case rest >= 0 && slices.ContainsFunc(alt[rest+1:], func(t token) bool { return t.rest }):
			segments := e.unroll(piece{name: alt[rest].name})
			if next := alt[rest+1:].shape(); !strings.HasPrefix(next[0].text, "/") { // what follows may begin a segment
				segments = append(segments, e.product(segments[1:], one(piece{text: "/"}))...)
			}
			if !alt[rest].filled {
				segments = append(segments, nil)
			}
			alternatives = append(
				e.product(e.product([]alternative{alt[:rest]}, segments), []alternative{alt[rest+1:]}),
				alternatives...)
		default:
			settled = append(settled, alt)
		}
		if len(alternatives)+len(settled) > maxAlternatives {
			e.err = errTooManyAlternatives
		}
	}
	return settled
}

// simplified drops each rest that can only be empty, because it follows another or the end.
func (alt alternative) simplified() (simple alternative, possible bool) {
	ended, afterRest := false, false
	for _, t := range alt {
		switch {
		case t.mark != noMark:
			ended = ended || t.mark == pathEnd
		case t.rest && !t.filled && (ended || afterRest):
			continue
		case ended:
			return nil, false
		default:
			afterRest = t.rest
		}
		simple = append(simple, t)
	}
	return simple, true
}

func (alt alternative) shape() (s shape) {
	for _, t := range alt {
		if t.mark == noMark && t.isCapture() {
			s = append(s, t.piece)
		} else if t.mark == noMark {
			s = s.with(piece{text: unescape(t.text)})
		}
	}
	return s
}

// named gives each capture a name of its own.
func (alt alternative) named() alternative {
	captures := slices.DeleteFunc(alt.shape().named(), func(p piece) bool { return !p.isCapture() })
	alt = slices.Clone(alt)
	for i, t := range alt {
		if t.mark == noMark && t.isCapture() {
			alt[i].piece, captures = captures[0], captures[1:]
		}
	}
	return alt
}

// groups returns what each group of the expression holds, by number and by name.
func (alt alternative) groups(re *syntax.Regexp) map[string]string {
	held, starts := map[int]string{}, map[int]int{}
	for i, t := range alt {
		switch t.mark {
		case groupStart:
			starts[t.group.Cap] = i
		case groupEnd:
			held[t.group.Cap] = alt[starts[t.group.Cap]:i].shape().template()
		}
	}
	groups, number := map[string]string{}, 0
	for i, name := range re.CapNames() {
		if i > 0 && name != lookaheadName {
			number++
			groups[strconv.Itoa(number)] = held[i]
			groups[name] += held[i]
		}
	}
	return groups
}

func (e *expander) route(alt alternative, re *syntax.Regexp, t target) *route {
	alt = alt.named()
	rt := &route{shape: alt.shape(), to: t.fill(alt.groups(re))}
	if rt.keepsUnwantedSlash(t.tidy) {
		// A pattern forgives the final slash only if it ends in something other than the rest.
		rest := slices.IndexFunc(alt, func(t token) bool { return t.rest })
		alt = slices.Insert(alt, rest+1, token{piece: piece{name: "end"}}).named()
		alt[rest].filled = false
		rt = &route{shape: alt.shape(), to: t.fill(alt.groups(re))}
	}
	for i, t := range alt {
		if t.mark != lookahead {
			continue
		}
		before := slices.DeleteFunc(slices.Clone(alt[:i]), func(t token) bool { return t.mark != noMark })
		refused := e.product(e.product([]alternative{before}, e.expand(t.group)), one(piece{rest: true}))
		for _, exception := range e.settle(refused) {
			if slices.ContainsFunc(exception, func(t token) bool { return t.mark == lookahead }) {
				e.err = errors.New("a lookahead inside another has no equivalent")
			}
			rt.except = append(rt.except, exception.shape().named())
		}
	}
	return rt
}

// keepsUnwantedSlash reports whether a final rest would take a final slash that the source's does
// not, and so put it into the destination.
func (rt *route) keepsUnwantedSlash(tidy bool) bool {
	last := len(rt.shape) - 1
	if last > 0 && rt.shape[last].text == "/" && rt.shape[last-1].rest {
		return strings.Contains(rt.to, insertCapture(rt.shape[last-1].name))
	}
	path, _ := cutSuffixes(rt.to)
	_, after, _ := strings.Cut(path, insertCapture(rt.shape[last].name))
	return tidy && rt.shape[last].filled && after != ""
}

// mergeBare drops the route for /docs where the one for /docs/{rest...} answers it alike.
func mergeBare(routes []*route, tidy bool) []*route {
	for _, rt := range slices.Clone(routes) {
		bare := rt.shape.bare()
		if bare == nil {
			continue
		}
		rest := insertCapture(rt.shape[len(rt.shape)-1].name)
		routes = slices.DeleteFunc(routes, func(other *route) bool {
			if other == rt || other.shape.String() != bare.String() ||
				!sameURL(withOneSlash(strings.ReplaceAll(rt.to, rest, "")), other.to, tidy) {
				return false
			}
			rt.takesBare = true
			return true
		})
	}
	return routes
}

func sameURL(a, b string, ignoreFinalSlash bool) bool {
	aPath, aSuffix := cutSuffixes(a)
	bPath, bSuffix := cutSuffixes(b)
	return a == b ||
		ignoreFinalSlash && aSuffix == bSuffix && strings.TrimSuffix(aPath, "/") == strings.TrimSuffix(bPath, "/")
}
