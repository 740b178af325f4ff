package importers

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// parameterName is the :name with which a parameter starts.
var parameterName = regexp.MustCompile(`^:(\w+)`)

// parameterReference finds :name in a destination, with the expression or the modifier that may follow it.
const parameterReference = `:(\w+)(?:\([^()]*\))?(?:[*+]|\?$)?`

// parametersToExpression rewrites a source in the syntax of path-to-regexp, which Vercel and Firebase
// use: :name, :name(expression) or (expression), each of which ?, * or + may follow, and {...}
// around text that such a modifier applies to as well. With starTakesAll, a lone * is (.*).
func parametersToExpression(source string, starTakesAll bool) (string, error) {
	var expression, text string
	for source != "" {
		var p parameter
		var err error
		switch c := source[0]; {
		case c == '\\' && len(source) > 1:
			text += source[1:2]
			source = source[2:]
			continue
		case c == '{':
			p, source, err = cutBraces(source[1:])
		case c == '(' || parameterName.MatchString(source):
			p, source, err = cutParameter(source)
			if strings.HasSuffix(text, "/") || strings.HasSuffix(text, ".") {
				text, p.before = text[:len(text)-1], text[len(text)-1:]
			}
		case c == '*' && starTakesAll:
			expression += regexp.QuoteMeta(text) + "(.*)"
			text, source = "", strings.TrimLeft(source, "*")
			continue
		case c == '*' || c == '+' || c == '?':
			err = errors.New("a *, + or ? must follow a :parameter or a (group); for the rest of a path, write :rest*")
		default:
			text += source[:1]
			source = source[1:]
			continue
		}
		if err != nil {
			return "", err
		}
		if source != "" && strings.ContainsAny(source[:1], "?*+") {
			p.modifier, source = source[:1], source[1:]
		}
		expression += regexp.QuoteMeta(text) + p.String()
		text = ""
	}
	return expression + regexp.QuoteMeta(text), nil
}

// parameter is a capture, and the text that is optional or repeated with it.
type parameter struct {
	before, name, expression, after, modifier string
}

const (
	oneSegment = `[^/]+`
	// lazySegment is a parameter without an expression: /:id-:slug reads /7-my-post as 7 and my-post.
	lazySegment = oneSegment + "?"
)

// String writes the parameter as a regular expression.
func (p parameter) String() string {
	before, after := regexp.QuoteMeta(p.before), regexp.QuoteMeta(p.after)
	if p.expression == "" {
		return "(?:" + before + ")" + p.modifier
	}
	held := p.expression
	if p.modifier == "*" || p.modifier == "+" {
		switch {
		case held == ".*" || held == ".+":
		case held == lazySegment && p.before+p.after == "/":
			held = ".+"
		case held == lazySegment && p.before+p.after == "":
			// Without a slash to repeat, it stays inside its segment.
		default:
			held = "(?:" + held + ")(?:" + after + before + "(?:" + held + "))*"
		}
	}
	if p.name != "" {
		// A capture's name cannot start with a digit, and a number would be taken for the group's place.
		if name := strings.TrimLeft(p.name, "0123456789"); name == p.name {
			held = "?P<" + name + ">" + held
		}
	}
	whole := before + "(" + held + ")" + after
	if p.modifier == "?" || p.modifier == "*" {
		return "(?:" + whole + ")?"
	}
	return whole
}

// cutParameter reads the :name, the (expression) or both with which a source starts.
func cutParameter(source string) (p parameter, rest string, err error) {
	if name := parameterName.FindStringSubmatch(source); name != nil {
		p.name, source = name[1], source[len(name[0]):]
	}
	if strings.HasPrefix(source, "(") {
		end := closing(source, '(', ')')
		if end < 0 {
			return p, "", errors.New("a ( is not closed")
		}
		p.expression, source = source[1:end], source[end+1:]
	}
	p.expression = cmp.Or(p.expression, lazySegment)
	return p, source, nil
}

// cutBraces reads what follows a {: text, and perhaps a parameter and more text.
func cutBraces(source string) (p parameter, rest string, err error) {
	var before string
	if at := strings.IndexAny(source, ":(}"); at >= 0 {
		before, source = source[:at], source[at:]
	}
	if !strings.HasPrefix(source, "}") {
		if p, source, err = cutParameter(source); err != nil {
			return p, "", err
		}
	}
	after, rest, closed := strings.Cut(source, "}")
	if !closed {
		return p, "", errors.New("a { is not closed")
	}
	p.before, p.after = before, after
	return p, rest, nil
}

// closing returns the index of the bracket that balances the first, or -1.
func closing(text string, open, shut byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case open:
			depth++
		case shut:
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
