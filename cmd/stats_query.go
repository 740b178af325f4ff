package cmd

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/turnout-edge/turnout/clicks/stats"
	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules"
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
		q.Links = append(q.Links, spellings(linkLabel(link))...)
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

// spellings adds the other ways in which clicks may have stored a label. Its first
// segment may be a host, or a part of the slug.
func spellings(label string) []string {
	labels := []string{label}
	isGlob := strings.Contains(label, "*") && !strings.Contains(label, "{")
	if label != "/" && !isGlob {
		labels = append(labels, "/"+label) // a pattern keeps its first slash
	}
	if host, slug, ok := strings.Cut(label, "/"); ok && strings.Contains(host, ".") {
		labels = append(labels, rules.CanonicalHost(host)+"/"+slug)
	}
	for _, label := range labels {
		labels = append(labels, norm.NFC.String(label))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// linkLabel also takes a link as it is seen in a browser: /slug, or a whole URL.
func linkLabel(written string) string {
	if query := strings.Index(written, "?"); query >= 0 && !strings.Contains(written[:query], "{") {
		written = written[:query] // in a pattern, ? is a part of an expression
	}
	if _, rest, isURL := strings.Cut(written, "://"); isURL {
		host, slug, _ := strings.Cut(rest, "/")
		if decoded, err := url.PathUnescape(slug); err == nil {
			slug = decoded
		}
		return rules.Label(rules.CanonicalHost(host), slug)
	}
	if written == "/" {
		return written
	}
	return strings.TrimPrefix(written, "/")
}
