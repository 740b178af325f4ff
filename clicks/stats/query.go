// Package stats counts clicks and visitors, from files, a click store or ClickHouse. All
// sources feed one tally, which is why they give the same answers.
package stats

import (
	"slices"
	"time"

	"github.com/turnout-edge/turnout/clicks/conversions"
)

// Query says which clicks to count, and how.
type Query struct {
	// Links are slugs, or HOST/SLUG, and may hold wildcards. With none, every link counts.
	Links []string
	// Domains, unless nil, are all that exist for this query. "" stands for the links without one.
	Domains []string
	// Tags narrows the count to links that have one of them.
	Tags []string
	// Since and Until are a half-open window, to the second. Zero leaves an end open.
	Since, Until time.Time
	// Now ends a window that has only a start.
	Now         time.Time
	IncludeBots bool
	// By holds some of Breakdowns.
	By []string
	// Limit bounds each breakdown's rows, and SplitLimit the splits, unless it is 0.
	Limit, SplitLimit int
	// KeepAll lifts the bound on the values that breakdowns hold. It suits those that visitors do not choose.
	KeepAll bool
	// Interval is one of Intervals, and Zone where its days start.
	Interval string
	Zone     *time.Location
	// RepeatWindow marks the repeats, except in ClickHouse, which has the marks that were made as clicks came.
	RepeatWindow time.Duration
	// Conversions, if set, are joined to the clicks by id.
	Conversions *conversions.List
}

func (q *Query) sees(domain string) bool {
	return q.Domains == nil || slices.Contains(q.Domains, domain)
}

func (q *Query) inWindow(at int64) bool {
	return (q.Since.IsZero() || at >= q.Since.Unix()) && (q.Until.IsZero() || at < q.Until.Unix())
}

// end is where the period that was asked for ends, or zero.
func (q *Query) end() time.Time {
	if q.Until.IsZero() && !q.Since.IsZero() {
		return q.Now
	}
	return q.Until
}

func (q *Query) hasTag(tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(q.Tags, tag) })
}
