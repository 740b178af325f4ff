package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// A term names a part of the path by where it stands, and not by what a pattern
// calls it. Equal terms stand for equal text, on every path of a route.
const (
	// termStart and termEnd enclose one. No destination holds a control character.
	termStart, termEnd = "\x00", "\x01"
	// tailTerm, and a number, is all that follows that many segments.
	tailTerm = "after "
)

func tailAfter(depth int) string { return tailTerm + strconv.Itoa(depth) }

// term returns the term, without its enclosure, for ${path} or ${path.NAME} in a link.
func (d *differ) term(link *rules.Link, inserted string) string {
	capture, isCapture := strings.CutPrefix(inserted, "path.")
	if !isCapture {
		return tailAfter(0)
	}
	p := d.nameIndex.patterns[link.Slug()]
	isIt := func(part pattern.Part) bool { return part.Name == capture }
	at := slices.IndexFunc(p.Segments, func(s pattern.Segment) bool { return slices.ContainsFunc(s.Parts, isIt) })
	if at == d.nameIndex.tailDepth(link.Slug()) {
		return tailAfter(at)
	}
	// Segments are counted from the left up to the rest, and from the right after it.
	var term strings.Builder
	if p.RestAt < 0 || at <= p.RestAt {
		fmt.Fprintf(&term, "left %d ", at)
	}
	if p.RestAt >= 0 && at >= p.RestAt {
		last := p.Segments[len(p.Segments)-1].Parts
		fmt.Fprintf(&term, "right %d %t ", len(p.Segments)-at, last[len(last)-1].Rest)
	}
	parts := p.Segments[at].Parts
	shared := slices.ContainsFunc(parts, func(part pattern.Part) bool { return part.Literal == "" && !isIt(part) })
	for _, part := range parts {
		fmt.Fprintf(&term, "(%q %t %t", part.Literal, isIt(part), part.Rest)
		if shared && part.Expression != nil { // it then decides where the captures meet
			fmt.Fprintf(&term, " %q", part.Expression)
		}
	}
	return term.String()
}

// fill puts terms into a destination.
func (d *differ) fill(r *route, hop rules.Candidate, to string) string {
	return d.solver.FillFromPath(to, func(hole location.Placeholder) string {
		term := d.term(hop.Link, hole.Name)
		// In one class, a tail is empty on every path or on none.
		if r.samples != nil && strings.HasPrefix(term, tailTerm) {
			if audience.Inserts(hop, r.path, hole.Name) != "" {
				return termStart + term + termEnd
			}
			if hole.Fallback == "" {
				return ""
			}
		}
		return termStart + term + " or " + hole.Fallback + termEnd
	})
}

// rest returns the path that a link forwards: a term in a class, and else the text itself.
func (d *differ) rest(r *route, hop rules.Candidate) string {
	if r.samples == nil {
		return hop.Rest
	}
	if !hop.Link.IsPattern() {
		if hop.Rest == "" {
			return ""
		}
		return termStart + tailAfter(strings.Count(r.path, "/")-strings.Count(hop.Rest, "/")-1) + termEnd
	}
	p := d.nameIndex.patterns[hop.Link.Slug()]
	if !hop.Link.Plan().ForwardPath || p.RestAt < 0 {
		return ""
	}
	capture := hop.Captures[p.RestIndex()]
	term := d.term(hop.Link, "path."+capture.Name)
	switch {
	case !strings.HasPrefix(term, tailTerm) || strings.HasPrefix(capture.Value, "/"):
		term = "without a first slash, " + term
	case capture.Value == "":
		return ""
	}
	return termStart + term + termEnd
}
