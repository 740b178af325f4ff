package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// slotSeconds is a span that lies in one interval. Every zone's offset is a multiple of it.
const slotSeconds = 15 * 60

const (
	auto  = "auto"
	hour  = "hour"
	day   = "day"
	week  = "week"
	month = "month"
)

// Intervals are the steps of the chart over time.
var Intervals = []string{auto, hour, day, week, month}

// longestMargin is how far, in seconds, a chart of each interval reaches beyond its clicks. Without it,
// a mistyped year would make millions of columns.
var longestMargin = map[string]int64{hour: 100 * daySeconds, day: 5 * 366 * daySeconds}

const (
	daySeconds  = 24 * 60 * 60
	usualMargin = 20 * 366 * daySeconds
)

// span returns the chart's first and last second: those asked for, or else those of the clicks.
func (q *Query) span(firstClick, lastClick int64) (first, last int64) {
	first, last = firstClick, lastClick
	if q.Since.IsZero() && q.Until.IsZero() {
		return first, last
	}
	margin := cmp.Or(longestMargin[q.Interval], usualMargin)
	if !q.Since.IsZero() {
		first = max(q.Since.Unix(), first-margin)
	}
	return first, min(max(q.end().Unix()-1, last), last+margin)
}

func (q *Query) chooseInterval(firstClick, lastClick int64) string {
	first, last := q.span(firstClick, lastClick)
	switch days := float64(last-first) / daySeconds; {
	case q.Interval != auto:
		return q.Interval
	case days <= 2:
		return hour
	case days <= 45:
		return day
	case days <= 280:
		return week
	}
	return month
}

// timeTables returns a table for the interval, or for auto one for each, the finest first. Visitors of
// hours cannot be added up to those of a day, and the span is not known until the last click.
func timeTables(asked string, zone *time.Location) (tables []*table) {
	for _, interval := range Intervals[1:] {
		if asked != auto && asked != interval {
			continue
		}
		names := map[int64]string{}
		t := newTable(byTime, dimension{of: func(c *click) string {
			slot := c.Time.Unix() / slotSeconds
			if names[slot] == "" {
				names[slot] = intervalName(c.Time.In(zone), interval)
			}
			return names[slot]
		}})
		t.interval = interval
		tables = append(tables, t)
	}
	return tables
}

// series has a row for each interval of the span. It walks in small steps and does no arithmetic
// on dates, so clock changes need no care.
func (t *tally) series(chart *table) []Row {
	rows := []Row{}
	if t.total.clicks == 0 {
		return rows
	}
	q := t.query
	nameAt := func(second int64) string { return intervalName(time.Unix(second, 0).In(q.Zone), chart.interval) }
	step := int64(daySeconds / 2)
	if chart.interval == hour {
		step = slotSeconds
	}
	first, last := q.span(t.total.first, t.total.last)
	for at := first; at < last+step; at += step {
		if name := nameAt(min(at, last)); len(rows) == 0 || rows[len(rows)-1].Value != name {
			rows = append(rows, t.row(name, chart.entry(name), t.total.clicks))
		}
	}
	// The period ends at the present too, since no click can be later.
	for _, edge := range []time.Time{q.Since, q.Until, q.Now} {
		name := nameAt(edge.Unix())
		if i := slices.IndexFunc(
			rows,
			func(r Row) bool { return r.Value == name },
		); i >= 0 &&
			name == nameAt(edge.Unix()-1) {
			rows[i].Partial = rows[i].Partial || !edge.Equal(q.Now) || q.inWindow(edge.Unix())
		}
	}
	return rows
}

// intervalSQL gives the clicks of one interval one text. It spells out the zone's offsets from first to last,
// so it does not depend on the zones that the server knows.
func intervalSQL(interval string, first, last time.Time) string {
	var cases strings.Builder
	_, offset := first.Zone()
	for _, end := first.ZoneBounds(); !end.IsZero() && !end.After(last); _, end = end.ZoneBounds() {
		fmt.Fprintf(&cases, "toUInt32(`time`) < %d, %d, ", end.Unix(), offset)
		_, offset = end.Zone()
	}
	offsets := strconv.Itoa(offset)
	if cases.Len() > 0 {
		offsets = "multiIf(" + cases.String() + offsets + ")"
	}
	local := "(toInt64(toUInt32(`time`)) + " + offsets + ")"
	days := "intDiv(" + local + ", 86400)"
	switch interval {
	case hour:
		return "toString(toInt64(toUInt32(`time`)) - " + local + " % 3600)"
	case week:
		return "toString(intDiv(" + days + " + 3, 7))" // day 0 was a Thursday
	case month:
		return "toString(toStartOfMonth(toDate(toUInt16(" + days + "))))"
	}
	return "toString(" + days + ")"
}

// intervalName names a week by its Monday.
func intervalName(t time.Time, interval string) string {
	switch interval {
	case hour:
		return t.Format("2006-01-02T15:00:00Z07:00")
	case week:
		sinceMonday := (int(t.Weekday()) + 6) % 7
		return time.Date(t.Year(), t.Month(), t.Day()-sinceMonday, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case month:
		return t.Format("2006-01")
	}
	return t.Format(time.DateOnly)
}
