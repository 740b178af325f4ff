package diff

import (
	"slices"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/plan"
)

// sameLink reports whether two links are written alike, which spares most links
// the solver.
func sameLink(a, b *rules.Link) bool {
	return sameName(a, b) && a.PasswordHash() == b.PasswordHash() && samePlan(a.Plan(), b.Plan()) &&
		slices.Equal(a.Destinations(), b.Destinations()) && slices.Equal(pageTexts(a), pageTexts(b))
}

// pageTexts returns the texts of a link's card, bodies and apps' URLs.
func pageTexts(link *rules.Link) []string {
	texts := audience.AppURLs(link)
	if card, ok := link.Card(); ok {
		texts = append(texts, card.Title, card.Description, card.Image)
	}
	for outcome := range link.Plan().Outcomes() {
		if outcome.Body != 0 {
			b := withoutDestination(link, outcome).body
			texts = append(texts, b.text, b.contentType)
		}
	}
	return texts
}

func sameName(a, b *rules.Link) bool { return a.Domain() == b.Domain() && a.Slug() == b.Slug() }

// samePlan looks inside, because a compiler shares only as many plans as it has room for.
func samePlan(a, b *plan.Plan) bool {
	if a == b || len(a.Rules) != len(b.Rules) {
		return a == b
	}
	twin := *b
	twin.Rules = slices.Clone(b.Rules)
	for i := range twin.Rules {
		if !sameNode(a.Rules[i].When.Node, b.Rules[i].When.Node) {
			return false
		}
		twin.Rules[i].When = a.Rules[i].When
	}
	return slices.Equal(a.Key(), twin.Key())
}

func sameNode(a, b *condition.Node) bool {
	return a == b || a.Op == b.Op && a.Operand == b.Operand && a.Value == b.Value && a.Source == b.Source &&
		(a.Set == b.Set || slices.Equal(a.Set.Values, b.Set.Values) && slices.Equal(a.Set.Networks, b.Set.Networks)) &&
		slices.EqualFunc(a.Kids, b.Kids, sameNode)
}
