package stats

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

//go:embed report.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"comma": humanize.Comma, "count": count, "visitors": visitorsText, "length": Percent.digits,
		"worth": worthText, "interval": intervalText, "plain": escapeControls,
	}).Parse(pageSource))
})

// page is what the template shows.
type page struct {
	*Report
	Period, Filters string
	IncludeBots     bool
	Chart           *chart
	Tests           []pageSplit
	Sections        []section
	Changes         changes
	Margin          Percent
	ExactUpTo       int64
}

// section is a breakdown.
type section struct {
	wording
	Rows []pageRow
	// Others is the clicks of the rows that are not shown.
	Others  int64
	Caveats []string
}

// pageRow has its lengths in percent of the chart's width.
type pageRow struct {
	Row
	Label            string
	Bar, Start, Mark Percent
}

type pageSplit struct {
	Split
	Rows []pageRow
}

// wording is a breakdown's title, the heading of its values, and what stands for no value.
type wording struct{ Title, Heading, None string }

var wordings = map[string]wording{
	byLink:        {"Top links", "Link", "Unknown"},
	"rule":        {"Rules", "Rule", "No rule"},
	"country":     {"Countries", "Country", "Unknown"},
	"device":      {"Devices", "Device", "Unknown"},
	"os":          {"Operating systems", "System", "Unknown"},
	"browser":     {"Browsers", "Browser", "Unknown"},
	"language":    {"Languages", "Language", "Unknown"},
	"referrer":    {"Referring sites", "Site", "Direct or unknown"},
	"campaign":    {"Campaigns", "Campaign", "No campaign"},
	"source":      {"Sources", "Source", "No source"},
	"medium":      {"Media", "Medium", "No medium"},
	"destination": {"Destinations", "Destination", "Refused"},
	"status":      {"Statuses", "Status", "Unknown"},
	"pop":         {"Servers", "Server", "Unnamed"},
	"quality":     {"Quality", "Mark", "Unknown"},
	byTag:         {"Tags", "Tag", "No tag"},
	"domain":      {"Domains", "Domain", "Any domain"},
	"in_app":      {"In-app browsers", "App", "Not in an app"},
	"path":        {"Paths", "Path", "A link's own"},
}

// WriteHTML prints the report as one page that has no script and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	p := page{
		Report:      r,
		Period:      r.period(),
		Filters:     r.query.filters(),
		IncludeBots: r.query.IncludeBots,
		Chart:       newChart(r.Interval, r.By[byTime]),
		Tests:       r.pageSplits(),
		Changes:     r.Previous.changesTo(r),
		Margin:      Percent(finest.marginPercent()),
		ExactUpTo:   exactVisitors,
	}
	for _, name := range r.query.By {
		if words, ok := wordings[name]; ok && r.hasValues(name) {
			p.Sections = append(p.Sections, r.section(name, words))
		}
	}
	var out bytes.Buffer
	if err := pageTemplate().Execute(&out, p); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// Head returns the headings of a table whose values have that one.
func (p page) Head(first string) []string {
	if p.Outcome == nil {
		return []string{first, "Visitors", "Clicks"}
	}
	return []string{first, "Visitors", "Clicks", "Converted", "Rate"}
}

func (r *Report) period() string {
	const layout = "2 January 2006"
	from, to := r.query.span(r.First.Unix(), r.Last.Unix())
	first := time.Unix(from, 0).In(r.query.Zone).Format(layout)
	last := time.Unix(to, 0).In(r.query.Zone).Format(layout)
	if r.Total == 0 {
		return "No clicks"
	}
	if first == last {
		return fmt.Sprintf("%s (%s)", first, r.query.Zone)
	}
	return fmt.Sprintf("%s to %s (%s)", first, last, r.query.Zone)
}

func (q *Query) filters() string {
	var parts []string
	if len(q.Links) > 0 {
		names := slices.Clone(q.Links)
		for i, name := range names {
			names[i] = cmp.Or(strings.TrimPrefix(name, "/"), name)
		}
		slices.Sort(names)
		parts = append(parts, "links "+strings.Join(slices.Compact(names), ", "))
	}
	if len(q.Tags) > 0 {
		parts = append(parts, "links tagged "+strings.Join(q.Tags, " or "))
	}
	if !q.Since.IsZero() {
		parts = append(parts, "from "+q.Since.In(q.Zone).Format(minute))
	}
	if !q.Until.IsZero() {
		parts = append(parts, "before "+q.Until.In(q.Zone).Format(minute))
	}
	return strings.Join(parts, "; ")
}

func (r *Report) section(name string, words wording) section {
	s := section{wording: words, Others: r.Total, Caveats: r.Caveats(name)}
	rows := r.By[name]
	most := slices.MaxFunc(rows, byVisitors).Visitors
	for _, row := range rows {
		label := row.Value
		if name == "country" {
			label = cmp.Or(country.Name(label), label)
		} else if name == byLink && notFoundName.MatchString(label) {
			label = strings.TrimSuffix(label, rules.NotFoundSlug) + "(no such link)"
		}
		s.Rows = append(s.Rows, pageRow{Row: row, Label: label, Bar: percent(row.Visitors, most)})
		s.Others -= row.Clicks
	}
	if name == byTag {
		s.Others = 0 // tags overlap
	}
	return s
}

// pageSplits draws the intervals of one split on one scale, so that their overlap can be seen.
func (r *Report) pageSplits() (splits []pageSplit) {
	for _, row := range r.By[byVariant] {
		if n := len(splits); n == 0 || splits[n-1].Link != row.Link || splits[n-1].Rule != row.Rule {
			split := Split{Link: row.Link, Rule: row.Rule}
			if r.Outcome != nil {
				split = r.Splits[n]
			}
			splits = append(splits, pageSplit{Split: split})
		}
		last := &splits[len(splits)-1]
		last.Rows = append(last.Rows, pageRow{Row: row})
	}
	if r.Outcome == nil {
		return splits
	}
	for _, split := range splits {
		widest := slices.MaxFunc(split.Rows, func(a, b pageRow) int { return cmp.Compare(a.RateHigh, b.RateHigh) })
		scale := max(widest.RateHigh, 0.01) / 100
		for i := range split.Rows {
			row := &split.Rows[i]
			row.Start = row.RateLow / scale
			row.Bar = (row.RateHigh - row.RateLow) / scale
			row.Mark = row.Rate / scale
		}
	}
	return splits
}
