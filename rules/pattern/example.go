package pattern

import (
	"net/url"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Example returns a path, as sent, that is made to fit the pattern: each capture
// is its own name, or short text that its expression takes. An expression that
// matches nothing, or one with \b, may leave a path that does not match.
func (p *Pattern) Example() string {
	var path strings.Builder
	for i := range p.Segments {
		path.WriteByte('/')
		for _, part := range p.Segments[i].Parts {
			switch {
			case part.Literal != "":
				path.WriteString(part.Literal)
			case part.Expression != nil:
				path.WriteString(sample(part.Expression))
			default:
				path.WriteString(part.Name)
			}
		}
	}
	return (&url.URL{Path: path.String()}).EscapedPath()
}

// sample returns text that an expression matches, not empty if it can help it.
func sample(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		return sampleOfClass(re.Rune)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		return sample(re.Sub[0])
	case syntax.OpRepeat:
		if re.Max == 0 {
			return ""
		}
		return strings.Repeat(sample(re.Sub[0]), max(re.Min, 1))
	}
	var text string
	for _, sub := range re.Sub {
		text += sample(sub)
		if re.Op == syntax.OpAlternate && text != "" {
			break
		}
	}
	return text
}

// sampleOfClass prefers a letter or a digit.
func sampleOfClass(ranges []rune) string {
	for _, wanted := range "a1A-_" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= wanted && wanted <= pair[1] {
				return string(wanted)
			}
		}
	}
	for pair := range slices.Chunk(ranges, 2) {
		if r := min(max(pair[0], '!'), pair[1]); unicode.IsPrint(r) {
			return string(r)
		}
	}
	return ""
}
