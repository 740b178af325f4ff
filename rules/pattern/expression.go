package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// maxInstructions bounds the work that an expression does for each byte of a path.
const maxInstructions = 1000

// parseExpression reads an RE2 expression, and confines it to one capture.
func parseExpression(source string) (*syntax.Regexp, error) {
	if source == "" {
		return nil, errors.New("it is empty")
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %s", fault.Code, fault.Expr)
	}
	parsed = confine(parsed)
	program, err := syntax.Compile(parsed.Simplify())
	if err == nil && len(program.Inst) > maxInstructions {
		err = errors.New("it is too large; use + or * in place of long counts")
	}
	return parsed, err
}

// confine rewrites an expression so that it can stand inside a larger one. Its
// groups capture nothing, its anchors are dropped because the whole capture must
// match anyway, and it matches no slash.
func confine(re *syntax.Regexp) *syntax.Regexp {
	for i, sub := range re.Sub {
		re.Sub[i] = confine(sub)
	}
	switch re.Op {
	case syntax.OpCapture:
		return re.Sub[0]
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return classWithoutSlash([]rune{0, unicode.MaxRune})
	case syntax.OpCharClass:
		return classWithoutSlash(re.Rune)
	case syntax.OpLiteral:
		if slices.Contains(re.Rune, '/') {
			return &syntax.Regexp{Op: syntax.OpNoMatch}
		}
	}
	return re
}

func classWithoutSlash(ranges []rune) *syntax.Regexp {
	class := &syntax.Regexp{Op: syntax.OpCharClass}
	for pair := range slices.Chunk(ranges, 2) {
		low, high := pair[0], pair[1]
		if low < '/' {
			class.Rune = append(class.Rune, low, min(high, '/'-1))
		}
		if high > '/' {
			class.Rune = append(class.Rune, max(low, '/'+1), high)
		}
	}
	return class
}

// compileExpressions returns the regexp that the segment needs, if any.
func (s *Segment) compileExpressions() (*expression, error) {
	at := slices.IndexFunc(s.Parts, func(part Part) bool { return part.Expression != nil })
	if at < 0 {
		return nil, nil //nolint:nilnil // most segments need none
	}
	if s.captures == 1 {
		return compileWhole(sourceOf(s.Parts[at].Expression))
	}
	var source strings.Builder
	for _, part := range s.Parts {
		switch {
		case part.Literal != "":
			source.WriteString("(?i:" + regexp.QuoteMeta(part.Literal) + ")")
		case part.Rest:
			source.WriteString("((?s:.*))")
		case part.Expression == nil:
			source.WriteString("([^/]+)")
		default:
			// A capture is never empty, and only the expression itself can see to that here.
			if alone, err := compileWhole(sourceOf(part.Expression)); err == nil && alone.MatchString("") {
				return nil, fmt.Errorf("{%s} shares its segment with another capture, so its expression "+
					"must not match empty text; use + in place of * or ?", part.Name)
			}
			source.WriteString("(" + sourceOf(part.Expression) + ")")
		}
	}
	return compileWhole(source.String())
}

func compileWhole(source string) (*expression, error) {
	source = "^(?:" + source + ")$"
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(source)
	return &expression{compiled, weightOf(program)}, err
}

// sourceOf is re.String, which takes milliseconds for each wide class, such as
// [^/], because it looks up the other letter case of every character in it.
func sourceOf(re *syntax.Regexp) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, "(?:"+sourceOf(sub)+")")
	}
	switch {
	case re.Op == syntax.OpConcat:
		return strings.Join(parts, "")
	case re.Op == syntax.OpAlternate:
		return strings.Join(parts, "|")
	case len(parts) == 1:
		repeat := *re
		repeat.Sub = []*syntax.Regexp{{Op: syntax.OpLiteral, Rune: []rune{'x'}}}
		return parts[0] + strings.TrimPrefix(repeat.String(), "x")
	case re.Op == syntax.OpCharClass && len(re.Rune) > 0:
		for pair := range slices.Chunk(re.Rune, 2) {
			parts = append(parts, fmt.Sprintf(`\x{%x}-\x{%x}`, pair[0], pair[1]))
		}
		return "[" + strings.Join(parts, "") + "]"
	}
	return re.String()
}
