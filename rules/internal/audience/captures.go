package audience

import (
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// FromPath reports whether ${name} inserts the request's path, or a part of it.
func (v *Solver) FromPath(name string) bool {
	_, isVariable := v.variables[name]
	return name == "path" && !isVariable || strings.HasPrefix(name, "path.")
}

// PassesPathOn reports whether a link's destinations take something from the path.
func (v *Solver) PassesPathOn(link *rules.Link) bool {
	return link.Plan().ForwardPath || slices.ContainsFunc(link.Destinations(), func(to string) bool {
		return slices.ContainsFunc(location.Inserted(to), v.FromPath)
	})
}

// FillFromPath replaces the placeholders that insert a part of the path, and leaves the others.
func (v *Solver) FillFromPath(to string, value func(location.Placeholder) string) string {
	if !strings.Contains(to, "${path") {
		return to
	}
	var filled strings.Builder
	for to != "" {
		before, hole, rest := location.Cut(to)
		filled.WriteString(before)
		if v.FromPath(hole.Name) {
			filled.WriteString(value(hole))
		} else {
			filled.WriteString(hole.Written)
		}
		to = rest
	}
	return filled.String()
}

// Inserts returns what ${path} or ${path.NAME} stands for when a path is put to a link.
func Inserts(hop rules.Candidate, path, name string) string {
	for _, capture := range hop.Captures {
		if "path."+capture.Name == name {
			return capture.Value
		}
	}
	return strings.TrimPrefix(path, "/")
}

// besideDots finds a part of the path, written as a line break, that could make a .. segment with its neighbours.
var besideDots = regexp.MustCompile(`(?i)\n\.*\n|/\.+\n|\n\.+(/|$)|%2e|%2f|%5c|\\`)

// Refusals returns the paths of those destinations that a capture could give a ..
// segment, though the request's path has none. The link's pattern then does not
// match. If the forwarded rest could have one, it is listed as "".
func (v *Solver) Refusals(link *rules.Link, p *pattern.Pattern) (risky []string) {
	var partial []string // the captures that are not whole segments
	for _, segment := range p.Segments {
		for _, part := range segment.Parts {
			if segment.Kind == pattern.Mixed && part.Literal == "" {
				partial = append(partial, "path."+part.Name)
			}
		}
	}
	if link.Plan().ForwardPath && p.RestAt >= 0 && p.Segments[p.RestAt].Kind == pattern.Mixed {
		risky = append(risky, "")
	}
	for _, to := range link.Destinations() {
		var written, bare strings.Builder
		inserts, insertsPartial := false, false
		for to != "" {
			before, hole, rest := location.Cut(to)
			if end := strings.IndexAny(before, "?#"); end >= 0 {
				before = before[:end]
				hole = location.Placeholder{}
				rest = ""
			}
			written.WriteString(before + hole.Written)
			bare.WriteString(before)
			if v.FromPath(hole.Name) {
				bare.WriteString("\n")
				inserts = true
				insertsPartial = insertsPartial || slices.Contains(partial, hole.Name)
			} else {
				bare.WriteString(hole.Fallback)
			}
			to = rest
		}
		if insertsPartial || inserts && besideDots.MatchString(bare.String()) {
			risky = append(risky, written.String())
		}
	}
	return risky
}
