package diff

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

// Click is what was recorded of a visit, and of the answer that it got.
type Click struct {
	Time                            time.Time
	Domain, Slug, Rule, Variant, To string
	Weight                          float64
	Status                          int
	Bot                             bool
	// Visitor returns the text variables that were recorded whole, by name, and the network of the
	// visitor's address, if it is known. It is called only if they matter, which for most clicks they do not.
	Visitor func() (variables map[string]string, network netip.Prefix)
}

// Tally counts recorded clicks by what the change would have done to them.
type Tally struct {
	Total   int `json:"total"`
	Changed int `json:"changed"`
	Same    int `json:"unchanged"`
	// Unjudged clicks turn on something that a click does not store.
	Unjudged int `json:"unjudged"`
}

// Clicks is the result of replaying recorded clicks.
type Clicks struct {
	Tally
	// Unknown counts those of the Unjudged whose link is not among the old ones.
	Unknown int `json:"unknown_link"`
	// Skipped counts the lines that were no clicks.
	Skipped int `json:"skipped_lines"`
	// Links has the links with a click that is changed or unjudged.
	Links map[string]*Tally `json:"links"`
}

// Replay judges the clicks that read gives to its argument, and sets r.Clicks.
// read returns how many lines it skipped.
func (r *Result) Replay(read func(visit func(Click)) (skipped int, err error)) (err error) {
	r.differ.overlapsSpent = 0
	p := &replay{differ: r.differ, nearby: map[*rules.Link][]*route{}, trials: map[*rules.Link][]*trial{}}
	for _, n := range p.touched {
		for route := range p.routes(n) {
			p.unsure = p.unsure || route.unsure
			for _, hop := range route.chains[was] {
				if route.isUsual() && route.spelling != oddPath && !route.aside && !route.unchanged() {
					p.nearby[hop.Link] = append(p.nearby[hop.Link], route)
				}
			}
		}
	}
	c, byLink := &Clicks{Links: map[string]*Tally{}}, map[*rules.Link]*Tally{}
	c.Skipped, err = read(func(e Click) {
		link := p.owner(was, name{e.Domain, e.Slug})
		if link == nil {
			c.add(either)
			c.Unknown++
			return
		}
		if byLink[link] == nil {
			byLink[link] = &Tally{}
		}
		effect := p.judge(link, &e)
		c.add(effect)
		byLink[link].add(effect)
	})
	for link, tally := range byLink {
		if tally.Same < tally.Total {
			c.Links[link.String()] = tally
		}
	}
	r.Clicks = c
	return err
}

// effect has a bit for each thing that may have become of a click.
type effect uint8

const (
	stays effect = 1 << iota
	leaves
	either = stays | leaves
)

func (t *Tally) add(f effect) {
	t.Total++
	switch f {
	case stays:
		t.Same++
	case leaves:
		t.Changed++
	default:
		t.Unjudged++
	}
}

type replay struct {
	*differ
	// nearby has the changed routes on which each old link could be asked.
	nearby map[*rules.Link][]*route
	trials map[*rules.Link][]*trial
	// unsure is set if nearby may lack some routes.
	unsure bool
}

// isUsual reports whether a click may have come by the route. A slug is taken to
// have been spelled as it is written, but a pattern has no one spelling.
func (r *route) isUsual() bool {
	return r.spelling&forgiven == 0 || len(r.chains[was]) > 0 && r.chains[was][0].Link.IsPattern()
}

// losesToNoPattern reports whether all of a link's clicks came by a slug that no pattern can take.
func (p *replay) losesToNoPattern(link *rules.Link) bool {
	return !link.IsPattern() && !link.Plan().ForwardPath && link.Slug() != rules.NotFoundSlug &&
		(link.Domain() != "" || len(p.hosts) == 1) && p.owner(now, name{link.Domain(), link.Slug()}) != nil
}

// trial is a route by which a click may have come: it does not record its URL.
type trial struct {
	*route
	*branchSets
	// gone is whom the change surely moves, and kept whom it surely does not.
	gone, kept audience.Set
	doubtful   bool
}

// maxTrials bounds the routes tried for one click. Past it, as when many links
// are added above a not_found link, the click is not judged.
const maxTrials = 64

func (p *replay) trialsOf(link *rules.Link) []*trial {
	if known, ok := p.trials[link]; ok {
		return known
	}
	routes := slices.Clip(p.nearby[link])
	for _, n := range link.Names() {
		for r := range p.routes(name{link.Domain(), n.Slug}) {
			if (r.unsure || r.isUsual() && r.unchanged()) &&
				slices.ContainsFunc(r.chains[was], func(h rules.Candidate) bool { return h.Link == link }) {
				routes = append(routes, r)
			}
		}
	}
	var trials []*trial
	for _, r := range routes[:min(len(routes), maxTrials)] {
		t := &trial{route: r, branchSets: p.branchSetsOf(r), kept: audience.Everyone}
		if !r.unchanged() {
			for _, m := range t.moves(p.differ, r) {
				t.kept = t.Minus(t.kept, m.set)
				if m.groups[was].plainlyDiffers(m.groups[now].response) {
					t.gone = t.Or(t.gone, m.set)
				}
			}
		}
		t.doubtful = r.unsure || t.gaveUp || t.GaveUp() || t.Inexact != "" || len(routes) > maxTrials
		trials = append(trials, t)
	}
	if len(p.trials) == 8*maxSharedSets {
		clear(p.trials)
	}
	p.trials[link] = trials
	return trials
}

func (p *replay) judge(link *rules.Link, e *Click) effect {
	if p.unsure && !p.losesToNoPattern(link) {
		return either
	}
	if len(p.nearby[link]) == 0 {
		return stays
	}
	// The recorded rule and variant say more about the visitor, unless the click
	// was made under other rules than the old ones.
	var asRecorded, otherwise effect
	facts := factsOf(link, e)
	for _, t := range p.trialsOf(link) {
		if t.doubtful {
			return either
		}
		t.Refuel()
		could := t.Could(facts)
		otherwise |= t.effect(audience.Everyone, could)
		for i := range t.branches[was] {
			b := &t.branches[was][i]
			if b.Outcome != nil && t.chains[was][b.Link].Link == link &&
				b.Took(rules.Decision{Rule: e.Rule, Variant: e.Variant}) &&
				b.Outcome.Status == e.Status &&
				(b.Choice == nil || link.Destination(b.Choice) == e.To && b.Choice.Percent == e.Weight) {
				asRecorded |= t.effect(b.Set, could)
			}
		}
		if t.GaveUp() {
			return either
		}
	}
	return cmp.Or(asRecorded, otherwise)
}

func (t *trial) effect(among audience.Set, could func(audience.Set) bool) (f effect) {
	if could(t.Minus(among, t.gone)) {
		f |= stays
	}
	if could(t.Minus(among, t.kept)) {
		f |= leaves
	}
	return f
}

func factsOf(link *rules.Link, e *Click) *audience.Facts {
	variables, network := e.Visitor()
	f := &audience.Facts{
		Time:    e.Time,
		Offer:   link.Plan().Languages,
		Network: network,
		Values:  map[string]condition.Value{"bot": condition.Truth(e.Bot)},
	}
	for name, text := range variables {
		f.Values[name] = condition.Value{Text: text}
	}
	return f
}
