package importers

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// vercelCondition is an entry of has or missing.
type vercelCondition struct {
	Type, Key string
	// Value is an expression, or an object of comparisons.
	Value json.RawMessage
}

// vercelVariables has the headers that Vercel adds itself, and what Turnout calls them.
var vercelVariables = map[string]string{
	"x-vercel-ip-country": "country", "x-vercel-ip-continent": "continent", "x-vercel-ip-city": "city",
}

// partOfValue stands in a destination for a group that no placeholder can insert.
const partOfValue = "\x00"

// requirements gathers a redirect's conditions.
type requirements struct {
	// hosts is nil for any host. hostNames has the references that stand for the host.
	hosts, hostNames []string
	// values has what the destination's other references stand for.
	values map[string]string
	// terms has the conditions as a map, which reads best. needsExpression is set if it cannot say them all.
	terms           rules.When
	expressions     []string
	needsExpression bool
}

func (r *requirements) when() rules.When {
	if r.needsExpression {
		return rules.When{Expr: strings.Join(r.expressions, " && ")}
	}
	return r.terms
}

func (r *requirements) add(condition vercelCondition, missing bool) error {
	matching, refused, err := condition.expressions()
	if err != nil {
		return err
	}
	if condition.Type == "host" {
		if missing || len(matching) != 1 || refused != nil || r.hosts != nil {
			return errors.New("a link has one domain or any, so only one has on the host is carried over")
		}
		return r.addHosts(matching[0])
	}
	key, operand, err := condition.operand()
	if err != nil {
		return err
	}
	var tests []string
	if matching == nil && !missing {
		r.values[condition.Key] = "${" + key + "}"
	}
	switch {
	case matching == nil && condition.Type == "query":
		tests = append(tests, "has_query("+strconv.Quote(condition.Key)+")")
		require(&r.terms, "has_query", condition.Key)
	case matching == nil:
		tests = append(tests, operand+` != ""`)
		r.needsExpression = true
	}
	for i, source := range slices.Concat(matching, refused) {
		test, err := r.compare(key, operand, source)
		if err != nil {
			return err
		}
		if i >= len(matching) {
			test = "!(" + test + ")"
		}
		tests = append(tests, test)
	}
	test := strings.Join(tests, " && ")
	if missing {
		test = "!(" + test + ")"
	}
	r.expressions = append(r.expressions, test)
	r.needsExpression = r.needsExpression || missing || refused != nil
	return nil
}

// operand returns what the condition reads, as a key of when and as part of an expression.
func (c vercelCondition) operand() (key, operand string, err error) {
	name := c.Key
	if c.Type == "header" {
		name = strings.ToLower(name)
	}
	switch {
	case !slices.Contains([]string{"header", "cookie", "query"}, c.Type) || name == "":
		return "", "", fmt.Errorf("a condition needs a key, and the type header, cookie, query or host, not %q", c.Type)
	case c.Type == "header" && vercelVariables[name] != "":
		return vercelVariables[name], vercelVariables[name], nil
	case c.Type == "header" && (strings.HasPrefix(name, "x-vercel-") || name == "host"):
		return "", "", fmt.Errorf("the header %s has no equivalent", name)
	}
	return c.Type + "." + name, c.Type + "(" + strconv.Quote(name) + ")", nil
}

var encodedBytes = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)

// compare returns the test that a value matches the whole of an expression.
func (r *requirements) compare(key, operand, source string) (string, error) {
	if key == "city" { // Vercel's header is percent-encoded
		source = encodedBytes.ReplaceAllStringFunc(
			source,
			func(text string) string { return regexp.QuoteMeta(unescape(text)) },
		)
	}
	re, err := parseValueExpression(source)
	if err != nil {
		return "", err
	}
	for _, name := range re.CapNames() {
		r.values[name] = partOfValue
	}
	for _, name := range wholeGroups(re) {
		r.values[name] = "${" + key + "}"
	}
	if texts, finite := textsOf(re); finite && !strings.Contains(source, "(?i") {
		require(&r.terms, key, texts...)
		list, err := json.Marshal(texts)
		return operand + " in " + string(list), err
	}
	r.needsExpression = true
	test := operand + " matches " + strconv.Quote("^(?:"+source+")$")
	if matchesEmpty, _ := regexp.MatchString("^(?:"+source+")$", ""); matchesEmpty { // it has been parsed
		test = operand + ` != "" && ` + test
	}
	return test, nil
}

func parseValueExpression(source string) (*syntax.Regexp, error) {
	re, err := parseExpression(source)
	if err == nil && slices.Contains(re.CapNames(), lookaheadName) {
		err = errors.New("a lookahead in has or missing has no equivalent")
	}
	return re, err
}

// wholeGroups names the groups that hold all that an expression matches.
func wholeGroups(re *syntax.Regexp) []string {
	inner := slices.DeleteFunc(slices.Clone(re.Sub), func(sub *syntax.Regexp) bool {
		return sub.Op == syntax.OpBeginText || sub.Op == syntax.OpEndText
	})
	switch {
	case re.Op == syntax.OpCapture:
		return append(wholeGroups(re.Sub[0]), re.Name)
	case re.Op == syntax.OpConcat && len(inner) == 1:
		return wholeGroups(inner[0])
	}
	return nil
}

// looseDot finds a dot in a host's expression that was meant as one, though it is not escaped.
var looseDot = regexp.MustCompile(`\\?\.([^*+?]|$)`)

func (r *requirements) addHosts(source string) error {
	re, err := parseValueExpression(looseDot.ReplaceAllString(source, `\.$1`))
	if err != nil {
		return err
	}
	hosts, finite := textsOf(re)
	if !finite {
		return fmt.Errorf("the host %q is no list of domains; write the link for each that you serve", source)
	}
	for _, name := range re.CapNames() {
		r.values[name] = partOfValue
	}
	r.hosts = hosts
	r.hostNames = append(wholeGroups(re), "host")
	return nil
}

// expressions returns those that the condition's value must match, and those that it must not.
func (c vercelCondition) expressions() (matching, refused []string, err error) {
	var text string
	if len(c.Value) == 0 || json.Unmarshal(c.Value, &text) == nil {
		if text != "" {
			matching = []string{text}
		}
		return matching, nil, nil
	}
	var value struct {
		Eq, Neq, Pre, Suf, Re string
		Inc, Ninc             []string
	}
	decoder := json.NewDecoder(strings.NewReader(string(c.Value)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&value) != nil {
		return nil, nil, errors.New("of a value's comparisons, only eq, neq, inc, ninc, pre, suf and re on text carry over")
	}
	if value.Re != "" {
		matching = append(matching, value.Re)
	}
	matching = appendEither(matching, "", "", value.Eq)
	matching = appendEither(matching, "", "", value.Inc...)
	matching = appendEither(matching, "", ".*", value.Pre)
	matching = appendEither(matching, ".*", "", value.Suf)
	return matching, appendEither(nil, "", "", append(value.Ninc, value.Neq)...), nil
}

// appendEither appends an expression for any of the texts that are not empty, if there are some.
func appendEither(expressions []string, before, after string, texts ...string) []string {
	var quoted []string
	for _, text := range texts {
		if text != "" {
			quoted = append(quoted, regexp.QuoteMeta(text))
		}
	}
	if quoted == nil {
		return expressions
	}
	return append(expressions, before+strings.Join(quoted, "|")+after)
}
