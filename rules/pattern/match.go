package pattern

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Match returns the path's captures, in the order of Names and as the visitor
// encoded them. They are valid until the path is next used.
func (p *Pattern) Match(path *Path) (captures []string, ok bool) {
	path.SpendScan(len(path.folded))
	from, to := 0, len(path.folded)
	last := len(p.Segments) - 1
	// A final slash is forgiven, unless the rest is there to take it.
	if parts := p.Segments[last].Parts; !parts[len(parts)-1].Rest {
		to = len(strings.TrimSuffix(path.folded, "/"))
	}
	// The rest gets what is left once the segments before it have been matched
	// from the left, and those after it from the right.
	middle := last
	if p.RestAt >= 0 {
		middle = p.RestAt
	}
	for i := range middle {
		width := strings.IndexByte(path.folded[from:to], '/')
		next := from + width + 1
		if width < 0 {
			if i+1 < last || p.Segments[last].Kind != Rest {
				return nil, false
			}
			width, next = to-from, to // /docs/{rest...} also matches /docs
		}
		if !p.Segments[i].match(path, from, from+width) {
			return nil, false
		}
		from = next
	}
	for i := last; i > middle; i-- {
		slash := strings.LastIndexByte(path.folded[from:to], '/')
		if slash < 0 || !p.Segments[i].match(path, from+slash+1, to) {
			return nil, false
		}
		to = from + slash
	}
	if p.RestAt < 0 && strings.IndexByte(path.folded[from:to], '/') >= 0 {
		return nil, false
	}
	return path.captures[:len(p.Names)], p.Segments[middle].match(path, from, to)
}

// match matches a range of the path, and records the segment's captures.
func (s *Segment) match(path *Path, from, to int) bool {
	switch {
	case s.captures == 0:
		return path.folded[from:to] == s.Parts[0].Literal
	case s.captures == 1:
		return s.matchOne(path, from, to)
	case s.expression != nil:
		return s.matchByExpression(path, from, to)
	}
	return s.matchSeveral(path, from, to)
}

// matchOne gives the segment's one capture all that the text around it leaves.
func (s *Segment) matchOne(path *Path, from, to int) bool {
	before := s.Parts[0].Literal
	after := s.Parts[len(s.Parts)-1].Literal
	text := path.folded[from:to]
	if len(text) < len(before)+len(after) || !strings.HasPrefix(text, before) || !strings.HasSuffix(text, after) {
		return false
	}
	from += len(before)
	to -= len(after)
	if from == to && !slices.ContainsFunc(s.Parts, func(part Part) bool { return part.Rest }) {
		return false
	}
	path.capture(s.first, from, to)
	return s.expression == nil || path.matches(s.expression, path.decoded[from:to])
}

func (s *Segment) matchByExpression(path *Path, from, to int) bool {
	groups := path.submatches(s.expression, path.decoded[from:to])
	for i := 0; groups != nil && i < s.captures; i++ {
		path.capture(s.first+i, from+groups[2*i+2], from+groups[2*i+3])
	}
	return groups != nil
}

// matchSeveral lets each capture take as much as it can, from the left, as a
// regexp would. It does not use one, because that allocates.
func (s *Segment) matchSeveral(path *Path, from, to int) bool {
	text := path.folded[from:to]
	path.work += len(s.Parts) * len(text) / cellsPerWork
	if path.TooCostly() {
		return false
	}
	fits := s.fitting(path, text)
	if !fits[0] {
		return false
	}
	at, index := 0, s.first
	for i, part := range s.Parts {
		if part.Literal != "" {
			at += len(part.Literal)
			continue
		}
		end := len(text)
		if slash := strings.IndexByte(text[at:], '/'); slash >= 0 && !part.Rest {
			end = at + slash
		}
		for next := fits[(i+1)*(len(text)+1):]; !next[end]; {
			end--
		}
		path.capture(index, from+at, from+end)
		at = end
		index++
	}
	return true
}

// fitting returns a table with a row for each part and a column for each place
// in the text. A cell says whether the parts from that one on match the text
// from that place on. Filling it takes time in proportion to its size.
func (s *Segment) fitting(path *Path, text string) []bool {
	width := len(text) + 1
	size := (len(s.Parts) + 1) * width
	path.fits = slices.Grow(path.fits[:0], size)[:size]
	clear(path.fits)
	path.fits[size-1] = true
	for i, part := range slices.Backward(s.Parts) {
		row, next := path.fits[i*width:], path.fits[(i+1)*width:]
		canEnd := false // whether a capture that holds this place can end after it
		for at := len(text); at >= 0; at-- {
			if part.Literal != "" {
				row[at] = strings.HasPrefix(text[at:], part.Literal) && next[at+len(part.Literal)]
				continue
			}
			if at < len(text) {
				canEnd = (canEnd || next[at+1]) && (part.Rest || text[at] != '/')
			}
			// Two captures in a row must not share a character between them.
			startsCharacter := i == 0 || s.Parts[i-1].Literal != "" || at == len(text) || utf8.RuneStart(text[at])
			row[at] = startsCharacter && (canEnd || part.Rest && next[at])
		}
	}
	return path.fits
}
