package rules

import (
	"net/http"
	"testing"

	"github.com/turnout-edge/turnout/rules/plan"
)

// SixRulesAlone times a link's rules once a first request has worked out the variables.
func SixRulesAlone(b *testing.B, e *Evaluator, links Finder, r *Request) {
	d := e.Decide(links, r)
	if d.Status != http.StatusFound || d.Rule != plan.DefaultName {
		b.Fatalf("every rule must run, but got %+v", d)
	}
	for b.Loop() {
		e.outcome(d.Link.plan)
	}
}
