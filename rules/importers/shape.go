package importers

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/pattern"
)

// piece is literal text, decoded, or else a capture.
type piece struct {
	text string
	name string
	// expression confines a capture. rest lets it take slashes, and be empty unless filled is set.
	expression   string
	rest, filled bool
	// lazy makes a capture without an expression take as little as it can.
	lazy bool
}

func (p piece) isCapture() bool { return p.text == "" }

// shape is a path, or a pattern, taken apart. It starts with a slash.
type shape []piece

// with appends pieces to a copy, and joins neighbouring texts.
func (s shape) with(pieces ...piece) shape {
	s = slices.Clone(s)
	for _, p := range pieces {
		if last := len(s) - 1; last >= 0 && !p.isCapture() && !s[last].isCapture() {
			s[last].text += p.text
		} else if p != (piece{}) {
			s = append(s, p)
		}
	}
	return s
}

func (s shape) isLiteral() bool { return !slices.ContainsFunc(s, piece.isCapture) }

func (s shape) hasRest() bool { return slices.ContainsFunc(s, func(p piece) bool { return p.rest }) }

func (s shape) capturesBeforeSlash() bool {
	first := slices.IndexFunc(s, func(p piece) bool { return p.isCapture() || strings.Contains(p.text, "/") })
	return first >= 0 && s[first].isCapture()
}

// bare returns /docs for /docs/{rest...}. It is nil unless the last segment is a rest.
func (s shape) bare() shape {
	last := len(s) - 1
	if last < 1 || !s[last].rest || !strings.HasSuffix(s[last-1].text, "/") {
		return nil
	}
	before := strings.TrimSuffix(s[last-1].text, "/")
	if last == 1 {
		before = cmp.Or(before, "/")
	}
	return s[:last-1].with(piece{text: before})
}

var escapeBraces = strings.NewReplacer("{", "{{", "}", "}}")

// String writes the shape as a pattern.
func (s shape) String() string {
	var b strings.Builder
	for i, p := range s {
		switch {
		case !p.isCapture():
			b.WriteString(escapeBraces.Replace(p.text))
		case p.rest:
			b.WriteString("{" + p.name + "...}")
		case p.expression != "":
			b.WriteString("{" + p.name + ":" + p.expression + "}")
		case p.lazy && s[i+1:].capturesBeforeSlash():
			b.WriteString("{" + p.name + ":.+?}")
		default:
			b.WriteString("{" + p.name + "}")
		}
	}
	return b.String()
}

// key is the same for shapes that differ only in their names, letter case or a final slash.
func (s shape) key() string {
	s = slices.Clone(s)
	for i := range s {
		s[i].name = ""
		s[i].text = strings.Map(pattern.Fold, s[i].text)
	}
	return strings.TrimSuffix(s.String(), "/")
}

// named gives each capture a name of its own.
func (s shape) named() shape {
	s = slices.Clone(s)
	taken := map[string]bool{}
	for i, p := range s {
		if !p.isCapture() {
			continue
		}
		if p.rest {
			p.name = cmp.Or(p.name, "rest")
		}
		wanted := cmp.Or(p.name, "part")
		s[i].name = wanted
		for n := 2; taken[s[i].name]; n++ {
			s[i].name = wanted + strconv.Itoa(n)
		}
		taken[s[i].name] = true
	}
	return s
}

// template writes the shape as a part of a destination.
func (s shape) template() (text string) {
	for _, p := range s {
		if p.isCapture() {
			text = appendTemplate(text, insertCapture(p.name))
		} else {
			text += escapePath(p.text)
		}
	}
	return text
}

func insertCapture(name string) string { return "${path." + name + "}" }

func escapePath(text string) string {
	return strings.TrimPrefix((&url.URL{Path: "/" + text}).EscapedPath(), "/")
}

// appendTemplate joins two parts of a destination. A $ must not stand before ${, which it would escape.
func appendTemplate(text, more string) string {
	if before, found := strings.CutSuffix(text, "$"); found && strings.HasPrefix(more, "${") {
		text = before + "%24"
	}
	return text + more
}

// appendPathTemplate adds a part of a path to a destination. In the query or the fragment, its
// literal text is encoded as a value, as a capture would be.
func appendPathTemplate(to, part string) string {
	if !strings.ContainsAny(to, "?#") {
		return appendTemplate(to, part)
	}
	for part != "" {
		before, hole, rest := location.Cut(part)
		to = appendTemplate(to+string(location.AppendAsValue(nil, before)), hole.Written)
		part = rest
	}
	return to
}

// fillCaptures replaces each ${path.NAME} in a destination.
func fillCaptures(to string, values map[string]string) (filled string) {
	for to != "" {
		before, hole, rest := location.Cut(to)
		filled += before
		if name, isCapture := strings.CutPrefix(hole.Name, "path."); isCapture {
			filled = appendPathTemplate(filled, values[name])
		} else {
			filled += hole.Written
		}
		to = rest
	}
	return withOneSlash(filled)
}

// withOneSlash keeps a destination that is a path from being read as a host.
func withOneSlash(to string) string {
	if strings.HasPrefix(to, "//") {
		return "/" + strings.TrimLeft(to, "/")
	}
	return to
}

// capturesOf matches a path, as sent.
func capturesOf(p *pattern.Pattern, sent string) (values map[string]string, ok bool) {
	var path pattern.Path
	path.Reset(strings.TrimPrefix(sent, "/"))
	captures, ok := p.Match(&path)
	if !ok {
		return nil, false
	}
	values = map[string]string{}
	for i, name := range p.Names {
		values[name] = captures[i]
	}
	return values, true
}
