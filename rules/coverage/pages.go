package coverage

import (
	"maps"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/audience"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

// pageOnRequest is an answer that takes the place of any of a link's redirects
// when a header asks for it.
type pageOnRequest struct {
	kind      rules.Kind
	key, what string
	header    audience.Hint
}

func pagesOnRequest(p *plan.Plan) (pages []pageOnRequest) {
	if p.Card != 0 && !p.Disabled {
		pages = append(pages, pageOnRequest{rules.CardPage, "card", "the card", audience.AsCrawler})
	}
	if p.App && !p.Disabled {
		pages = append(pages, pageOnRequest{rules.JSONAnswer, "app", "the answer to an installed app", audience.AsApp})
	}
	return pages
}

// pageGap adds the page's header to the test of each of the link's other answers,
// the last first, until one reaches the page.
func (m *measure) pageGap(entry *linkfile.Entry, page pageOnRequest) Gap {
	link := entry.Link
	gap := Gap{Position: entry.Diagnose(page.key, "").Position, Link: link.String(), Rule: page.key, What: page.what}
	for _, b := range slices.Backward(authored(link.Plan())) {
		var other Gap
		m.offer(&other, link, b)
		if other.Test == nil {
			continue
		}
		test := *other.Test
		test.Request.Headers = map[string]string{}
		maps.Copy(test.Request.Headers, other.Test.Request.Headers)
		test.Request.Headers[strings.TrimPrefix(page.header.Key, "header.")] = page.header.Value
		got := ruletest.Run(m.set.Compiler, m.set.Table, []linkfile.Case{{Test: test, Link: link}})[0].Got
		if got.Kind() == page.kind && m.complete(&gap, link, test, got) {
			return gap
		}
	}
	gap.Reason = "no request was found that reaches it"
	return gap
}
