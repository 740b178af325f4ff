package report

import (
	"fmt"
	"io"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

type evaluationJSON struct {
	Status    int        `json:"status"`
	Kind      rules.Kind `json:"kind"`
	Page      string     `json:"page,omitempty"`
	Open      string     `json:"open,omitempty"`
	Location  string     `json:"location"`
	Link      string     `json:"link"`
	Rule      string     `json:"rule"`
	Variant   string     `json:"variant,omitempty"`
	Protected bool       `json:"protected,omitempty"`
	MaxVisits int        `json:"max_visits,omitempty"`
	Error     string     `json:"error,omitempty"`
	// Pattern is set if the link is one. Outranked has the others that matched too.
	Pattern   string            `json:"pattern,omitempty"`
	Captures  map[string]string `json:"captures,omitempty"`
	Outranked []string          `json:"outranked,omitempty"`
	Steps     []rules.Step      `json:"steps"`
}

func newEvaluationJSON(d rules.Decision, steps []rules.Step) evaluationJSON {
	e := evaluationJSON{Status: d.Status, Location: d.Location, Rule: d.Rule, Variant: d.Variant, Steps: orEmpty(steps)}
	e.Kind = d.Kind()
	e.Page = d.Expect().Page
	e.Open = d.Open
	e.MaxVisits = d.MaxVisits()
	if d.Link != nil {
		e.Link = d.Link.String()
		e.Protected = d.Link.PasswordHash() != ""
	}
	if d.Err != nil {
		e.Error = d.Err.Error()
	}
	return e
}

// addMatch says how the path matched.
func (e *evaluationJSON) addMatch(table *rules.Table, r *rules.Request) {
	candidates, _ := rules.Candidates(table, r.Host, r.Path) // a Table never fails
	if len(candidates) > 0 && candidates[0].Link.IsPattern() {
		e.Pattern = candidates[0].Link.Slug()
		e.Captures = map[string]string{}
		for _, capture := range candidates[0].Captures {
			e.Captures[capture.Name] = capture.Value
		}
	}
	outranked, _ := rules.Outranked(table, r.Host, r.Path)
	for _, link := range outranked {
		e.Outranked = append(e.Outranked, link.String())
	}
}

// Evaluation prints the decision on a request, and its explanation.
func Evaluation(
	w io.Writer,
	table *rules.Table,
	r *rules.Request,
	d rules.Decision,
	steps []rules.Step,
	asJSON bool,
) error {
	if asJSON {
		e := newEvaluationJSON(d, steps)
		e.addMatch(table, r)
		return WriteJSON(w, e)
	}
	text := fmt.Sprintf("%d %s\n\n%s", d.Status, d.Describe(),
		ruletest.FormatSteps(steps))
	if d.Variant != "" {
		text += fmt.Sprintf("variant %s, which gets %.4g%% of these visitors; choose another with --given bucket=N\n",
			d.Variant, d.Weight)
	}
	if d.NeedsPassword() && d.Kind() != rules.CardPage {
		text += "the visitor is asked for the link's password first\n"
	}
	if d.SpendsVisit() {
		text += LimitNote(d.MaxVisits()) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// LimitNote says what max_visits adds to an answer that spends a visit.
func LimitNote(maxVisits int) string {
	if maxVisits == 1 {
		return "only one visit gets this answer, after pressing a button"
	}
	return fmt.Sprintf("only %d visits get this answer, and a bot must press a button first", maxVisits)
}
