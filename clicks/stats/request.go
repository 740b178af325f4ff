package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/clicks/quality"
	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
)

// The ways to print a Report.
const (
	Text = "text"
	JSON = "json"
	CSV  = "csv"
	HTML = "html"
)

// Formats lists them.
var Formats = []string{Text, JSON, CSV, HTML}

const (
	// tableRows is how many rows a breakdown shows in a terminal or a page, unless told.
	tableRows = 10
	// shownSplits is higher, since each split is a test whose verdict somebody waits for.
	shownSplits = 100
)

// Request is a query as a person writes it, in the flags of stats or the parameters of the API. All of it is optional.
type Request struct {
	Links, Tags, By        []string
	Since, Until, Timezone string
	Interval, Format       string
	IncludeBots            bool
	Limit                  *int
	RepeatWindow           *time.Duration
}

// FieldError is a fault in one field of a Request, which it names as the API does.
type FieldError struct{ Field, Message string }

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }

// Query checks the request, and returns what it asks for. Its error is a *FieldError.
func (r Request) Query() (q *Query, err error) {
	q = &Query{
		Tags: r.Tags, IncludeBots: r.IncludeBots, Interval: cmp.Or(r.Interval, auto), Now: time.Now(),
		RepeatWindow: *cmp.Or(r.RepeatWindow, new(quality.DefaultWindow)),
	}
	if r.Limit != nil {
		q.Limit, q.SplitLimit = *r.Limit, *r.Limit
	} else if r.Format == Text || r.Format == HTML {
		q.Limit, q.SplitLimit = tableRows, shownSplits
	}
	switch {
	case q.RepeatWindow < 0:
		return nil, &FieldError{"repeat_window", "it cannot be negative"}
	case q.Limit < 0:
		return nil, &FieldError{"limit", "it cannot be negative"}
	case !slices.Contains(Intervals, q.Interval):
		return nil, &FieldError{"interval", "write one of " + strings.Join(Intervals, ", ")}
	case !slices.Contains(Formats, cmp.Or(r.Format, JSON)):
		return nil, &FieldError{"format", "write one of " + strings.Join(Formats, ", ")}
	}
	if q.By, err = parseBreakdowns(r.By); err != nil {
		return nil, err
	}
	if len(r.By) == 0 && r.Format == HTML {
		q.By = UsualInHTML
	}
	q.KeepAll = slices.Equal(q.By, []string{byLink})
	for _, link := range r.Links {
		q.Links = append(q.Links, LinkNames(link)...)
	}
	return q, r.readPeriod(q)
}

func (r Request) readPeriod(q *Query) (err error) {
	if q.Zone, err = timetext.Zone(cmp.Or(r.Timezone, "UTC")); err != nil {
		return &FieldError{"timezone", err.Error()}
	}
	if q.Since, err = parseWhen(r.Since, q.Zone, timetext.Written.Start); err != nil {
		return &FieldError{"since", err.Error()}
	}
	if q.Until, err = parseWhen(r.Until, q.Zone, timetext.Written.End); err != nil {
		return &FieldError{"until", err.Error()}
	}
	if !q.Until.IsZero() && !q.Since.Before(q.Until) {
		return &FieldError{"since", "it must be before the end of the period"}
	}
	return nil
}

func parseBreakdowns(written []string) (names []string, err error) {
	for name := range strings.FieldsFuncSeq(strings.Join(written, ","), func(r rune) bool { return r == ',' }) {
		name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "utm_")
		if !slices.Contains(Breakdowns, name) {
			return nil, &FieldError{"by", fmt.Sprintf("there is no breakdown %q%s", name, suggest.Hint(name, Breakdowns))}
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return Usual, nil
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
