package audience_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

var present = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

// analysed is one link and the Space of its visitors.
type analysed struct {
	*audience.Space
	table *rules.Table
	link  *rules.Link
}

// withRules returns a link with a rule for each condition. The rules are named r0, r1 and so on.
func withRules(conditions ...string) *rules.Spec {
	spec := &rules.Spec{To: "https://example.com/", Timezone: "Europe/Berlin", Languages: []string{"en", "de", "pt-BR"}}
	for i, source := range conditions {
		name := fmt.Sprint("r", i)
		spec.Rules = append(spec.Rules, rules.Rule{Name: name, When: rules.When{Expr: source}, To: spec.To + name})
	}
	return spec
}

func analyse(t *testing.T, spec *rules.Spec) analysed {
	t.Helper()
	compiler := stdvars.Compiler()
	link, err := compiler.Compile("", "app", spec)
	if err != nil {
		t.Fatal(err)
	}
	table := rules.NewTable([]*rules.Link{link})
	link = table.Link(0) // decisions name the table's own copy
	space := audience.NewSolver(compiler, present).Space(audience.Subject{Plan: link.Plan()})
	if space.GaveUp() || space.Inexact != "" {
		t.Fatalf("the analysis is incomplete: %q", space.Inexact)
	}
	return analysed{space, table, link}
}

// matching returns the visitors for whom a rule's condition holds, whatever the rules before it say.
func (a analysed) matching(rule int) audience.Set {
	matches, _ := a.Matching(a.link.Plan(), &a.link.Plan().Rules[rule])
	return matches
}

func (a analysed) branches() []audience.Branch {
	return a.Branches(audience.Subject{Plan: a.link.Plan()})
}

// witness returns a request that the real evaluator sends down the branch.
func (a analysed) witness(b *audience.Branch) (rules.Test, bool) {
	test, _, found := a.Reach(a.table, a.link, b, b.Set)
	return test, found
}
