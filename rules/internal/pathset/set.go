// Package pathset reasons about the sets of paths that patterns and slugs match.
//
// Each set is an automaton over the characters of a decoded path. Paths with a ..
// segment belong to no set. Destinations are not known here, so a pattern counts
// as matching even where a capture would put a .. segment into one of them.
package pathset

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/rules/pattern"
)

// Set is a set of paths. It serves one goroutine at a time.
type Set struct {
	outline outline
	// build adds the automaton's nodes and returns the first. It runs when they are first needed.
	build func(*automaton) int32
	built *automaton
}

// Of returns the paths that a pattern matches.
func Of(p *pattern.Pattern) *Set {
	return &Set{outline: outlineOf(p), build: func(a *automaton) int32 { return a.pattern(p) }}
}

// Matching returns the decoded paths, with their leading slash, that an expression
// matches whole. It is for expressions in the program, and panics on a bad one.
func Matching(expression string) *Set {
	re, err := syntax.Parse(expression, syntax.Perl|syntax.DotNL)
	if err != nil {
		panic(err)
	}
	return &Set{
		outline: outline{open: true},
		build:   func(a *automaton) int32 { return a.expression(re.Simplify(), accept) },
	}
}

func (s *Set) automaton() *automaton {
	if s.built == nil {
		s.built = &automaton{nodes: []node{accept: {}}}
		s.built.start = s.build(s.built)
	}
	return s.built
}

// automaton is nondeterministic. It is built from the end of the path backwards,
// so each of its methods takes the node that follows and returns its own first.
type automaton struct {
	nodes []node
	start int32
	// vague is set if it takes more paths than it should, as for \b.
	vague bool
}

// node reads one character in its ranges, or nothing if it has none.
type node struct {
	ranges []rune
	next   []int32
}

const (
	// accept is the node at which a path may end.
	accept = 0
	// encodedSlash stands for %2F, which does not end a segment.
	encodedSlash = unicode.MaxRune + 1
)

var (
	anything  = []rune{0, encodedSlash}
	inSegment = []rune{0, '/' - 1, '/' + 1, encodedSlash}
)

func (a *automaton) read(ranges []rune, next int32) int32 {
	if len(ranges) == 0 {
		return a.either()
	}
	a.nodes = append(a.nodes, node{ranges, []int32{next}})
	return a.last()
}

func (a *automaton) either(next ...int32) int32 {
	a.nodes = append(a.nodes, node{next: next})
	return a.last()
}

func (a *automaton) last() int32 { return int32(len(a.nodes) - 1) } //nolint:gosec // patterns and slugs are short

func (a *automaton) oneOf(next int32, characters ...rune) int32 {
	ranges := make([]rune, 0, 2*len(characters))
	for _, c := range characters {
		ranges = append(ranges, c, c)
	}
	return a.read(ranges, next)
}

// some reads one or more characters.
func (a *automaton) some(ranges []rune, next int32) int32 {
	first := a.read(ranges, next)
	a.nodes[first].next = []int32{first, next}
	return first
}

func (a *automaton) rest(next int32) int32 { return a.either(a.some(anything, next), next) }

func (a *automaton) pattern(p *pattern.Pattern) int32 {
	at := int32(accept)
	last := len(p.Segments) - 1
	if parts := p.Segments[last].Parts; !parts[len(parts)-1].Rest {
		at = a.either(accept, a.oneOf(accept, '/'))
	}
	for i, segment := range slices.Backward(p.Segments) {
		at = a.oneOf(a.segment(segment.Parts, at), '/')
		if i == last && i > 0 && segment.Kind == pattern.Rest {
			at = a.either(at, accept)
		}
	}
	return at
}

func (a *automaton) segment(parts []pattern.Part, at int32) int32 {
	captures, expressions := 0, 0
	for _, part := range parts {
		if part.Literal == "" {
			captures++
		}
		if part.Expression != nil {
			expressions++
		}
	}
	// Such a segment is matched as one regexp, which knows a few more pairs of letters.
	byRegexp := captures > 1 && expressions > 0
	for _, part := range slices.Backward(parts) {
		switch {
		case part.Literal != "":
			for _, c := range slices.Backward([]rune(part.Literal)) {
				alike := slices.DeleteFunc(casesOf(c), func(other rune) bool { return !byRegexp && pattern.Fold(other) != c })
				at = a.oneOf(at, alike...)
				a.vague = a.vague || c == utf8.RuneError
			}
		case part.Rest:
			at = a.rest(at)
		case part.Expression == nil:
			at = a.some(inSegment, at)
		default:
			before := a.last()
			first := a.closure(nil, a.expression(part.Expression.Simplify(), at), map[int32]bool{})
			// A capture is never empty, so it must start at one of its own nodes.
			at = a.either(slices.DeleteFunc(first, func(n int32) bool { return n <= before })...)
		}
	}
	return at
}

func casesOf(c rune) []rune {
	all := []rune{c}
	for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
		all = append(all, other)
	}
	return all
}

// expression takes one that has been simplified, and so has no counts.
func (a *automaton) expression(re *syntax.Regexp, next int32) int32 {
	switch re.Op {
	case syntax.OpNoMatch:
		return a.either()
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		for _, c := range slices.Backward(re.Rune) {
			if re.Flags&syntax.FoldCase != 0 {
				next = a.oneOf(next, casesOf(c)...)
			} else {
				next = a.class([]rune{c, c}, next)
			}
		}
	case syntax.OpCharClass:
		return a.class(re.Rune, next)
	case syntax.OpAnyChar:
		return a.read(anything, next)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range slices.Backward(re.Sub) {
			next = a.expression(sub, next)
		}
	case syntax.OpAlternate:
		var firsts []int32
		for _, sub := range re.Sub {
			firsts = append(firsts, a.expression(sub, next))
		}
		return a.either(firsts...)
	case syntax.OpQuest:
		return a.either(a.expression(re.Sub[0], next), next)
	case syntax.OpStar, syntax.OpPlus:
		again := a.either()
		first := a.expression(re.Sub[0], again)
		a.nodes[again].next = []int32{first, next}
		if re.Op == syntax.OpStar {
			return again
		}
		return first
	default:
		a.vague = true
	}
	return next
}

// class reads as a regexp does, to which %2F looks like a byte that is not UTF-8.
func (a *automaton) class(ranges []rune, next int32) int32 {
	if within(ranges, utf8.RuneError) {
		ranges = append(slices.Clip(ranges), encodedSlash, encodedSlash)
	}
	return a.read(ranges, next)
}

func within(ranges []rune, c rune) bool {
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i] <= c && c <= ranges[i+1] {
			return true
		}
	}
	return false
}

// closure appends the nodes that read a character or accept, and that a node leads to without reading.
func (a *automaton) closure(found []int32, at int32, seen map[int32]bool) []int32 {
	if at == accept || a.nodes[at].ranges != nil {
		return append(found, at)
	}
	if !seen[at] {
		seen[at] = true
		for _, next := range a.nodes[at].next {
			found = a.closure(found, next, seen)
		}
	}
	return found
}
