// Package coverage finds the rules, variants and defaults that no test reaches,
// and writes tests that do.
package coverage

import (
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

// Report says how many of the links' answers the tests reach.
type Report struct {
	Reached int     `json:"reached"`
	Total   int     `json:"total"`
	Percent float64 `json:"percent"`
	Gaps    []Gap   `json:"uncovered"`
}

// Gap is an answer that no test reaches.
type Gap struct {
	linkfile.Position
	Link    string `json:"link"`
	Rule    string `json:"rule"`
	Variant string `json:"variant,omitempty"`
	// What names it for people.
	What string `json:"what"`
	// Test passes and reaches it; YAML is that test as an item of the link's tests.
	Test *rules.Test `json:"test,omitempty"`
	YAML string      `json:"yaml,omitempty"`
	// Reason says why there is no Test.
	Reason string `json:"reason,omitempty"`
}

type answer struct {
	link          *rules.Link
	rule, variant string
	// page is set, in place of those, for an answer that a header asks for.
	page rules.Kind
}

// Measure compares the results of a set's tests with its links. Offered tests
// that need a time use one near present.
func Measure(set *linkfile.Set, results []ruletest.Result, present time.Time) *Report {
	reached := map[answer]bool{}
	for i := range results {
		got := &results[i].Got
		reached[answer{link: got.Link, rule: got.Rule, variant: got.Variant}] = true
		reached[answer{link: got.Link, page: got.Kind()}] = true
	}
	m := &measure{set: set, solver: audience.NewSolver(set.Compiler, present)}
	report := &Report{Percent: 100, Gaps: []Gap{}}
	for _, entry := range set.Entries {
		for _, b := range authored(entry.Link.Plan()) {
			a := answer{link: entry.Link, rule: b.Outcome.Name}
			if b.Choice != nil {
				a.variant = b.Choice.Name
			}
			report.Total++
			if reached[a] {
				report.Reached++
				continue
			}
			at := entry.Diagnose(audience.Field(entry.Link.Plan(), b.Outcome, b.Choice), "").Position
			gap := Gap{Position: at, Link: entry.Link.String(), Rule: a.rule, Variant: a.variant, What: b.String()}
			m.offer(&gap, entry.Link, b)
			report.Gaps = append(report.Gaps, gap)
		}
		for _, page := range pagesOnRequest(entry.Link.Plan()) {
			report.Total++
			if reached[answer{link: entry.Link, page: page.kind}] {
				report.Reached++
			} else {
				report.Gaps = append(report.Gaps, m.pageGap(entry, page))
			}
		}
	}
	if report.Total > 0 {
		report.Percent = 100 * float64(report.Reached) / float64(report.Total)
	}
	return report
}

// authored returns the answers that were written out and are switched on.
func authored(p *plan.Plan) (answers []audience.Branch) {
	if p.Disabled {
		return nil
	}
	for outcome := range p.Outcomes() {
		if outcome == &p.Expired && p.Expires.IsZero() {
			continue // no test can use a link up
		}
		if outcome.When != nil && len(outcome.Choices) == 0 || outcome.Body != 0 {
			answers = append(answers, audience.Branch{Outcome: outcome})
		}
		for i := range outcome.Choices {
			if choice := &outcome.Choices[i]; choice.Name == "" || choice.Percent > 0 {
				answers = append(answers, audience.Branch{Outcome: outcome, Choice: choice})
			}
		}
	}
	return answers
}

// measure keeps the analysis of the last plan, which the next link often shares.
type measure struct {
	set      *linkfile.Set
	solver   *audience.Solver
	plan     *plan.Plan
	space    *audience.Space
	branches []audience.Branch
	gaveUp   bool
}

func (m *measure) offer(gap *Gap, link *rules.Link, wanted audience.Branch) {
	if subject := (audience.Subject{Plan: link.Plan()}); subject.Plan != m.plan {
		m.plan, m.space = subject.Plan, m.solver.Space(subject)
		m.branches = m.space.Branches(subject)
		m.gaveUp = m.space.GaveUp()
	}
	if m.gaveUp {
		gap.Reason = "gave up, because the link's rules are too intricate"
		return
	}
	if _, ok := m.solver.PathTo(m.set.Table, link); !ok {
		gap.Reason = "no path was found that other links do not take"
		return
	}
	for _, b := range m.branches {
		if b.Outcome == wanted.Outcome && b.Choice == wanted.Choice {
			wanted.Set = b.Set
		}
	}
	m.space.Refuel()
	test, decision, ok := m.space.Reach(m.set.Table, link, &wanted, wanted.Set)
	if ok {
		ok = m.complete(gap, link, test, decision)
	}
	if !ok && wanted.Set == audience.Nobody && m.space.Inexact == "" {
		gap.Reason = "no request can reach it; turnout check says why"
	} else if !ok {
		gap.Reason = "no request was found that reaches it"
	}
}

// complete makes a request into a test, and offers it if the test runner passes it.
func (m *measure) complete(gap *Gap, link *rules.Link, test rules.Test, d rules.Decision) bool {
	test.Name = d.Rule
	test.Expect = d.Expect()
	if test.Expect.Page == string(rules.CardPage) || test.Expect.Page == string(rules.JSONAnswer) {
		test.Name += ", " + test.Expect.Page
	}
	if d.Variant != "" {
		test.Name += ", " + d.Variant
	}
	if d.Kind() == rules.Redirect {
		test.Expect.Status = 0 // the destination says enough
	}
	test.Request.Host = ""
	if test.Request.Path == link.Path() {
		test.Request.Path = ""
	}
	if len(test.Request.Headers) == 0 {
		test.Request.Headers = nil
	}
	text, err := linkwriter.Test(test)
	if err != nil || !ruletest.Run(m.set.Compiler, m.set.Table, []linkfile.Case{{Test: test, Link: link}})[0].Passed() {
		return false
	}
	gap.Test, gap.YAML = &test, text
	return true
}
