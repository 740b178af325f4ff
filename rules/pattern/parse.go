package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits of one pattern.
const (
	maxBytes    = 1024
	MaxCaptures = 16
)

var captureName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Parse reads a pattern. Its leading slash may be left out.
func Parse(written string) (*Pattern, error) {
	p := &Pattern{Text: "/" + strings.TrimPrefix(written, "/"), RestAt: -1}
	if err := checkText(p.Text); err != nil {
		return nil, err
	}
	for rest := p.Text[1:]; rest != ""; {
		parts, after, err := cutSegment(rest)
		if err == nil {
			err = p.add(parts)
		}
		if err != nil {
			return nil, err
		}
		rest = after
	}
	p.compact()
	return p, nil
}

// compact moves the parts into one block and their text into another, so that
// matching a pattern that is not in the processor's cache waits for fewer loads.
func (p *Pattern) compact() {
	var parts []Part
	var text strings.Builder
	for i := range p.Segments {
		for _, part := range p.Segments[i].Parts {
			parts = append(parts, part)
			text.WriteString(part.Literal)
		}
	}
	rest := text.String()
	for i := range parts {
		length := len(parts[i].Literal)
		parts[i].Literal, rest = rest[:length], rest[length:]
	}
	for i := range p.Segments {
		count := len(p.Segments[i].Parts)
		p.Segments[i].Parts, parts = parts[:count:count], parts[count:]
	}
}

func checkText(text string) error {
	switch {
	case text == "/":
		return errors.New("the root is no pattern; put / under links, or write /{rest...} for every path")
	case len(text) > maxBytes:
		return fmt.Errorf("a pattern is at most %d bytes; this one has %d", maxBytes, len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return fmt.Errorf("the pattern %q has a control character or is not UTF-8", text)
	case strings.HasPrefix(text, "/http://") || strings.HasPrefix(text, "/https://"):
		return errors.New("a pattern is the path alone; put the host under domain")
	}
	return nil
}

// cutSegment reads the parts up to the next slash that is outside braces.
func cutSegment(text string) (parts []Part, after string, err error) {
	var literal []byte
	endLiteral := func() {
		if len(literal) > 0 {
			parts = append(parts, Part{Literal: string(appendFolded(nil, norm.NFC.Bytes(literal)))})
			literal = literal[:0]
		}
	}
	for text != "" && text[0] != '/' {
		switch c := text[0]; {
		case strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "}}"):
			literal = append(literal, c)
			text = text[2:]
		case c == '{':
			endLiteral()
			var capture Part
			if capture, text, err = cutCapture(text); err != nil {
				return nil, "", err
			}
			parts = append(parts, capture)
		case c == '}':
			return nil, "", errors.New("a } closes nothing; write }} for the character itself")
		case c == '?' || c == '#':
			return nil, "", errors.New("a pattern cannot hold ? or #, which end a URL's path; use a rule on query")
		default:
			literal = append(literal, c)
			text = text[1:]
		}
	}
	endLiteral()
	return parts, strings.TrimPrefix(text, "/"), nil
}

// cutCapture reads the capture with which text starts.
func cutCapture(text string) (capture Part, after string, err error) {
	end := closingBrace(text)
	if end < 0 {
		return Part{}, "", errors.New("a { is not closed; write {{ for the character itself")
	}
	name, source, hasExpression := strings.Cut(text[1:end], ":")
	capture.Name, capture.Rest = strings.CutSuffix(name, "...")
	switch {
	case !captureName.MatchString(capture.Name):
		err = fmt.Errorf("%s needs a name of letters, digits and _, as in {id}, {id:[0-9]+} or {rest...}", text[:end+1])
	case capture.Rest && hasExpression:
		err = fmt.Errorf("{%s} takes anything, so it cannot have an expression", name)
	case hasExpression:
		if capture.Expression, err = parseExpression(source); err != nil {
			err = fmt.Errorf("the expression of {%s}: %w", name, err)
		}
	}
	return capture, text[end+1:], err
}

// closingBrace returns the index of the brace that balances the first, or -1.
func closingBrace(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// add appends a segment.
func (p *Pattern) add(parts []Part) (err error) {
	if len(parts) == 0 {
		return errors.New("a pattern cannot have two slashes in a row")
	}
	if len(parts) == 1 && parts[0].Literal == ".." {
		return errors.New("a pattern cannot have a .. segment, since such a path never matches")
	}
	s := Segment{Kind: kindOf(parts), Parts: parts, first: len(p.Names)}
	for _, part := range parts {
		switch {
		case part.Literal != "":
			continue
		case slices.Contains(p.Names, part.Name):
			return fmt.Errorf("two captures are named %q", part.Name)
		case len(p.Names) == MaxCaptures:
			return fmt.Errorf("a pattern has at most %d captures", MaxCaptures)
		case part.Rest && p.RestAt >= 0:
			return errors.New("a pattern has at most one {name...}")
		case part.Rest:
			p.RestAt = len(p.Segments)
		}
		p.Names = append(p.Names, part.Name)
		s.captures++
	}
	s.expression, err = s.compileExpressions()
	p.Segments = append(p.Segments, s)
	return err
}

func kindOf(parts []Part) Kind {
	switch only := parts[0]; {
	case len(parts) > 1:
		return Mixed
	case only.Literal != "":
		return Text
	case only.Expression != nil:
		return Expression
	case only.Rest:
		return Rest
	}
	return Capture
}
