package stats

import (
	"cmp"
	"slices"
	"time"
)

// Report is the answer to a Query.
type Report struct {
	Total    int64 `json:"total"`
	Visitors int64 `json:"visitors"`
	// Estimated says that Visitors is an estimate.
	Estimated bool `json:"estimated,omitempty"`
	// Visits is Total without the clicks that are marked as repeats.
	Visits int64 `json:"visits"`
	// Refused is the part of Total that a rule turned away.
	Refused     int64     `json:"refused"`
	BotsLeftOut int64     `json:"bots_left_out"`
	First       time.Time `json:"first,omitzero"`
	Last        time.Time `json:"last,omitzero"`
	// Skipped is how many lines of the files were no clicks, and FirstSkipped why.
	Skipped      int    `json:"skipped,omitempty"`
	FirstSkipped string `json:"-"`
	Interval     string `json:"interval,omitempty"`
	// Outcome, IDs and Splits are set if the query has conversions.
	*Outcome
	IDs    *IDs    `json:"ids,omitempty"`
	Splits []Split `json:"splits,omitempty"`
	// MoreSplits counts those past the limit.
	MoreSplits int `json:"more_splits,omitempty"`
	// Previous is set if the query has a start.
	Previous *Previous `json:"previous,omitempty"`
	// Undercount is the most that a breakdown's counts lack, for one that had too
	// many values to hold.
	Undercount map[string]int64 `json:"undercount,omitempty"`
	// VisitorsMargin is the error of a breakdown's estimates in percent, for one that had
	// too many visitors to hold at the usual precision.
	VisitorsMargin map[string]float64 `json:"visitors_margin,omitempty"`
	By             map[string][]Row   `json:"by,omitempty"`
	// Answers is set by CountAnswers.
	Answers []Answer `json:"-"`

	query *Query
}

// Row is the clicks that have one value.
type Row struct {
	// Link and Rule say which split a variant belongs to.
	Link      string `json:"link,omitempty"`
	Rule      string `json:"rule,omitempty"`
	Value     string `json:"value"`
	Clicks    int64  `json:"clicks"`
	Visitors  int64  `json:"visitors"`
	Estimated bool   `json:"estimated,omitempty"`
	// Refused is the part of a link's clicks that a rule turned away.
	Refused int64 `json:"refused,omitempty"`
	// Partial is set for an interval of which the period has only a part.
	Partial bool `json:"partial,omitempty"`
	// Share is of clicks: of the split for a variant, else of the total.
	Share Percent `json:"share"`
	// Weight is the share that a variant was meant to have at its last click.
	Weight *Percent `json:"weight,omitempty"`
	*Outcome
}

func (t *tally) report() *Report {
	q := t.query
	total := t.row("", &t.total, t.total.clicks)
	r := &Report{
		Total:          total.Clicks,
		Visitors:       total.Visitors,
		Estimated:      total.Estimated,
		Visits:         total.Clicks - t.repeats,
		Refused:        t.total.refused,
		Previous:       t.previous.report(t),
		BotsLeftOut:    t.botsLeftOut,
		Outcome:        total.Outcome,
		By:             map[string][]Row{},
		Undercount:     map[string]int64{},
		VisitorsMargin: map[string]float64{},
		query:          q,
	}
	if r.Total > 0 {
		r.First = time.Unix(t.total.first, 0).In(q.Zone)
		r.Last = time.Unix(t.total.last, 0).In(q.Zone)
	}
	if q.Conversions != nil {
		r.IDs = t.ids()
	}
	for _, table := range t.tables {
		if r.By[table.name] == nil { // the chart's first table is the one that suits the span
			t.addBreakdown(r, table)
		}
		table.entries = nil
	}
	return r
}

func (t *tally) addBreakdown(r *Report, table *table) {
	switch table.name {
	case byTime:
		r.Interval = table.interval
		r.By[byTime] = t.series(table)
	case byAnswer:
		r.Answers = answersOf(table)
	case byVariant:
		r.By[byVariant] = []Row{}
		splits := t.splits(table)
		shown := top(splits, t.query.SplitLimit)
		r.MoreSplits = len(splits) - len(shown)
		for _, split := range shown {
			r.By[byVariant] = append(r.By[byVariant], split.variants...)
			if t.query.Conversions != nil {
				r.Splits = append(r.Splits, split.judged())
			}
		}
	default:
		r.By[table.name] = top(t.rows(table), t.query.Limit)
	}
	if table.undercount > 0 {
		r.Undercount[table.name] = table.undercount
	}
	if table.precision < finest {
		r.VisitorsMargin[table.name] = table.precision.marginPercent()
	}
}

func (t *tally) row(value string, e *entry, whole int64) Row {
	row := Row{
		Value:     value,
		Clicks:    e.clicks,
		Visitors:  e.visitors.count(e.clicks),
		Estimated: e.visitors.estimated != 0,
		Share:     percent(e.clicks, whole),
	}
	if list := t.query.Conversions; list != nil {
		row.Outcome = newOutcome(e, row.Visitors, list.HasValues)
	}
	return row
}

func top[T any](list []T, limit int) []T {
	if limit > 0 && len(list) > limit {
		return slices.Clone(list[:limit]) // a copy, so that the rest can be freed
	}
	return list
}

// rows ranks by visitors, so that one person who clicks all day does not lead. A link gets no credit
// for those that it refused.
func (t *tally) rows(table *table) []Row {
	rows := make([]Row, 0, len(table.entries))
	for key, e := range table.entries {
		row := t.row(cmp.Or(table.spellings[key], key), e, t.total.clicks)
		if table.name == byLink {
			row.Refused = e.refused
		}
		rows = append(rows, row)
	}
	admitted := func(r Row) float64 { return float64(r.Visitors) * (1 - float64(r.Refused)/float64(r.Clicks)) }
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(admitted(b), admitted(a)), cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Value, b.Value))
	})
	return rows
}

// Remark says how a row differs from what its name suggests, or is "".
func (r Row) Remark() string {
	switch {
	case r.Partial:
		return "in part"
	case r.Refused > 0 && r.Refused == r.Clicks:
		return "all refused"
	}
	return ""
}
