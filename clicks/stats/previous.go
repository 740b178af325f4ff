package stats

import (
	"time"

	"github.com/dustin/go-humanize"
)

// period counts the clicks of the time just before the one that was asked for. Its zero value has none.
type period struct {
	since, until time.Time
	total        entry
}

func periodBefore(q *Query) period {
	length := q.end().Unix() - q.Since.Unix()
	if q.Since.Unix() <= 0 || length <= 0 {
		return period{}
	}
	return period{since: time.Unix(max(q.Since.Unix()-length, 0), 0), until: q.Since}
}

func (p *period) has(at int64) bool { return at < p.until.Unix() && at >= p.since.Unix() }

// Previous is the period before the report's, of the same length.
type Previous struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// First is the time of its first click.
	First     time.Time `json:"first,omitzero"`
	Total     int64     `json:"total"`
	Visitors  int64     `json:"visitors"`
	Estimated bool      `json:"estimated,omitempty"`
	*Outcome
}

func (p *period) report(t *tally) *Previous {
	if p.since.IsZero() {
		return nil
	}
	zone := t.query.Zone
	row := t.row("", &p.total, 0)
	previous := &Previous{
		Since: p.since.In(zone), Until: p.until.In(zone).Truncate(time.Second),
		Total: row.Clicks, Visitors: row.Visitors, Estimated: row.Estimated, Outcome: row.Outcome,
	}
	if row.Clicks > 0 {
		previous.First = time.Unix(p.total.first, 0).In(zone)
	}
	return previous
}

// Period names it. It warns of one whose clicks start late, since older ones may just not have been kept.
func (p *Previous) Period() string {
	text := "the period before, from " + p.Since.Format(minute)
	if p.Total > 0 && p.First.Sub(p.Since) > p.Until.Sub(p.Since)/4 {
		text += ", whose first click was at " + p.First.Format(minute)
	}
	return text
}

// changes has each figure's change in words, or "".
type changes struct{ Clicks, Visitors, Conversions, Worth string }

func (p *Previous) changesTo(r *Report) (c changes) {
	if p == nil {
		return c
	}
	c.Clicks = change(float64(p.Total), float64(r.Total), humanize.Comma(p.Total))
	c.Visitors = change(float64(p.Visitors), float64(r.Visitors), visitorsText(p.Visitors, p.Estimated))
	// A file of this period's orders alone says nothing of the one before.
	if p.Outcome != nil && p.Conversions > 0 {
		c.Conversions = change(float64(p.Conversions), float64(r.Conversions), humanize.Comma(p.Conversions))
		if p.Worth != nil {
			c.Worth = change(*p.Worth, *r.Worth, worthText(*p.Worth))
		}
	}
	return c
}

func change(before, now float64, written string) string {
	switch {
	case now == before:
		return "unchanged"
	case before <= 0:
		return "from " + written
	case now > before:
		return "+" + inPercent(now/before-1).String() + " from " + written
	}
	return "-" + inPercent(1-now/before).String() + " from " + written
}

func (c changes) String() string {
	text := "clicks " + c.Clicks + ", visitors " + c.Visitors
	if c.Conversions != "" {
		text += ", conversions " + c.Conversions
	}
	if c.Worth != "" {
		text += ", value " + c.Worth
	}
	return text
}
