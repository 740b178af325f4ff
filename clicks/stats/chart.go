package stats

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// chartLabels is how many columns are named below the chart, at most. Four fit a phone.
const chartLabels = 4

// chart is the clicks and visitors over time.
type chart struct {
	Interval string
	// Top is the number at the top of the axis, and Middle half of it.
	Top, Middle int64
	Columns     []column
	Busiest     column
	HasPartial  bool
}

// column has its heights in percent of the chart's.
type column struct {
	Row
	Label                        string
	Named                        bool
	ClicksHeight, VisitorsHeight Percent
}

// newChart returns nil for no rows.
func newChart(interval string, rows []Row) *chart {
	if len(rows) == 0 {
		return nil
	}
	most := slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(a.Clicks, b.Clicks) }).Clicks
	c := &chart{Interval: interval, Middle: roundUp((most + 1) / 2)}
	c.Top = 2 * c.Middle
	step := (len(rows) + chartLabels - 1) / chartLabels
	for i, row := range rows {
		c.Columns = append(c.Columns, column{
			Row:            row,
			Label:          columnLabel(interval, row.Value),
			Named:          i%step == (step-1)/2 && len(rows)-i > step/3,
			ClicksHeight:   percent(row.Clicks, c.Top),
			VisitorsHeight: percent(row.Visitors, c.Top),
		})
	}
	c.HasPartial = slices.ContainsFunc(rows, func(r Row) bool { return r.Partial })
	c.Busiest = slices.MaxFunc(c.Columns, func(a, b column) int { return byVisitors(a.Row, b.Row) })
	return c
}

// roundUp keeps the first digit of n, or raises it by one.
func roundUp(n int64) int64 {
	unit := int64(math.Pow10(int(math.Log10(float64(max(n, 1))))))
	return (n + unit - 1) / unit * unit
}

func columnLabel(interval, name string) string {
	stored, shown := time.DateOnly, "2 Jan"
	switch interval {
	case hour:
		stored, shown = time.RFC3339, "2 Jan 15:04"
	case day:
		shown = "Mon 2 Jan"
	case month:
		stored, shown = "2006-01", "Jan 2006"
	}
	start, _ := time.Parse(stored, name) // intervalName wrote it
	return start.Format(shown)
}
