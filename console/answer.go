package console

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/report"
)

// answer is all that the page shows for one visit.
type answer struct {
	// Problem says why the form makes no request. All but Shared is then empty.
	Problem string `json:"problem,omitempty"`
	// Shared is the form as the page's URL may hold it.
	Shared visit `json:"shared"`

	// Link is the chosen link's own name, and UsualPath is tried unless the form has a path.
	Link      string `json:"link"`
	UsualPath string `json:"usualPath"`
	// Requested is the host and path that were asked for.
	Requested string   `json:"requested"`
	Notes     []string `json:"notes"`
	Zone      string   `json:"zone"`
	Pasted    string   `json:"pasted"`
	Seen      facts    `json:"seen"`

	Status    int        `json:"status"`
	Kind      rules.Kind `json:"kind"`
	Summary   string     `json:"summary"`
	Protected bool       `json:"protected"`
	// Card and Body are the content of those kinds of page.
	Card *rules.Card `json:"card,omitempty"`
	Body string      `json:"body,omitempty"`

	Match *match `json:"match,omitempty"`
	Flow  []step `json:"flow"`
	Grid  grid   `json:"grid"`
	testCase
	// Kept is the visit as a test of the chosen link.
	Kept *rules.Test `json:"kept,omitempty"`
}

func (s *snapshot) try(compiler *rules.Compiler, v visit) (answer, error) {
	chosen, alias, err := s.find(v.Link)
	if err != nil {
		return answer{}, err
	}
	pasted, err := parsePasted(v.Headers)
	if err != nil {
		return answer{}, err
	}
	a := answer{Link: chosen.name, UsualPath: usualPath(chosen.link, alias), Pasted: pasted.describe()}
	t := &trial{compiler: compiler, links: s.catalog, now: time.Now().Truncate(time.Second)}
	t.test, err = v.test(chosen.link, a.UsualPath, pasted.headers)
	if err != nil {
		return answer{}, err
	}
	if pasted.query != "" && !strings.Contains(t.test.Request.Path, "?") {
		t.test.Request.Path += "?" + asSent(pasted.query)
		v = v.withQuery(pasted.query)
	}
	if err := t.run(); err != nil {
		return answer{}, err
	}
	asked := t.asked(chosen)
	seen, headersSeen := t.seen(asked.link)
	if err := contradiction(compiler, seen, v.pins()); err != nil {
		return answer{}, err
	}
	a.Seen = seen
	a.Shared = t.shared(v, pasted.headers, headersSeen)
	a.Requested = t.test.Request.Host + t.test.Request.Path
	a.Zone = asked.link.Plan().Zone.String()
	if asked.meta.Blocked {
		a.Notes = append(a.Notes, asked.name+" is blocked, so real visitors get 410 until that is lifted.")
	}
	if alias != "" {
		a.Notes = append(a.Notes, fmt.Sprintf("%s is an alias of %s.", v.Link, chosen.name))
	}
	if asked != chosen {
		a.Notes = append(a.Notes, fmt.Sprintf("This path goes to %s, and not to %s.", asked.name, chosen.name))
	}
	if pasted.form != "" {
		a.Notes = append(a.Notes, t.overridden(asked.link)...)
	}
	a.Notes = append(a.Notes, t.caveats()...)
	a.describe(t.decision)
	a.Match = t.match()
	a.Flow = t.flow()
	a.Grid = t.grid(seen)
	if t.decision.Err == nil {
		a.testCase, err = t.testCase(asked, len(s.Faults) == 0)
		a.Kept = new(t.shortestTest(chosen.link))
	}
	return a, err
}

func (a *answer) describe(d rules.Decision) {
	a.Status = statusSent(d)
	a.Kind = d.Kind()
	a.Summary = d.Describe()
	a.Protected = d.NeedsPassword()
	a.Body, _ = d.Body()
	if d.SpendsVisit() {
		a.Notes = append(a.Notes, "This link has max_visits: "+report.LimitNote(d.MaxVisits())+".")
	}
	switch a.Kind {
	case rules.Failure:
		a.Summary = d.Err.Error()
	case rules.CardPage:
		card, _ := d.Link.Card()
		a.Card = &card
		if a.Protected || d.MaxVisits() > 0 {
			// A crawler is not asked for the password, spends no visit, and never learns the destination.
			a.Protected = false
			a.Summary = fmt.Sprintf("the card %q", card.Title)
		}
	}
}

// statusSent is the status that a server gives, which for a protected or one-time link answers the posted form.
func statusSent(d rules.Decision) int {
	if d.Kind() == rules.Redirect && (d.NeedsPassword() || d.MaxVisits() == 1) {
		return http.StatusSeeOther
	}
	return d.Status
}

func sortedNames(m map[string]string) []string { return slices.Sorted(maps.Keys(m)) }
