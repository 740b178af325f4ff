package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/plan"
	"github.com/turnout-edge/turnout/rules/report"
	"github.com/turnout-edge/turnout/rules/visitor"
)

// step is a line of the evaluator's explanation, with the rule that it is about.
type step struct {
	rules.Step
	// When is the rule's condition as a link file could have it, and InWords is the same for any reader.
	When    string   `json:"when"`
	InWords string   `json:"inWords"`
	Status  int      `json:"status"`
	HasBody bool     `json:"hasBody"`
	Targets []target `json:"targets"`
	// Counted is set if the rule's answer is recorded as a click.
	Counted bool `json:"counted"`
}

// target is one destination of a rule.
type target struct {
	Variant string  `json:"variant"`
	Percent float64 `json:"percent"`
	// Bucket is one that gets the variant.
	Bucket float64 `json:"bucket"`
	To     string  `json:"to"`
	Taken  bool    `json:"taken"`
}

// match says how the path found its link, where there is more to say than that it is the slug.
type match struct {
	Link     string   `json:"link"`
	Captures []fact   `json:"captures"`
	Rest     string   `json:"rest"`
	Cleaned  bool     `json:"cleaned"`
	Beaten   []string `json:"beaten"`
}

func (t *trial) match() *match {
	if len(t.candidates) == 0 {
		return nil
	}
	first := t.candidates[0]
	m := &match{Link: t.links.entryOf(first.Link).name, Rest: first.Rest, Cleaned: first.Cleaned}
	for _, capture := range first.Captures {
		m.Captures = append(m.Captures, fact(capture))
	}
	outranked, _ := rules.Outranked(t.links.table, t.request.Host, t.request.Path) // a Table never fails
	for _, link := range outranked {
		m.Beaten = append(m.Beaten, t.links.entryOf(link).name)
	}
	if !first.Link.IsPattern() && !m.Cleaned && m.Rest == "" && m.Beaten == nil {
		return nil
	}
	return m
}

// flow returns the rules of each link that was asked.
func (t *trial) flow() []step {
	steps := []step{}
	for _, candidate := range t.candidates {
		lines := t.linesOf(candidate.Link)
		if len(lines) == 0 {
			break
		}
		read := t.reader(candidate.Link, t.request)
		for _, line := range lines {
			steps = append(steps, t.step(candidate.Link, line, read))
		}
	}
	return steps
}

// linesOf returns a link's part of the explanation, apart from how the path matched. The
// explanation ends where the request was decided; the page also shows what was not needed.
func (t *trial) linesOf(link *rules.Link) (lines []rules.Step) {
	for _, line := range t.steps {
		if line.Link == link.String() && (line.Rule != "" || line.Result != rules.Matched) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	for _, name := range []string{plan.DefaultName, plan.PendingName, plan.ExpiredName} {
		isShown := slices.ContainsFunc(lines, func(line rules.Step) bool { return line.Rule == name })
		if !isShown && canAnswer(link, name) {
			lines = append(lines, rules.Step{Rule: name, Result: rules.Skipped})
		}
	}
	return lines
}

func canAnswer(link *rules.Link, outcome string) bool {
	p := link.Plan()
	return outcomeNamed(link, outcome).Status != 0 &&
		(outcome != plan.PendingName || !p.Starts.IsZero()) && (outcome != plan.ExpiredName || p.CanExpire())
}

func (t *trial) step(link *rules.Link, line rules.Step, read func(name string) string) step {
	outcome := outcomeNamed(link, line.Rule)
	s := step{Step: line, Status: outcome.Status, HasBody: outcome.Body != 0, Targets: targetsOf(link, outcome)}
	s.Link = t.links.entryOf(link).name
	s.Counted = outcome.Status != 0 && (outcome.Status != http.StatusOK || outcome.Body == 0) &&
		!visitor.IsSiteFile(link.Slug())
	for i := range s.Targets {
		s.Targets[i].Taken = line.Result == rules.Matched && s.Targets[i].Variant == t.decision.Variant
	}
	const layout = "2006-01-02 15:04 MST"
	p := link.Plan()
	switch {
	case outcome.When != nil:
		s.InWords = "if " + inWords(outcome.When.Node, false)
		s.When = outcome.When.String()
		if line.Result != rules.Failed {
			s.Reason = strings.Join(factsInWords(nil, outcome.When.Node, t.request, read), ", ")
		}
	case line.Rule == plan.PendingName:
		s.InWords = "before " + p.Starts.In(p.Zone).Format(layout)
		s.Reason = ""
		if line.Result == rules.Missed {
			s.Reason = "the link has not started, and has no pending_to"
		}
	case line.Rule == plan.ExpiredName:
		var ends []string
		if !p.Expires.IsZero() {
			ends = append(ends, "from "+p.Expires.In(p.Zone).Format(layout))
		}
		if p.MaxVisits > 0 {
			ends = append(ends, "after "+report.Count(p.MaxVisits, "visit"))
		}
		s.InWords = strings.Join(ends, ", or ")
		s.Reason = ""
	}
	return s
}

func targetsOf(link *rules.Link, outcome plan.Outcome) []target {
	targets := []target{}
	for _, choice := range outcome.Choices {
		targets = append(targets, target{
			Variant: choice.Name,
			Percent: choice.Percent,
			Bucket:  choice.Below - choice.Percent/2,
			To:      link.Destination(&choice),
		})
	}
	return targets
}

func outcomeNamed(link *rules.Link, name string) plan.Outcome {
	p := link.Plan()
	for _, outcomes := range [][]plan.Outcome{p.Rules, {p.Default, p.Pending, p.Expired}} {
		if i := slices.IndexFunc(outcomes, func(o plan.Outcome) bool { return o.Name == name }); i >= 0 {
			return outcomes[i]
		}
	}
	return plan.Outcome{}
}
