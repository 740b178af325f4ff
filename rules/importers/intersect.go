package importers

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// area is a shape that is known to be a valid pattern.
type area struct {
	shape   shape
	pattern *pattern.Pattern
	paths   *pathset.Set
}

func newArea(s shape) (*area, error) {
	p, err := pattern.Parse(s.String())
	if err != nil {
		return nil, err
	}
	return &area{s, p, pathset.Of(p)}, nil
}

// isPrefix reports whether the area is literal text and then a rest. Most are, and they are quick to compare.
func (a *area) isPrefix() bool { return len(a.shape) == 2 && a.shape[1].rest }

// covers reports whether the area is known to have every path of another.
func (a *area) covers(other *area) bool {
	if a.isPrefix() && strings.HasPrefix(other.shape[0].text, a.shape[0].text) {
		return true
	}
	if other.isPrefix() && len(a.shape[0].text) > len(other.shape[0].text) {
		return false
	}
	_, answer := pathset.Covered(other.paths, []*pathset.Set{a.paths})
	return answer == pathset.Yes || answer == pathset.Unknown && a.shape.key() == other.shape.key()
}

// overlaps reports whether two areas may have a path in common.
func (a *area) overlaps(other *area) bool {
	mine, theirs := a.shape[0].text, other.shape[0].text
	if a.isPrefix() && strings.HasPrefix(theirs, mine) || other.isPrefix() && strings.HasPrefix(mine, theirs) {
		return true
	}
	_, answer := pathset.Overlap(a.paths, other.paths)
	return answer != pathset.No
}

// bind writes the area's captures in terms of those of an area inside it. For /{lang}/{rest...}
// and /de/blog/{slug}, lang is "de" and rest is "blog/${path.slug}".
//
// It matches a made-up path in which a private character stands for each inner capture.
func (a *area) bind(inner *area) (values map[string]string, ok bool) {
	if len(a.shape) == 2 && a.shape[0].text == "/" && a.shape[1].rest {
		return map[string]string{a.shape[1].name: "${path}"}, true
	}
	var path, restSymbol string
	var symbols []string
	for i, p := range inner.shape {
		if !p.isCapture() {
			path += escapePath(p.text)
			continue
		}
		symbol := string(rune('\ue000' + i))
		path += symbol
		symbols = append(symbols, symbol, insertCapture(p.name))
		if p.rest {
			restSymbol = symbol
		}
	}
	// No expression would take a symbol. They are known to hold, so they can go.
	relaxed := slices.Clone(a.shape)
	for i := range relaxed {
		relaxed[i].expression = ""
	}
	matcher, err := pattern.Parse(relaxed.String())
	if err != nil {
		return nil, false
	}
	values, ok = capturesOf(matcher, strings.ReplaceAll(path, "$", "%24"))
	for _, p := range a.shape {
		if !ok || !p.rest && restSymbol != "" && strings.Contains(values[p.name], restSymbol) {
			return nil, false
		}
		if p.isCapture() {
			values[p.name] = strings.NewReplacer(symbols...).Replace(values[p.name])
		}
	}
	return values, true
}

// intersect returns shapes that together have the paths that two areas share. It fails where
// patterns cannot say that, as for two different expressions in one segment.
func intersect(a, b *area) (shapes []shape, ok bool) {
	switch {
	case a.covers(b):
		return []shape{b.shape}, true
	case b.covers(a):
		return []shape{a.shape}, true
	}
	shared, ok := intersectSegments(segmentsOf(a.shape), segmentsOf(b.shape))
	for _, segments := range shared {
		shapes = append(shapes, joinSegments(segments...).named())
	}
	return shapes, ok
}

// segmentsOf splits a shape at its slashes.
func segmentsOf(s shape) (segments []shape) {
	segments = []shape{nil}
	for _, p := range s {
		for i, text := range strings.Split(p.text, "/") {
			if i > 0 {
				segments = append(segments, nil)
			}
			p.text = text
			segments[len(segments)-1] = segments[len(segments)-1].with(p)
		}
	}
	return slices.DeleteFunc(segments, func(segment shape) bool { return len(segment) == 0 })
}

func joinSegments(segments ...shape) (s shape) {
	if len(segments) == 0 {
		return shape{{text: "/"}}
	}
	for _, segment := range segments {
		s = s.with(piece{text: "/"}).with(segment...)
	}
	return s
}

func isRest(segments []shape) bool {
	return len(segments) == 1 && len(segments[0]) == 1 && segments[0][0].rest
}

// isTextAndRest reports whether the segments are one, like guide{rest...}.
func isTextAndRest(segments []shape) bool {
	return len(segments) == 1 && len(segments[0]) == 2 && !segments[0][0].isCapture() && segments[0][1].rest
}

// isRestAndText reports whether the segments are one, like {rest...}.html.
func isRestAndText(segments []shape) bool {
	return len(segments) == 1 && len(segments[0]) == 2 && segments[0][0].rest && !segments[0][1].isCapture()
}

func intersectSegments(a, b []shape) (shared [][]shape, ok bool) {
	switch {
	case isRest(a) || len(a)+len(b) == 0:
		return [][]shape{b}, true
	case isRest(b):
		return [][]shape{a}, true
	case len(a) == 0 || len(b) == 0:
		return nil, true
	case isTextAndRest(a) && strings.HasPrefix(b[0][0].text, a[0][0].text):
		return [][]shape{b}, true
	case isTextAndRest(b) && strings.HasPrefix(a[0][0].text, b[0][0].text):
		return [][]shape{a}, true
	case isTextAndRest(a) && isRestAndText(b):
		return [][]shape{{a[0].with(b[0][1])}}, true
	case isTextAndRest(a):
		text, rest := a[0][0], a[0][1]
		return intersectEither(b, []shape{{text}, {rest}}, []shape{{text, {name: "part"}}, {rest}})
	case isRestAndText(a) && !b[0].hasRest():
		rest, text := a[0][0], a[0][1]
		return intersectEither(b, []shape{{{name: rest.name}, text}}, []shape{{{name: "part"}}, a[0]})
	case isTextAndRest(b) || isRestAndText(b) && !a[0].hasRest():
		return intersectSegments(b, a)
	case a[0].hasRest() || b[0].hasRest():
		return [][]shape{a}, joinSegments(a...).key() == joinSegments(b...).key()
	}
	first, ok := intersectSegment(a[0], b[0])
	if first == nil {
		return nil, ok
	}
	shared, ok = intersectSegments(a[1:], b[1:])
	for i := range shared {
		shared[i] = append([]shape{first}, shared[i]...)
	}
	return shared, ok
}

func intersectEither(segments, one, other []shape) (shared [][]shape, ok bool) {
	shared, ok = intersectSegments(one, segments)
	more, moreOK := intersectSegments(other, segments)
	return append(shared, more...), ok && moreOK
}

// intersectSegment returns the narrower of two segments, or nil if they share nothing.
func intersectSegment(a, b shape) (narrower shape, ok bool) {
	first, firstErr := newArea(joinSegments(a).named())
	second, secondErr := newArea(joinSegments(b).named())
	switch {
	case firstErr != nil || secondErr != nil:
		return nil, false
	case second.covers(first):
		return a, true
	case first.covers(second):
		return b, true
	}
	return nil, !first.overlaps(second)
}
