package plan

import "slices"

// Holder is embedded in rules.Link. It lets Turnout's own packages reach a link's
// plan through Of, with no exported method by which other programs could change it.
type Holder struct{ plan *Plan }

// Hold returns a Holder of the plan.
func Hold(p *Plan) Holder { return Holder{p} }

func (h *Holder) held() *Plan { return h.plan }

// Of returns the plan of a rules.Link. Links share it, so it must not be changed.
func Of(link interface{ held() *Plan }) *Plan { return link.held() }

// Clone returns a plan whose fields and lists can be changed without changing p.
func (p *Plan) Clone() *Plan {
	clone := *p
	clone.Lists = slices.Clone(p.Lists)
	clone.Query.Names = slices.Clone(p.Query.Names)
	clone.Rules = slices.Clone(p.Rules)
	for _, outcome := range []*Outcome{&clone.Default, &clone.Pending, &clone.Expired} {
		outcome.Choices = slices.Clone(outcome.Choices)
	}
	for i := range clone.Rules {
		clone.Rules[i].Choices = slices.Clone(clone.Rules[i].Choices)
	}
	return &clone
}
