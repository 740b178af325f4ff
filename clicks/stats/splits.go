package stats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/clicks/conversions"
)

const tooEarly = "too early to tell"

// Split is the verdict on the variants of one rule.
type Split struct {
	Link string `json:"link"`
	Rule string `json:"rule"`
	// Winner is the variant that converts better than each of the others, if one does.
	Winner  string `json:"winner,omitempty"`
	Verdict string `json:"verdict"`
	// Missing is the part of the verdict that says why there is no winner.
	Missing string `json:"-"`

	clicks, visitors int64
	variants         []Row
}

// splits returns the busiest first, each with all of its variants.
func (t *tally) splits(table *table) (splits []*Split) {
	byName := map[[2]string]*Split{}
	for value, e := range table.entries {
		link, rest, inSplit := strings.Cut(value, separator)
		if !inSplit {
			continue
		}
		rule, variant, _ := strings.Cut(rest, separator)
		s := byName[[2]string{link, rule}]
		if s == nil {
			s = &Split{Link: link, Rule: rule}
			byName[[2]string{link, rule}] = s
			splits = append(splits, s)
		}
		row := t.row(variant, e, 0)
		row.Link, row.Rule = link, rule
		row.Weight = new(Percent(e.weights.last))
		s.clicks += row.Clicks
		s.visitors += row.Visitors
		s.variants = append(s.variants, row)
	}
	for _, s := range splits {
		slices.SortFunc(s.variants, func(a, b Row) int { return cmp.Compare(a.Value, b.Value) })
		for i := range s.variants {
			s.variants[i].Share = percent(s.variants[i].Clicks, s.clicks)
		}
	}
	slices.SortFunc(splits, func(a, b *Split) int {
		return cmp.Or(cmp.Compare(b.visitors, a.visitors), cmp.Compare(b.clicks, a.clicks),
			cmp.Compare(a.Link, b.Link), cmp.Compare(a.Rule, b.Rule))
	})
	return splits
}

func (s Split) judged() Split {
	samples := make([]conversions.Sample, len(s.variants))
	for i, row := range s.variants {
		samples[i] = row.sample
		samples[i].Name = row.Value
	}
	verdict := conversions.Judge(samples)
	s.Winner = verdict.Winner
	s.Missing = verdict.Missing
	s.Verdict = tooEarly + ": " + s.Missing
	if s.Winner != "" {
		s.Verdict = s.Winner + " wins"
	}
	return s
}
