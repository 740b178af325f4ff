// Package analysis finds what is valid in a link but probably not meant.
//
// A warning is always true: it is either proved for every request, or shown by
// a request that the evaluator has run. Nothing is assumed about a condition
// that cannot be reasoned about. No plugin is asked for a variable.
package analysis

import (
	"fmt"
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/plan"
)

// Check returns warnings about the links, in the order that they were written.
func Check(set *linkfile.Set) []linkfile.Diagnostic { return CheckAt(set, time.Now()) }

// CheckAt is Check with another time as the present, by which windows have passed or not.
func CheckAt(set *linkfile.Set, now time.Time) []linkfile.Diagnostic {
	c := &checker{set: set, now: now, solver: audience.NewSolver(set.Compiler, now)}
	loops, byPlan := c.loops(), map[*plan.Plan]*verdict{}
	overlaps := c.overlaps()
	warnings := set.Advice()
	type fault struct {
		at      linkfile.Position
		message string
	}
	reported := map[fault]bool{} // links that share an anchor share its faults
	for _, entry := range set.Entries {
		p := entry.Link.Plan()
		if p.Disabled {
			continue
		}
		if byPlan[p] == nil {
			byPlan[p] = c.examine(entry.Link)
		}
		for _, findings := range [][]finding{
			byPlan[p].findings, byPlan[p].varyingPermanent(entry.Link), loops[entry.Link], encodedSlugs(entry.Link),
			destinationMistakes(entry.Link), c.appWithoutFallback(entry.Link),
			lookalikeSlugs(set.Table, entry.Link), overlaps[entry.Link],
		} {
			for _, f := range findings {
				if d := entry.Diagnose(f.field, f.message); !reported[fault{d.Position, d.Message}] {
					d.Harmless = f == byPlan[p].expiry
					warnings = append(warnings, d)
					reported[fault{d.Position, d.Message}] = true
				}
			}
		}
	}
	return warnings
}

// encodedSlugs finds slugs that were copied from an address bar. Paths are decoded
// before they are matched, so that address does not lead to them.
func encodedSlugs(link *rules.Link) (findings []finding) {
	for _, name := range link.Names() {
		if decoded, err := url.PathUnescape(name.Slug); err == nil && decoded != name.Slug && utf8.ValidString(decoded) {
			findings = append(
				findings,
				finding{"", fmt.Sprintf("the slug %q is reached only at %s, since slugs are not percent-encoded%s",
					name.Slug, rules.EscapeSlug(name.Slug), suggest.Mean(decoded))},
			)
		}
	}
	return findings
}

type checker struct {
	set    *linkfile.Set
	now    time.Time
	solver *audience.Solver
}

// finding is a warning about a field of a link.
type finding struct{ field, message string }

// verdict is what holds for every link with one plan.
type verdict struct {
	solver    *audience.Solver
	findings  []finding
	permanent []permanentAnswer
	// expiry is the one of the findings that says that the link has expired, if it has.
	expiry finding
}

func (v *verdict) add(field, format string, args ...any) {
	v.findings = append(v.findings, finding{field, fmt.Sprintf(format, args...)})
}
