package cmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
)

// query checks the flags, and returns what they ask for.
func (f statsFlags) query() (q *stats.Query, err error) {
	q = &stats.Query{
		Tags: f.tags, IncludeBots: f.includeBots, Limit: f.limit, Interval: f.interval.value, RepeatWindow: f.repeatWindow,
		SplitLimit: f.splitLimit, Now: time.Now(),
	}
	if f.repeatWindow < 0 {
		return nil, usagef("--repeat-window cannot be negative")
	}
	if f.limit < 0 {
		return nil, usagef("--limit cannot be negative")
	}
	if q.By, err = parseBreakdowns(f.by); err != nil {
		return nil, err
	}
	if len(f.by) == 0 && f.output() == formatHTML {
		q.By = stats.UsualInHTML
	}
	if q.Zone, err = timetext.Zone(f.zone); err != nil {
		return nil, usagef("--timezone: %v", err)
	}
	if q.Since, err = parseWhen(f.since, q.Zone, timetext.Written.Start); err != nil {
		return nil, usagef("--since: %v", err)
	}
	if q.Until, err = parseWhen(f.until, q.Zone, timetext.Written.End); err != nil {
		return nil, usagef("--until: %v", err)
	}
	if !q.Until.IsZero() && !q.Since.Before(q.Until) {
		return nil, usagef("--since must be before --until")
	}
	for _, link := range f.links {
		q.Links = append(q.Links, stats.LinkNames(link)...)
	}
	return q, nil
}

func parseBreakdowns(written []string) (names []string, err error) {
	for _, name := range written {
		name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "utm_")
		if !slices.Contains(stats.Breakdowns, name) {
			return nil, usagef("--by: there is no breakdown %q%s", name, suggest.Hint(name, stats.Breakdowns))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return stats.Usual, nil
	}
	return names, nil
}

func parseWhen(
	text string,
	zone *time.Location,
	edge func(timetext.Written, *time.Location) time.Time,
) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if age, ok := timetext.ParseAge(text); ok {
		return time.Now().Add(-age), nil
	}
	written, err := timetext.Parse(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%w, or an age such as 24h or 7d", err)
	}
	return edge(written, zone), nil
}
