// Package pattern parses path patterns such as /blog/{year}/{slug}.html, ranks
// them, and matches paths against one or many.
package pattern

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Pattern is a parsed pattern. It never changes, and is safe for concurrent use.
type Pattern struct {
	// Text is the pattern as written, with its leading slash.
	Text     string
	Segments []Segment
	// Names has the captures' names, in order.
	Names []string
	// RestAt is the index of the segment that holds {name...}, or -1.
	RestAt int
}

// Segment is what stands between two slashes.
type Segment struct {
	Kind  Kind
	Parts []Part
	// first is the index in Names of its first capture, and captures their number.
	first, captures int
	// expression is nil unless a part has one. If the segment has one capture,
	// this matches that capture alone; otherwise it matches the whole segment.
	expression *expression
}

// Part is literal text or a capture.
type Part struct {
	// Literal is "" for a capture. Its letter case is folded.
	Literal string
	Name    string
	Rest    bool
	// Expression is nil unless the capture has one. It has no groups or anchors,
	// and matches no slash.
	Expression *syntax.Regexp
}

// Kind says how specific a segment is. A lower Kind is more specific.
type Kind int

// The kinds of segment.
const (
	Text       Kind = iota // docs
	Mixed                  // {slug}.html, or guide{rest...}
	Expression             // {n:[0-9]+}
	Capture                // {name}
	Rest                   // {rest...}
)

// Below returns a pattern that ranks as a forward_path slug of that many
// segments does. It is for Compare alone.
func Below(depth int) *Pattern {
	return &Pattern{Segments: append(make([]Segment, depth), Segment{Kind: Rest}), RestAt: depth}
}

// IsCatchAll reports whether the pattern takes whatever comes: it ends in a rest, or has only bare captures.
func (p *Pattern) IsCatchAll() bool {
	isSpecific := func(s Segment) bool { return s.Kind < Capture }
	return p.kindAt(len(p.Segments)-1) == Rest || !slices.ContainsFunc(p.Segments, isSpecific)
}

// kindAt also ranks the place after the last segment. A pattern that must end
// there is more specific than any that goes on, unless it has a rest.
func (p *Pattern) kindAt(i int) Kind {
	switch {
	case i < len(p.Segments):
		return p.Segments[i].Kind
	case p.RestAt < 0:
		return Text - 1
	}
	return Rest + 1
}

// Compare is negative if a is more specific than b, segment by segment, and 0
// if they tie.
func Compare(a, b *Pattern) int {
	for i := 0; i <= max(len(a.Segments), len(b.Segments)); i++ {
		if order := cmp.Compare(a.kindAt(i), b.kindAt(i)); order != 0 {
			return order
		}
	}
	return 0
}

// BreakTie orders two patterns that tie: the one with more literal text comes
// first, then the one with more expressions, then the first in byte order. The
// order in which they were written cannot count, because an origin does not keep it.
func BreakTie(a, b *Pattern) int {
	aLiteral, aExpressions := a.detail()
	bLiteral, bExpressions := b.detail()
	return cmp.Or(bLiteral-aLiteral, bExpressions-aExpressions, strings.Compare(a.Text, b.Text))
}

func (p *Pattern) detail() (literalBytes, expressions int) {
	for i := range p.Segments {
		for _, part := range p.Segments[i].Parts {
			literalBytes += len(part.Literal)
			if part.Expression != nil {
				expressions++
			}
		}
	}
	return literalBytes, expressions
}

// RestIndex returns the index in Names of the {name...} capture, or -1.
func (p *Pattern) RestIndex() int {
	if p.RestAt < 0 {
		return -1
	}
	parts := p.Segments[p.RestAt].Parts
	rest := parts[slices.IndexFunc(parts, func(part Part) bool { return part.Rest })]
	return slices.Index(p.Names, rest.Name)
}

// Size estimates the bytes that the pattern keeps alive.
func (p *Pattern) Size() int {
	size := 96 + 2*len(p.Text)
	for i := range p.Segments {
		size += 160 + 48*len(p.Segments[i].Parts)
		if p.Segments[i].expression != nil {
			size += 4096
		}
	}
	return size
}
