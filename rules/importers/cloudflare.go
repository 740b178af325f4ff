package importers

import (
	"cmp"
	"fmt"
	"math"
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

func readCloudflare(c *collection, src source) error {
	isHeader := func(r row) bool {
		return strings.HasPrefix(sheet.Heading(r.Cell(sourceCell)), "source") && layoutOf(r).complete()
	}
	first, separator := src.findRow(
		func(r row) bool { return isHeader(r) || strings.Contains(r.Cell(targetCell), "://") },
	)
	if separator == 0 {
		return fmt.Errorf("%s: none of the first %d rows is SOURCE_URL,TARGET_URL", src.name, sheet.HeadRows)
	}
	for r := range c.rows(src, separator) {
		isTitle := r.at.line < first.at.line && (isHeader(first) || len(r.Cells) == 1 && !strings.Contains(r.Cells[0], "/"))
		if isTitle || isHeader(r) || !c.checkRow(r, cloudflareCells) {
			continue
		}
		l := &line{at: r.at, source: r.Cell(sourceCell)}
		c.addLine(l, c.readBulkRedirect(l, r))
	}
	return nil
}

// readBulkRedirect makes the line's route. It does so for a faulty row too, to say where its visitors go.
func (c *collection) readBulkRedirect(l *line, r row) (err error) {
	var set [cloudflareCells]bool
	for i := keepQueryCell; i < cloudflareCells; i++ {
		var known bool
		set[i], known = parseYesNo(r.Cell(i))
		if !known {
			err = cmp.Or(err, fmt.Errorf("%q in column %d is neither TRUE nor FALSE", r.Cell(i), i+1))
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
