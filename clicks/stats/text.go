package stats

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
)

const (
	barWidth  = 30
	cellWidth = 60
	minute    = "2006-01-02 15:04"
)

// WriteText prints the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var out bytes.Buffer
	out.WriteString(r.headline() + "\n")
	if warning := r.IDs.Warning(); warning != "" {
		out.WriteString("Warning: " + warning + "\n")
	}
	for _, name := range r.query.By {
		rows := r.By[name]
		if !r.hasValues(name) {
			continue
		}
		out.WriteByte('\n')
		switch name {
		case byVariant:
			writeTable(&out, 3, variantCells(rows))
			for _, split := range r.Splits {
				fmt.Fprintf(&out, "%s, rule %s: %s\n", printable(split.Link), printable(split.Rule),
					escapeControls(split.Verdict))
			}
		case byTime:
			writeTable(&out, 1, barCells(r.Interval, localHours(rows), r.Total))
		default:
			writeTable(&out, 1, barCells(name, rows, r.Total))
		}
		for _, caveat := range r.Caveats(name) {
			fmt.Fprintf(&out, "There were %s.\n", caveat)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// hasValues is false for a breakdown that no click has a value for, which says nothing beside others.
func (r *Report) hasValues(name string) bool {
	rows := r.By[name]
	return len(rows) > 1 || len(rows) == 1 && (rows[0].Value != "" || len(r.query.By) == 1)
}

// Caveats says where a breakdown is less exact than usual.
func (r *Report) Caveats(name string) (caveats []string) {
	if lack := r.Undercount[name]; lack > 0 {
		caveats = append(caveats, "too many values to hold; each count may be up to "+humanize.Comma(lack)+" short")
	}
	if name == byVariant && r.MoreSplits > 0 {
		caveats = append(
			caveats,
			"more splits than are shown, by "+humanize.Comma(int64(r.MoreSplits))+"; --limit 0 shows all",
		)
	}
	if margin := r.VisitorsMargin[name]; margin > 0 {
		caveats = append(caveats, "too many visitors to hold; an estimate may be up to "+Percent(margin).String()+" off")
	}
	return caveats
}

func count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

func (r *Report) headline() string {
	line := count(r.Total, "click")
	if r.Total > 0 {
		line += fmt.Sprintf(" from %s to %s %s", r.First.Format(minute), r.Last.Format(minute), r.query.Zone)
	}
	if r.Refused > 0 {
		line += ", " + humanize.Comma(r.Refused) + " of them refused"
	}
	if r.Total > 0 {
		line += "\n"
		if r.Estimated {
			line += "about "
		}
		line += count(r.Visitors, "visitor")
	}
	if r.Visits < r.Total {
		line += ", and " + count(r.Visits, "visit") + " without quick repeats"
	}
	if o := r.Outcome; o != nil {
		line += fmt.Sprintf("\n%s by %s of the visitors", count(o.Conversions, "conversion"), o.Rate.String())
		if o.Worth != nil {
			line += ", worth " + worthText(*o.Worth)
		}
	}
	if r.Previous != nil {
		line += "\nagainst " + r.Previous.Period() + ": " + r.Previous.changesTo(r).String()
	}
	if r.BotsLeftOut > 0 {
		line += "\n" + count(r.BotsLeftOut, "click") + " by bots left out; --include-bots counts them"
	}
	return line
}

// localHours drops the offset from hours, since the headline names the zone.
func localHours(rows []Row) []Row {
	rows = slices.Clone(rows)
	for i, row := range rows {
		if start, err := time.Parse(time.RFC3339, row.Value); err == nil {
			rows[i].Value = start.Format(minute)
		}
	}
	return rows
}

// visitorsText marks an estimate.
func visitorsText(n int64, estimated bool) string {
	if estimated {
		return "~" + humanize.Comma(n)
	}
	return humanize.Comma(n)
}

func worthText(worth float64) string { return humanize.FormatFloat("#,###.##", worth) }

// outcomeCells returns the headings and the cells for a row's conversions, or none.
func outcomeCells(o *Outcome) (headings, cells []string) {
	if o == nil {
		return nil, nil
	}
	headings = []string{"CONVERSIONS", "RATE"}
	cells = []string{humanize.Comma(o.Conversions), o.Rate.String()}
	if o.Worth != nil {
		return append(headings, "VALUE"), append(cells, worthText(*o.Worth))
	}
	return headings, cells
}

// barCells draws each row's visitors. Tags overlap, so their other clicks cannot be told from the total.
func barCells(title string, rows []Row, total int64) [][]string {
	headings, _ := outcomeCells(rows[0].Outcome)
	cells := [][]string{append([]string{strings.ToUpper(title), "CLICKS", "SHARE", "VISITORS"}, headings...)}
	most := max(slices.MaxFunc(rows, byVisitors).Visitors, 1)
	others := total
	for _, row := range rows {
		_, outcome := outcomeCells(row.Outcome)
		bar := strings.Repeat("█", int((row.Visitors*barWidth+most-1)/most))
		name := printable(cmp.Or(row.Value, "(none)"))
		if remark := row.Remark(); remark != "" {
			name += " (" + remark + ")"
		}
		cells = append(cells, slices.Concat([]string{
			name, humanize.Comma(row.Clicks), row.Share.String(),
			visitorsText(row.Visitors, row.Estimated),
		}, outcome, []string{bar}))
		others -= row.Clicks
	}
	if others > 0 && title != byTag {
		last := make([]string, len(cells[0]))
		copy(last, []string{"(others)", humanize.Comma(others), percent(others, total).String()})
		cells = append(cells, last)
	}
	return cells
}

func byVisitors(a, b Row) int { return cmp.Compare(a.Visitors, b.Visitors) }

func variantCells(rows []Row) [][]string {
	headings, _ := outcomeCells(rows[0].Outcome)
	if headings != nil {
		headings = append(headings, "95% INTERVAL")
	}
	cells := [][]string{append([]string{"LINK", "RULE", "VARIANT", "CLICKS", "SHARE", "WEIGHT", "VISITORS"}, headings...)}
	for _, row := range rows {
		_, outcome := outcomeCells(row.Outcome)
		if outcome != nil {
			outcome = append(outcome, intervalText(row.Outcome))
		}
		cells = append(cells, append([]string{
			printable(row.Link), printable(row.Rule), printable(row.Value),
			humanize.Comma(row.Clicks), row.Share.String(), row.Weight.String(),
			visitorsText(row.Visitors, row.Estimated),
		}, outcome...))
	}
	return cells
}

func intervalText(o *Outcome) string {
	return o.RateLow.String() + " to " + o.RateHigh.String()
}

// writeTable aligns the first textColumns to the left and numbers to the right. A
// cell past the header's is a bar. text/tabwriter would miscount wide characters.
func writeTable(out *bytes.Buffer, textColumns int, cells [][]string) {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i := range widths {
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range cells {
		for i, width := range widths {
			padding := strings.Repeat(" ", width-uniseg.StringWidth(row[i]))
			if i < textColumns {
				row[i] += padding
			} else {
				row[i] = padding + row[i]
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
}

// printable makes a visitor's text harmless to a terminal, and short.
func printable(text string) string {
	if runes := []rune(escapeControls(text)); len(runes) > cellWidth {
		return string(runes[:cellWidth-1]) + "…"
	}
	return escapeControls(text)
}

// escapeControls spells out what would move a cursor, break a line or turn text around.
func escapeControls(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
