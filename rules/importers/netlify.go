package importers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

var (
	netlifyReference = regexp.MustCompile(`:([A-Za-z_][\w-]*)`)
	netlifyParameter = regexp.MustCompile(`^[^/:=]+=`)
	notInName        = regexp.MustCompile(`\W|^\d`)
)

// netlifyRule is a line of _redirects, or an entry of netlify.toml.
type netlifyRule struct {
	at       place
	from, to string
	status   int
	// query and conditions each hold name=value.
	query, conditions []string
}

func readNetlify(c *collection, src source) error {
	if isTOML(src) {
		return readNetlifyTOML(c, src)
	}
	for at, words := range src.wordsByLine() {
		c.addNetlifyRule(parseNetlifyLine(at, words))
	}
	return nil
}

// parseNetlifyLine reads: from [k=v ...] to [status[!]] [conditions].
func parseNetlifyLine(at place, tokens []string) netlifyRule {
	rule, rest := netlifyRule{at: at, from: tokens[0]}, tokens[1:]
	for ; len(rest) > 0 && netlifyParameter.MatchString(rest[0]); rest = rest[1:] {
		rule.query = append(rule.query, rest[0])
	}
	if len(rest) > 0 && netlifyStatus(rest[0]) == 0 {
		rule.to, rest = rest[0], rest[1:]
	}
	if len(rest) > 0 && netlifyStatus(rest[0]) != 0 {
		rule.status, rest = netlifyStatus(rest[0]), rest[1:]
	}
	rule.conditions = rest
	return rule
}

// netlifyStatus returns 0 for a token that is no status.
func netlifyStatus(token string) int {
	status, _ := strconv.Atoi(strings.TrimSuffix(token, "!"))
	return status
}

// overridingCookies has the cookie that Netlify reads, if it is set, in place of what it detects.
var overridingCookies = map[string]string{"country": "nf_country", "language": "nf_lang"}

// addNetlifyRule adds a line for each choice between such a cookie and detection.
func (c *collection) addNetlifyRule(rule netlifyRule) {
	choices := []map[string]bool{{}}
	for _, key := range []string{"country", "language"} {
		if !slices.ContainsFunc(
			rule.conditions,
			func(text string) bool { return strings.HasPrefix(strings.ToLower(text), key+"=") },
		) {
			continue
		}
		for _, earlier := range choices {
			byCookie := maps.Clone(earlier)
			byCookie[key] = true
			choices = append(choices, byCookie)
		}
	}
	for _, byCookie := range choices {
		if c.addNetlifyLine(rule, byCookie).refusal != nil {
			return
		}
	}
}

func (c *collection) addNetlifyLine(rule netlifyRule, byCookie map[string]bool) *line {
	path, _, _ := strings.Cut(rule.to, "#")
	l := &line{
		at: rule.at, source: rule.from, status: cmp.Or(rule.status, http.StatusMovedPermanently), slash: slashIgnored,
		keepsQuery: !strings.Contains(path, "?"),
	}
	t := target{written: rule.to, reference: netlifyReference, values: map[string]string{}}
	for _, parameter := range rule.query {
		name, value, _ := strings.Cut(parameter, "=")
		if reference, captures := strings.CutPrefix(value, ":"); captures {
			t.values[reference] = "${query." + name + "}"
			require(&l.when, "has_query", name)
		} else {
			require(&l.when, "query."+name, unescape(value))
		}
	}
	// A line that does not redirect keeps its place, so that the lines below do not take its visitors.
	outcome := "answers with that status, but without the page"
	if !isRedirect(l.status) {
		t.written = ""
		if !isRefusal(l.status) {
			l.status, outcome = http.StatusNotFound, "is not found"
		}
	}
	c.addLine(l, cmp.Or(c.readNetlifySource(l, t), readNetlifyConditions(&l.when, rule.conditions, byCookie)))
	if l.refusal == nil && !isRedirect(l.status) {
		c.reportOnce(l, "%q has status %d, which is not a redirect: it %s", l.source, rule.status, outcome)
	}
	return l
}

func (c *collection) readNetlifySource(l *line, t target) (err error) {
	scheme, host, path := cutURL(l.source)
	switch {
	case scheme == "" && host == "*":
		host, path = "", strings.TrimSuffix("*/"+path, "/")
	case scheme == "" && host != "":
		return errors.New("a source starts with / or with a scheme")
	case len(l.source) > maxSource:
		return errLongSource
	}
	path = "/" + strings.Trim(path, "/")
	if strings.ContainsAny(path, ":*") {
		expressions := netlifyExpressions(path, &t)
		l.routes, err = c.routesOf(l, t, expressions...)
	} else {
		l.routes = []*route{{shape: shape{{text: unescape(path)}}, to: t.fill(nil)}}
	}
	for _, rt := range l.routes {
		rt.domain, rt.takesBare = host, true
		err = cmp.Or(err, checkScheme(scheme, rt))
	}
	return err
}

// netlifyExpressions reads :name as a whole segment, and a * that ends a segment. It rewrites the
// target's references where a name is not one that a capture may have.
func netlifyExpressions(path string, t *target) []string {
	var expression string
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		text, starred := strings.CutSuffix(segment, "*")
		text = regexp.QuoteMeta(text)
		switch last := i == len(segments)-1; {
		case len(segment) > 1 && segment[0] == ':' && !starred:
			name := notInName.ReplaceAllString(segment[1:], "_")
			t.written = strings.ReplaceAll(t.written, segment, ":"+name)
			expression += "/(?P<" + name + ">" + oneSegment + ")"
		case !starred:
			expression += "/" + text
		case !last && text == "":
			expression += "(?:/(?P<splat>.+))?"
		case !last:
			expression += "/" + text + "(?P<splat>.+)"
		case text != "" && strings.Contains(t.written, ":splat"):
			// /a* swallows a slash after the a.
			return []string{expression + "/" + text + "/(?P<splat>.*)", expression + "/" + text + "(?P<splat>.*)"}
		default:
			expression += "/" + text + "(?P<splat>.*)"
		}
	}
	return []string{expression}
}

// checkScheme refuses a route from a URL to the same one with another scheme.
func checkScheme(scheme string, rt *route) error {
	toScheme, host, path := cutURL(rt.to)
	if scheme != "" && toScheme != "" && toScheme != scheme &&
		rules.CanonicalHost(host) == rules.CanonicalHost(rt.domain) &&
		strings.Trim(path, "/") == strings.Trim(rt.shape.template(), "/") {
		return errors.New(
			"it changes only the scheme, which links do not see, so it would loop; do that in the proxy that ends TLS",
		)
	}
	return nil
}

func readNetlifyConditions(when *rules.When, conditions []string, byCookie map[string]bool) error {
	cookies := rules.When{Terms: map[string][]string{}}
	for _, condition := range conditions {
		name, list, _ := strings.Cut(condition, "=")
		switch key, values := strings.ToLower(name), split(list, ","); {
		case byCookie[key]:
			spellings := slices.Concat(split(strings.ToLower(list), ","), split(strings.ToUpper(list), ","), values)
			slices.Sort(spellings)
			require(when, "cookie."+overridingCookies[key], slices.Compact(spellings)...)
		case overridingCookies[key] != "" && values != nil:
			if key == "country" {
				values = split(strings.ToUpper(list), ",")
			}
			require(when, key, values...)
			require(when, "cookie."+overridingCookies[key], "")
		case key == "cookie" && values != nil && len(cookies.Terms) == 0:
			for _, cookie := range values {
				cookies.Terms["cookie."+cookie] = []string{""}
			}
		default:
			return fmt.Errorf("%q has no equivalent; Country, Language and Cookie do", condition)
		}
	}
	// Any one of the cookies will do, which is written as "not all of them are empty".
	if len(cookies.Terms) > 0 {
		exclude(when, cookies)
	}
	return nil
}
