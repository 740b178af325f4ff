package importers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/plan"
)

// line is an entry of a redirect table. Unlike links, lines overlap: of those
// that take a request, the one of the lowest rank wins, and then the first written.
type line struct {
	at place
	// source is what the line matches, as it was written.
	source     string
	rank       int
	when       rules.When
	status     int
	keepsQuery bool
	// matchesQuery is set if its source holds parameters, which must not reach the destination.
	matchesQuery bool
	slash        finalSlash
	// details is nil for a line that has none.
	details *details
	// number is its place among the lines of all files.
	number int

	routes []*route
	// condition is when as text, to compare it by. It is empty for a line that takes every visitor.
	condition string
	// reached is set if some link answers as this line does.
	reached bool
	// listed is set if the line has already been reported as a loss.
	listed bool
	// refusal says why the line is left out. Its routes then only show where its visitors go.
	refusal error
}

func (l *line) isPaused() bool { return l.details != nil && l.details.paused }

// finalSlash is how a source treats a slash at the end of a request's path.
type finalSlash int

const (
	slashMatters  finalSlash = iota
	slashRefused             // the rest cannot end in one
	slashOptional            // /a also takes /a/
	slashIgnored             // /a and /a/ take each other
)

// route is a line on one domain, with one shape. A line with alternatives has several.
type route struct {
	*line
	domain string
	shape  shape
	// to is "" if the route refuses.
	to string
	// appendsRest adds the rest to the destination's path, as forward_path does.
	appendsRest bool
	// takesBare is set if /docs/{rest...} also takes /docs at the source.
	takesBare bool
	// except has the paths that the route passes on to later ones.
	except []shape

	// area is nil for a literal path. exceptions is except, parsed.
	area       *area
	exceptions []*area
	order      int
}

// step is a route as a link applies it, with the destination in that link's terms.
type step struct {
	*route
	to string
}

func (s step) answersLike(other step) bool {
	return s.to == other.to && s.status == other.status && s.keepsQuery == other.keepsQuery &&
		s.condition == other.condition && s.details.answersLike(other.details)
}

// stepAt applies the route to a decoded path, if the source would. Turnout's own matching
// forgives more: letter case, a final slash, and an empty rest.
func (rt *route) stepAt(path string) (s step, takes bool) {
	matched, values := rt.shape[0].text, map[string]string(nil)
	if rt.area != nil {
		sent := escapePath(path)
		if rt.shape[len(rt.shape)-1].text == "/" {
			sent = strings.TrimSuffix(sent, "/") // the slash is the shape's own, and no part of a rest
		}
		if values, takes = capturesOf(rt.area.pattern, sent); !takes {
			return step{}, false
		}
		matched = ""
		mayBeEmpty := rt.takesBare && !strings.HasSuffix(path, "/")
		for _, p := range rt.shape {
			if p.filled && values[p.name] == "" && !mayBeEmpty {
				return step{}, false
			}
			matched += p.text + unescape(values[p.name])
		}
	}
	takes = path == matched || rt.slash >= slashOptional && path == matched+"/" ||
		(rt.slash == slashIgnored || rt.takesBare) && path+"/" == matched
	if !takes || rt.slash == slashRefused && path != "/" && strings.HasSuffix(path, "/") || rt.excepts(path) {
		return step{}, false
	}
	return step{rt, rt.fill(rt.to, values)}, true
}

func (rt *route) excepts(path string) bool {
	return slices.ContainsFunc(rt.except, func(s shape) bool { return s.isLiteral() && s[0].text == path }) ||
		slices.ContainsFunc(rt.exceptions, func(a *area) bool {
			// /docs/{rest...} also matches /docs, which a lookahead for "docs/" lets pass.
			values, matches := capturesOf(a.pattern, escapePath(path))
			return matches && (a.shape.bare() == nil || values[a.shape[len(a.shape)-1].name] != "" ||
				strings.HasSuffix(path, "/"))
		})
}

// fill returns one of the route's destinations for a path with these captures.
func (rt *route) fill(to string, values map[string]string) string {
	if !rt.appendsRest {
		return fillCaptures(to, values)
	}
	var joiner location.Joiner
	return strings.Clone(joiner.Join(to, values[rt.shape[len(rt.shape)-1].name], "", &plan.QueryFilter{}))
}

// example returns a decoded path that the route takes, as far as that is known.
func (rt *route) example() string {
	if rt.area == nil {
		return rt.shape[0].text
	}
	// The pattern's own example has lost the letter case of its text.
	values, _ := capturesOf(rt.area.pattern, rt.area.pattern.Example())
	var path string
	for _, p := range rt.shape {
		path += p.text + unescape(values[p.name])
	}
	return path
}

// cutSuffixes splits a URL before its query or fragment.
func cutSuffixes(url string) (base, suffix string) {
	if i := strings.IndexAny(url, "?#"); i >= 0 {
		return url[:i], url[i:]
	}
	return url, ""
}

func isRedirect(status int) bool {
	return status >= http.StatusMovedPermanently && status <= http.StatusPermanentRedirect
}

func isRefusal(status int) bool {
	return status == http.StatusForbidden || status == http.StatusGone || status == http.StatusUnavailableForLegalReasons
}

// anyHostRank puts a row or short link for any host after those that name one, wherever it stands.
const anyHostRank = 1 << 20

// addLine admits a line whose routes a reader has made. With an error, the line is left out.
func (c *collection) addLine(l *line, err error) {
	if l.when.Expr != "" || l.when.Terms != nil || l.when.Not != nil {
		condition, _ := l.when.MarshalJSON() // it holds only text
		l.condition = string(condition)
	}
	for _, rt := range l.routes {
		rt.line = l
		rt.domain = cmp.Or(rt.domain, c.Domain)
		err = cmp.Or(err, rt.parse())
		if err == nil {
			err = cmp.Or(c.checkRoute(rt), rt.checkLoop())
		}
	}
	if len(l.routes) == 0 {
		err = cmp.Or(err, errors.New("it matches no path"))
	}
	if l.details != nil && err == nil && l.routes[0].domain == "" {
		l.rank += anyHostRank
	}
	l.refusal = err
	l.number = len(c.lines)
	c.lines = append(c.lines, l)
}

func (rt *route) parse() (err error) {
	if rt.domain, err = rules.ParseDomain(rt.domain); err != nil {
		return err
	}
	for _, p := range rt.shape {
		if strings.ContainsAny(p.text, "?#") {
			return errors.New("a request's path never holds ? or #")
		}
	}
	if rt.shape.isLiteral() {
		return checkPath(rt.shape[0].text)
	}
	if rt.area, err = newArea(rt.shape); err != nil {
		return err
	}
	for _, s := range rt.except {
		if s.isLiteral() {
			continue
		}
		exception, err := newArea(s)
		if err != nil {
			return fmt.Errorf("what it excludes is no pattern: %w", err)
		}
		rt.exceptions = append(rt.exceptions, exception)
	}
	return nil
}

// checkPath says why a decoded path cannot have a slug.
func checkPath(path string) error {
	if strings.HasPrefix(path, "//") {
		return errors.New("a slug cannot start with two slashes")
	}
	if slugOf(path) == rules.NotFoundSlug {
		return errors.New("the slug * is reserved")
	}
	_, err := rules.ParseSlug(slugOf(path))
	return err
}

func slugOf(path string) string { return cmp.Or(strings.TrimPrefix(path, "/"), "/") }

// checkRoute says why a route would not compile, so that its line alone can be left out.
func (c *collection) checkRoute(rt *route) error {
	if rt.to == "" && isRedirect(rt.status) {
		return errors.New("it has no destination")
	}
	spec, slug := specOf([]step{{rt, rt.to}}), "link"
	if rt.area != nil {
		spec.Pattern, slug = true, rt.area.pattern.Text
	}
	if _, err := c.compiler.Compile("", slug, &spec); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "rules[0].", ""))
	}
	return nil
}

// specOf writes steps as a link. Without any, the link is not found.
func specOf(steps []step) (spec rules.Spec) {
	if len(steps) == 0 {
		spec.Rules = []rules.Rule{{When: rules.When{Expr: "true"}, Status: http.StatusNotFound}}
	}
	keeps := slices.ContainsFunc(steps, func(s step) bool { return s.to != "" && s.keepsQuery })
	mustDrop := slices.ContainsFunc(steps, func(s step) bool { return s.to != "" && s.matchesQuery })
	if redirects(steps) && (!keeps || mustDrop) {
		spec.ForwardQuery = &rules.ForwardQuery{}
	}
	for _, s := range steps {
		if s.to != "" {
			spec.Status = s.status
		}
	}
	for _, s := range steps {
		switch {
		case s.condition != "" && s.status == spec.Status:
			spec.Rules = append(spec.Rules, rules.Rule{When: s.when, To: s.to})
		case s.condition != "":
			spec.Rules = append(spec.Rules, rules.Rule{When: s.when, To: s.to, Status: s.status})
		case s.to == "":
			spec.Rules = append(spec.Rules, rules.Rule{When: rules.When{Expr: "true"}, Status: s.status})
		default:
			spec.To = s.to
		}
	}
	if len(steps) > 0 {
		steps[len(steps)-1].details.addTo(&spec)
	}
	return spec
}

func redirects(steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.to != "" })
}

// answers reports whether a visitor can get anything but 404.
func answers(steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.status != http.StatusNotFound })
}

// chain gathers the steps that a link tries in turn.
type chain struct {
	steps      []step
	conditions map[string]bool
	// ended is set once a step takes every visitor.
	ended bool
}

// maxRules is the most that a link may have.
const maxRules = 1000

// add appends a step, unless no visitor would get to it.
func (c *chain) add(s step) {
	switch {
	case c.ended || c.conditions[s.condition]:
		return
	case s.condition == "":
		c.ended = true
	case len(c.steps) == maxRules-1:
		s.refusal = fmt.Errorf("a link has at most %d rules", maxRules)
		return
	case c.conditions == nil:
		c.conditions = map[string]bool{s.condition: true}
	default:
		c.conditions[s.condition] = true
	}
	c.steps = append(c.steps, s)
}
