package audience

import (
	"fmt"
	"iter"
	"maps"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
)

// Visitor is a request without its host and path.
type Visitor struct {
	Given, Headers map[string]string
	Query          url.Values
	IP             string
}

// Hint is a value to try for a variable, or for a part such as "query.id".
type Hint struct{ Key, Value string }

// The hints that ask for a link's card, and for its destination as JSON.
var (
	AsCrawler = Hint{"header.User-Agent", "Slackbot-LinkExpanding 1.0"}
	AsApp     = Hint{"header.Accept", "application/json"}
)

// KeyOf names an operand as tests and destinations do.
func KeyOf(o condition.Operand) string {
	switch {
	case o.Variable != nil:
		return o.Variable.Name
	case isQuery(o):
		return "query." + o.Key
	}
	return string(o.Part) + "." + o.Key
}

func newVisitor() Visitor {
	return Visitor{Given: map[string]string{}, Headers: map[string]string{}, Query: url.Values{}}
}

func (v Visitor) with(hints ...Hint) Visitor {
	v.Given = maps.Clone(v.Given)
	v.Headers = maps.Clone(v.Headers)
	v.Query = maps.Clone(v.Query)
	for _, hint := range hints {
		v.set(hint)
	}
	return v
}

func (v *Visitor) give(name, value string) {
	if value != "" {
		v.Given[name] = value
	}
}

// set applies a hint. Where it can, it changes the request itself and pins nothing, so that the
// variables derived from it agree.
func (v *Visitor) set(h Hint) {
	switch part, name, _ := strings.Cut(h.Key, "."); {
	case part == "query":
		v.Query.Set(name, h.Value)
	case h.Value == "":
	case part == "header":
		v.Headers[textproto.CanonicalMIMEHeaderKey(name)] = h.Value
	case part == "referrer_url":
		v.Headers["Referer"] = h.Value
	case slices.Contains(languages, part):
		v.Headers["Accept-Language"] = h.Value
	case part == "ip":
		v.IP = h.Value
	default:
		v.Given[h.Key] = h.Value
	}
}

// The bounds on the search for a witness.
const (
	maxPaths   = 4
	maxGuesses = 300
)

// Visitors yields a bounded number of requests that may be in the set, the
// plainest first. Some of them also take the hints.
func (s *Space) Visitors(set Set, hints func() []Hint) iter.Seq[Visitor] {
	return func(yield func(Visitor) bool) {
		tried := 0
		s.paths(set, nil, func(path []step) bool {
			tried++
			return s.visitorsOnPath(path, hints, func(v Visitor) bool { return yield(s.pinReadVariables(v)) }) &&
				tried < maxPaths
		})
	}
}

// visitorsOnPath yields the plainest visitor in the path's cells, and then variations that may
// pass its unknown tests.
func (s *Space) visitorsOnPath(path []step, more func() []Hint, yield func(Visitor) bool) bool {
	base, splits := newVisitor(), 0
	for _, at := range path {
		d := s.dimensions[at.dimension]
		d.values.write(d.cells[at.cell], d, &base)
		if _, isBucket := d.values.(buckets); isBucket {
			splits++
		}
	}
	if !yield(base) || splits > 1 && !tryRealBuckets(base, yield) {
		return false
	}
	var hints []Hint
	if more != nil {
		hints = more()
	}
	for _, at := range path {
		if d := s.dimensions[at.dimension]; d.values == (unknown{}) && len(hints) < maxGuesses {
			hints = append(hints, s.guesses(d.atoms[0].Node)...)
		}
	}
	return guess(base, hints[:min(len(hints), maxGuesses)], yield)
}

// tryRealBuckets varies the address or the User-Agent, and lets the real hash pick the buckets. A
// pinned bucket would be the same in every link.
func tryRealBuckets(base Visitor, yield func(Visitor) bool) bool {
	base = base.with()
	delete(base.Given, "bucket")
	for n := 1; n < 4*maxGuesses; n++ {
		hint := Hint{"ip", fmt.Sprintf("198.18.%d.%d", n/256, n%256)}
		if base.IP != "" {
			hint = Hint{"header.User-Agent", fmt.Sprintf("Mozilla/5.0 (%d)", n)}
		}
		if !yield(base.with(hint)) {
			return false
		}
	}
	return true
}

// guess tries the hints one at a time, and then in pairs.
func guess(base Visitor, hints []Hint, yield func(Visitor) bool) bool {
	for _, hint := range hints {
		if !yield(base.with(hint)) {
			return false
		}
	}
	pairs := 0
	for i, first := range hints {
		for _, other := range hints[:i] {
			if first.Key == other.Key {
				continue
			}
			pairs++
			if pairs > maxGuesses {
				return true
			}
			if !yield(base.with(first, other)) {
				return false
			}
		}
	}
	return true
}
