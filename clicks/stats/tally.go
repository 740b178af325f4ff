package stats

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/clicks/quality"
)

const (
	// tallyBytes bounds the tables, since visitors choose referrers and campaigns.
	tallyBytes = 60 << 20
	// visitorBytes bounds the lists and sketches of visitors.
	visitorBytes = 24 << 20
	// roomAfterCoarsening is the least that they may grow before a table is coarsened again.
	roomAfterCoarsening = 4 << 20
)

// tally is the counts behind a Report.
type tally struct {
	query                             *Query
	links                             *linkFilter
	total                             entry
	repeats, botsLeftOut              int64
	previous                          period
	tables                            []*table
	allowedBytes, allowedVisitorBytes int
	// found has the ids of the conversions whose click was seen, and whether that click was counted.
	found map[string]bool
}

// newTally starts with a table for each interval that the chart may come to have.
func newTally(q *Query, links *linkFilter) *tally {
	t := &tally{
		query:               q,
		links:               links,
		allowedBytes:        tallyBytes,
		allowedVisitorBytes: visitorBytes,
		found:               map[string]bool{},
		previous:            periodBefore(q),
	}
	for _, name := range q.By {
		if name == byTime {
			t.tables = append(t.tables, timeTables(q.Interval, q.Zone)...)
		} else {
			t.tables = append(t.tables, newTable(name, dimensions[name]))
		}
	}
	return t
}

// counter returns the function that counts each click of a source. They come in order of time, at least within a link.
func (t *tally) counter() func(*clicks.Event) {
	repeats := quality.NewRepeats(t.query.RepeatWindow)
	repeats.Rewinds = true
	var c click
	return func(e *clicks.Event) {
		if !t.query.sees(e.Domain) {
			return
		}
		c = click{Event: e, visitor: visitorOf(e), repeat: repeats.Seen(e)}
		t.links.noteLink(e.Domain, e.Slug)
		t.addClick(&c)
		if t.query.Conversions != nil {
			t.addConversion(&c)
		}
	}
}

// selects checks the filters for links and tags.
func (t *tally) selects(c *click) bool {
	return (len(t.query.Tags) == 0 || t.query.hasTag(c.Tags)) && t.links.matches(c.Domain, c.Slug)
}

func (t *tally) leavesOut(c *click) bool { return c.Bot && !t.query.IncludeBots }

func (t *tally) addClick(c *click) {
	at := c.Time.Unix()
	if t.previous.has(at) && !t.leavesOut(c) && t.selects(c) {
		t.previous.total.addClicks(1, at, at, weights{})
		t.previous.total.visitors.add(c.visitor, finest)
	}
	if !t.query.inWindow(at) || !t.selects(c) {
		return
	}
	if t.leavesOut(c) {
		t.botsLeftOut++
		return
	}
	var refused int64
	if c.Status >= http.StatusBadRequest {
		refused = 1
	}
	t.total.addClicks(1, at, at, weights{})
	t.total.visitors.add(c.visitor, finest)
	t.total.refused += refused
	if c.repeat {
		t.repeats++
	}
	t.dropFineIntervals()
	for _, table := range t.tables {
		table.eachValue(c, func(value string) {
			e := table.entry(value)
			e.addClicks(1, at, at, weights{c.Weight, c.Weight, c.Weight})
			e.refused += refused
			before := e.visitors.bytes()
			e.visitors.add(c.visitor, table.precision)
			table.visitorBytes += e.visitors.bytes() - before
		})
	}
	t.keepWithinBounds()
}

// dropFineIntervals removes the chart's tables that the span of the clicks has outgrown.
func (t *tally) dropFineIntervals() {
	suited := t.query.chooseInterval(t.total.first, t.total.last)
	finestChart := slices.IndexFunc(t.tables, isChart)
	if finestChart >= 0 && t.tables[finestChart].interval != suited {
		end := slices.IndexFunc(t.tables, func(table *table) bool { return table.interval == suited })
		t.tables = slices.Delete(t.tables, finestChart, end)
	}
}

func isChart(t *table) bool { return t.interval != "" }

// keepWithinBounds has the largest table give up rare values, or precision, once all of them take too much memory.
func (t *tally) keepWithinBounds() {
	bytes, ofVisitors := 0, 0
	for _, table := range t.tables {
		bytes += table.bytes
		ofVisitors += table.visitorBytes
	}
	if bytes > t.allowedBytes && !t.query.KeepAll {
		slices.MaxFunc(t.tables, func(a, b *table) int { return cmp.Compare(a.bytes, b.bytes) }).forget()
	}
	if ofVisitors <= t.allowedVisitorBytes {
		return
	}
	largest := slices.MaxFunc(t.tables, func(a, b *table) int { return cmp.Compare(a.visitorBytes, b.visitorBytes) })
	if largest.precision > coarsest {
		ofVisitors -= largest.visitorBytes
		largest.coarsen()
		ofVisitors += largest.visitorBytes
	}
	t.allowedVisitorBytes = max(t.allowedVisitorBytes, ofVisitors+roomAfterCoarsening)
}

// addConversion credits the rows of a click that the conversions file names, once. The click is already counted.
func (t *tally) addConversion(c *click) {
	conversion, listed := t.query.Conversions.ByID[c.ID]
	if !listed || t.found[c.ID] {
		return
	}
	at := c.Time.Unix()
	wanted := t.selects(c) && !t.leavesOut(c)
	t.found[conversion.ID] = wanted && t.query.inWindow(at)
	if wanted && t.previous.has(at) {
		t.previous.total.addConversion(c.visitor, conversion)
	}
	if !t.found[conversion.ID] {
		return
	}
	t.total.addConversion(c.visitor, conversion)
	for _, table := range t.tables {
		table.eachValue(c, func(value string) {
			if e := table.entries[table.keyOf(value)]; e != nil {
				e.addConversion(c.visitor, conversion)
			}
		})
	}
}
