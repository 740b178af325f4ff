package importers

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// The columns of a Bulk Redirects list.
const (
	sourceCell = iota
	targetCell
	statusCell
	keepQueryCell
	subdomainsCell
	subpathCell
	keepSuffixCell
	cloudflareCells
)

// cloudflareHeadings has a part of each column's heading.
var cloudflareHeadings = [cloudflareCells]*regexp.Regexp{
	regexp.MustCompile("^source"),
	regexp.MustCompile("^(target|dest)"),
	regexp.MustCompile("status|code"),
	regexp.MustCompile(
		"query",
	),
	regexp.MustCompile("subdomain"),
	regexp.MustCompile("subpath"),
	regexp.MustCompile("suffix"),
}

// cloudflareOrder returns where a header has each column, or nil if the row is no header.
func cloudflareOrder(r row) (order []int) {
	if slices.ContainsFunc(r.Cells, func(cell string) bool { return strings.Contains(cell, "/") }) {
		return nil
	}
	headings := headingsOf(r)
	for _, heading := range cloudflareHeadings {
		order = append(order, slices.IndexFunc(headings, heading.MatchString))
	}
	if order[sourceCell] < 0 || order[targetCell] < 0 {
		return nil
	}
	return order
}

func readCloudflare(c *collection, src source) error {
	first, separator := src.findRow(
		func(r row) bool { return cloudflareOrder(r) != nil || strings.Contains(r.Cell(targetCell), "://") },
	)
	if separator == 0 {
		return fmt.Errorf("%s: none of the first %d rows is SOURCE_URL,TARGET_URL", src.name, sheet.HeadRows)
	}
	hasHeader := cloudflareOrder(first) != nil
	order := []int{sourceCell, targetCell, statusCell, keepQueryCell, subdomainsCell, subpathCell, keepSuffixCell}
	for r := range c.rows(src, separator) {
		isTitle := r.at.line < first.at.line && (hasHeader || len(r.Cells) == 1 && !strings.Contains(r.Cells[0], "/"))
		if header := cloudflareOrder(r); header != nil {
			order = withUsualPlaces(header, len(r.Cells))
			continue
		}
		if isTitle || !c.checkRow(r, max(cloudflareCells, len(first.Cells))) {
			continue
		}
		cells := make([]string, cloudflareCells)
		for i, at := range order {
			cells[i] = r.Cell(at)
		}
		r.Cells = cells
		l := &line{at: r.at, source: r.Cell(sourceCell)}
		c.addLine(l, c.readBulkRedirect(l, r))
	}
	return nil
}

// withUsualPlaces keeps the usual place for each column that lies beyond the end of a short header.
func withUsualPlaces(order []int, width int) []int {
	for i := width; i < len(order); i++ {
		if order[i] < 0 {
			order[i] = i
		}
	}
	return order
}

// readBulkRedirect makes the line's route. It does so for a faulty row too, to say where its visitors go.
func (c *collection) readBulkRedirect(l *line, r row) (err error) {
	var set [cloudflareCells]bool
	for i := keepQueryCell; i < cloudflareCells; i++ {
		var known bool
		set[i], known = parseYesNo(r.Cell(i))
		if !known {
			err = cmp.Or(err, fmt.Errorf("%q is neither TRUE nor FALSE", r.Cell(i)))
		}
	}
	status, ok := wholeNumber(cmp.Or(r.Cell(statusCell), "301"))
	if !ok || !isRedirect(status) {
		err = cmp.Or(err, fmt.Errorf("%q is not a redirect's status", r.Cell(statusCell)))
	}
	scheme, host, path := cutURL(l.source)
	path = "/" + unescape(path)
	rt := &route{domain: host, shape: shape{{text: path}}, to: escapePlaceholders(r.Cell(targetCell))}
	l.status = status
	l.keepsQuery = set[keepQueryCell]
	l.rank = math.MinInt
	l.routes = []*route{rt}
	err = cmp.Or(err, checkScheme(scheme, rt))
	if set[subpathCell] {
		l.rank = -len(path) // the most specific source wins, wherever it stands
		rt.shape = shape{{text: strings.TrimSuffix(path, "/") + "/"}, {name: "rest", rest: true}}
		rt.takesBare = !strings.HasSuffix(path, "/")
		rt.appendsRest = set[keepSuffixCell]
	}
	if l.keepsQuery && strings.Contains(rt.to, "?") {
		c.note("where a row preserves the query and its target has one too, " +
			"the visitor's is added to the target's; Cloudflare may have replaced it")
	}
	if set[subdomainsCell] && err == nil {
		c.reportLoss(r.at, "%q is imported without its subdomains: a link has one domain; repeat it for each", l.source)
	}
	return err
}
