package importers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

var (
	// groupReference is $1, ${1} or \1, in a destination whose placeholders have been escaped.
	groupReference = regexp.MustCompile(`\$(\d+)|\$\$\{(\d+)\}|\\(\d)`)
	// looksLikeRegex finds what no path would have.
	looksLikeRegex = regexp.MustCompile(`^\^|\$$|\(\.[*+]\??\)|\\[.dw]|\[\^?[^\]]+\][*+{]`)
	// wildcardReference is what may stand for a wildcard's text in a destination.
	wildcardReference = regexp.MustCompile(`\*|\$1\b`)
	// plainParameter finds a segment :name. vercelParameter finds one that only Vercel's syntax has, such as :path*.
	plainParameter  = regexp.MustCompile(`/:[A-Za-z]\w*(?:/|$)`)
	vercelParameter = regexp.MustCompile(`/:[A-Za-z]\w*(?:[*+(]|\?(?:/|$))`)
	regexStart      = regexp.MustCompile(`^(?:\(\?i\)|\((?:\?:)?)*\^`)
	// takesQueryToo finds an expression whose last group, at a tool that matches the whole URL, holds the query.
	takesQueryToo = regexp.MustCompile(`\(\.[*+]\)\$?$`)
)

// readSource makes the row's routes.
func (w *csvRow) readSource(to string) (err error) {
	domain, path, isSlug := w.splitSource()
	switch {
	case w.source == "":
		return errors.New("it has no source")
	case len(w.source) > maxSource:
		return errLongSource
	case isSlug && w.source == rules.NotFoundSlug:
		return errors.New("the slug * is reserved; for all paths, write /*")
	case w.matching == matchAsWritten && vercelParameter.MatchString(path):
		w.matching = matchParameters
	case w.matching == matchAsWritten && looksLikeRegex.MatchString(w.source) && (!isSlug || w.source[0] == '^'):
		w.matching = matchRegex
	}
	switch w.matching { //nolint:exhaustive // the others are all paths
	case matchRegex:
		err = w.readRegex(path, to)
	case matchParameters:
		err = w.readParameters(path, to)
	default:
		err = w.readPath(path, to)
	}
	for _, rt := range w.routes {
		rt.domain = domain
		if w.tool.paths && rt.to != "" {
			rt.to = rooted(rt.to)
		}
	}
	if w.tool.exactFirst && !w.isLiteral() {
		w.rank++
	}
	// A link's own dates would also end the other rows that it answers for.
	if d := w.details; !w.isLiteral() || w.matchesQuery {
		for key, date := range map[string]string{"from": d.starts, "until": d.expires} {
			if date != "" {
				require(&w.when, key, date)
			}
		}
		d.starts, d.expires = "", ""
	}
	return err
}

// splitSource returns the source's host, and the rest as it was written. isSlug says that a shortener wrote it.
func (w *csvRow) splitSource() (domain, path string, isSlug bool) {
	whole := w.row.Cell(w.shortLink)
	w.source = cmp.Or(w.value(slugColumn), whole)
	heading := "shortlink"
	if w.value(slugColumn) != "" {
		heading = w.headings[w.columnOf[slugColumn]]
	}
	isSlug = heading == "shortlink" || slugHeadings.has(heading)
	scheme, host, rest := cutURL(w.source)
	mayBeHost := !w.tool.paths && !slugHeadings.has(heading) &&
		(isSlug || strings.HasSuffix(heading, "url") || strings.Contains(w.source, "/"))
	switch {
	case scheme != "" && !strings.HasPrefix(scheme, "^") || mayBeHost && isHost(host):
		domain, path = strings.ReplaceAll(host, `\.`, "."), "/"+rest
	case w.has(domainColumn) && w.value(domainColumn) != "DEFAULT" && w.value(domainColumn) != "":
		path = w.source
	default:
		domain, path = parseShortLink(whole).domain, w.source
	}
	// Shlink writes its default domain as nothing, or as DEFAULT.
	if cell := w.value(domainColumn); cell != "" && cell != "DEFAULT" {
		_, domain, _ = cutURL(cell)
	}
	return domain, path, isSlug
}

// readPath reads a source that is no regular expression. It may hold a query.
func (w *csvRow) readPath(written, to string) (err error) {
	if strings.Contains(written, "#") {
		return errors.New("a browser never sends the part after #")
	}
	path, query, _ := strings.Cut(written, "?")
	if err := w.readQuery(query); err != nil {
		return err
	}
	if w.tool.trimsSlashes {
		path = strings.Trim(path, "/")
	}
	fromRoot := "/" + strings.TrimPrefix(path, "/")
	t := target{written: wildcardReference.ReplaceAllString(to, ":splat"), reference: netlifyReference}
	var expressions []string
	switch {
	case w.matching == matchStart:
		expressions = []string{regexp.QuoteMeta(strings.TrimSuffix(fromRoot, "*")) + "(?P<splat>.*)"}
	case w.matching == matchEnd:
		expressions = []string{"/(?P<splat>.*)" + regexp.QuoteMeta(strings.TrimPrefix(path, "*")), regexp.QuoteMeta(path)}
	case w.matching == matchInside:
		t.written = to
		expressions = []string{".*" + regexp.QuoteMeta(path) + ".*"}
	case strings.Contains(strings.TrimSuffix(path, "*"), "*") || strings.HasSuffix(path, ".*"):
		return errors.New("a * may only end a source, and stands for the rest; for more, mark the row as a regex")
	case strings.HasSuffix(path, "*") || plainParameter.MatchString(fromRoot):
		if w.matching == matchExact {
			w.loss = "is marked as an exact path, but is imported as a pattern"
		}
		expressions = netlifyExpressions(fromRoot, &t)
	default:
		w.routes = []*route{{shape: shape{{text: unescape(fromRoot)}}, to: escapePlaceholders(to)}}
		return nil
	}
	w.routes, err = w.into.routesOf(w.line, t, expressions...)
	return err
}

// readParameters reads a source in Vercel's syntax.
func (w *csvRow) readParameters(source, to string) error {
	expression, err := parametersToExpression(source, false)
	if err != nil {
		return err
	}
	w.routes, err = w.into.routesOf(w.line, target{written: to, reference: vercelReference, tidy: true}, expression)
	return err
}

// readQuery makes a condition of each parameter. The row is then tried before those that ask for fewer.
func (w *csvRow) readQuery(query string) error {
	for _, pair := range split(strings.ReplaceAll(query, "&amp;", "&"), "&") {
		name, value, _ := strings.Cut(strings.ReplaceAll(pair, "+", " "), "=")
		name = unescape(name)
		switch {
		case strings.Contains(name, "*") || value != "*" && strings.Contains(value, "*"):
			return errors.New("in a query, a * may only stand for a whole value")
		case value == "" || value == "*":
			require(&w.when, "has_query", name)
		}
		if value != "*" {
			require(&w.when, "query."+name, unescape(value))
		}
		w.rank--
		w.matchesQuery = true
		w.keepsQuery = false
	}
	return nil
}

// readRegex reads an expression, which may match only a part of a path.
func (w *csvRow) readRegex(source, to string) error {
	if w.tool.trimsSlashes {
		source = strings.Trim(source, "/")
	}
	re, err := parseExpression(source)
	if err != nil {
		return err
	}
	for _, found := range groupReference.FindAllStringSubmatch(escapePlaceholders(to), -1) {
		if number, _ := strconv.Atoi(found[1] + found[2] + found[3]); number < 1 || number > re.MaxCap() {
			return fmt.Errorf("its destination uses group %d, which the expression lacks", number)
		}
	}
	w.keepsQuery = w.keepsQuery || takesQueryToo.MatchString(source) && groupReference.MatchString(to)
	t := target{written: to, reference: groupReference, keepsUnmatched: w.tool.replaces}
	whole := "(?:" + source + ")(?P<" + unmatchedName + ">.*)"
	// A tool compares it with the path either with or without the first slash.
	starts := []string{"", "/"}
	if w.tool.trimsSlashes {
		slices.Reverse(starts)
	}
	switch ends := shapeOfEnds(re); {
	case regexStart.MatchString(source) || ends.startsWithRest:
	case ends.closed && (!w.tool.replaces || !groupReference.MatchString(to)):
		starts = []string{".*"}
	default:
		w.loss = "is imported only for paths that begin with it; without ^ it also matched in the middle of one"
	}
	for i := 0; i < len(starts) && len(w.routes) == 0 && err == nil; i++ {
		w.routes, err = w.into.routesOf(w.line, t, starts[i]+whole)
	}
	return err
}

// ends describes the ends of an expression.
type ends struct {
	startsWithRest bool
	// closed says that it reaches the end of the path, and has no rest of its own.
	closed bool
}

func shapeOfEnds(re *syntax.Regexp) ends {
	found := ends{startsWithRest: true, closed: true}
	var e expander
	for _, w := range e.expand(re) {
		pieces := w.shape()
		found.startsWithRest = found.startsWithRest && len(pieces) > 0 && pieces[0].rest
		found.closed = found.closed && !pieces.hasRest() &&
			slices.ContainsFunc(w, func(t token) bool { return t.mark == pathEnd })
	}
	return found
}
