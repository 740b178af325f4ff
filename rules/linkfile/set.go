// Package linkfile loads link files: it parses the YAML, compiles every link,
// and reports each fault with its file, line and column.
package linkfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
)

// Set is the links and tests of some link files.
type Set struct {
	advice []Diagnostic

	Compiler *rules.Compiler
	Table    *rules.Table
	// Entries has the links in the order that they were written.
	Entries []*Entry
	Tests   []Case

	blank []string
}

// Decide answers a request; if its Now is zero, for the present time. It is safe
// for concurrent use. To decide many requests fast, reuse a rules.Evaluator.
//
// Rules see only the fields of r that are set; DecideHTTP sets them all. For a link
// with a password, the decision holds no destination, body or app URL until its Unlock.
// It cannot count visits, so a link with max_visits is a Failure.
func (s *Set) Decide(r rules.Request) rules.Decision {
	if r.Now.IsZero() {
		r.Now = time.Now()
	}
	return s.Compiler.NewEvaluator().Decide(s.Table, &r).Locked()
}

// Entry is a link and where it was written.
type Entry struct {
	Link *rules.Link
	// Spec is nil unless the Loader keeps specs. It stands alone: it has the lists
	// that it uses, its document's defaults and time zone, and its top-level tests.
	Spec *rules.Spec
	// JSON is that Spec marshalled, as ParseLink reads it. It is nil unless the Loader keeps JSON.
	JSON []byte

	source      *source
	fieldPlaces []fieldPlace
}

// fieldPlace is a field whose place is remembered after the YAML tree is dropped.
type fieldPlace struct {
	field *string // interned
	at    span
}

// Diagnose returns a message about one of the link's own keys, a rule, a variant
// or a test, named as in "expires" or "rules[1].split[0]". "" is the link itself.
// It is not safe for concurrent use.
func (e *Entry) Diagnose(field, message string) Diagnostic {
	return e.source.diagnose(e.span(field), message)
}

func (e *Entry) span(field string) span {
	for ; ; field = parentField(field) {
		for _, l := range e.fieldPlaces {
			if *l.field == field {
				return l.at
			}
		}
	}
}

// keepsPlaceOf reports whether a field's place is worth remembering. The many small
// fields inside conditions and tests are not.
func keepsPlaceOf(field string) bool {
	switch dots := strings.Count(field, "."); {
	case dots == 0:
		return !strings.HasPrefix(field, "tags[")
	case strings.HasPrefix(field, "rules["):
		return strings.HasSuffix(field, "].status") || dots == 1 && strings.Contains(field, "].split[")
	}
	return false
}

// Case is a test, with the link that it belongs to and where it was written.
type Case struct {
	Test rules.Test
	// Link is nil for a top-level test of a slug that must not exist.
	Link     *rules.Link
	Position Position
}

// FieldAt returns the link, and the field of it, that starts last before a position.
// The set must be of one file, and loaded with KeepSpecs. The link is nil if there is none.
func (s *Set) FieldAt(at Position) (link *rules.Link, field string) {
	compare := func(a, b Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }
	var best Position
	for _, entry := range s.Entries {
		fields := append([]string{""}, specKeyNames...)
		for i := range entry.Spec.Rules {
			fields = append(fields, fmt.Sprintf("rules[%d]", i))
		}
		for _, name := range fields {
			if start := entry.Diagnose(name, "").Position; compare(start, at) <= 0 && compare(start, best) > 0 {
				best = start
				link, field = entry.Link, name
			}
		}
	}
	return link, field
}

var specKeyNames = slices.Sorted(maps.Keys(linkKeys))
