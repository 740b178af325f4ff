package importers

import (
	"regexp"
	"strings"
)

// globToExpressions rewrites a glob as regular expressions, one for each choice among its {a,b}.
func globToExpressions(glob string) (expressions []string, err error) {
	// The idiom for "starts with" would otherwise make four patterns.
	text, startsWith := strings.CutSuffix(glob, "*{,/**}")
	if startsWith = startsWith && !strings.HasSuffix(text, "/") && !strings.HasSuffix(text, "*"); startsWith {
		glob = text
	}
	for globs := []string{glob}; len(globs) > 0; {
		choices := chooseBraces(globs[0])
		if choices == nil && startsWith {
			expressions = append(expressions, segmentsToExpression(globs[0])+".*")
		} else if choices == nil {
			expressions = append(expressions, segmentsToExpression(globs[0]))
		}
		if globs = append(choices, globs[1:]...); len(globs)+len(expressions) > maxAlternatives {
			return nil, errTooManyAlternatives
		}
	}
	return expressions, nil
}

// chooseBraces returns a glob once for each choice in its first {a,b}, or nil if it has none.
func chooseBraces(glob string) (globs []string) {
	start := strings.IndexByte(glob, '{')
	if start < 0 {
		return nil
	}
	length := closing(glob[start:], '{', '}')
	if length < 0 {
		return nil
	}
	for _, choice := range splitOutside(glob[start+1:start+length], ',', '{', '}') {
		globs = append(globs, glob[:start]+choice+glob[start+length+1:])
	}
	return globs
}

// splitOutside splits text at each separator that is not inside brackets.
func splitOutside(text string, separator, open, shut byte) (parts []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case open:
			i += max(closing(text[i:], open, shut), 0)
		case separator:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

func segmentsToExpression(glob string) (expression string) {
	segments := splitOutside(strings.TrimPrefix(glob, "/"), '/', '(', ')')
	for i, segment := range segments {
		last := i == len(segments)-1
		switch {
		case segment == "**" && last:
			expression += "/.*"
		case segment == "**" && i == len(segments)-2 && strings.HasPrefix(segments[i+1], "*"):
			return expression + "/.*" + segmentToExpression(strings.TrimLeft(segments[i+1], "*"))
		case segment == "**":
			expression += "(?:/.+)?"
		case segment == "*":
			expression += "/" + oneSegment
		default:
			expression += "/" + segmentToExpression(segment)
		}
	}
	return expression
}

// segmentToExpression reads *, ?, [a-z], and @(a|b) with its kin.
func segmentToExpression(glob string) (expression string) {
	for glob != "" {
		c, width := glob[:1], 1
		group := -1
		if strings.ContainsAny(c, "@?+*!") && strings.HasPrefix(glob[1:], "(") {
			group = closing(glob, '(', ')')
		}
		switch class := strings.IndexByte(glob, ']'); {
		case group > 0:
			choices := splitOutside(glob[2:group], '|', '(', ')')
			for i := range choices {
				choices[i] = segmentToExpression(choices[i])
			}
			either := "(?:" + strings.Join(choices, "|") + ")"
			if c == "!" {
				after := segmentToExpression(glob[group+1:])
				return expression + "(?!" + either + after + "(?:/|$))[^/]*" + after
			}
			expression += either + strings.Trim(c, "@")
			width = group + 1
		case c == "*":
			expression += "[^/]*"
			width = len(glob) - len(strings.TrimLeft(glob, "*"))
		case c == "?":
			expression += "[^/]"
		case c == "[" && class > 1:
			members := glob[1:class]
			if members[0] == '!' || members[0] == '^' {
				members = "^/" + members[1:]
			}
			expression += "[" + members + "]"
			width = class + 1
		case c == `\` && len(glob) > 1:
			expression += regexp.QuoteMeta(glob[1:2])
			width = 2
		default:
			expression += regexp.QuoteMeta(c)
		}
		glob = glob[width:]
	}
	return expression
}
