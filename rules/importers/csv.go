package importers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

func readCSV(c *collection, src source) error {
	header, separator := src.findRow(func(r row) bool { return isHeader(r, c.Columns) })
	if header.Err != nil {
		return fmt.Errorf("%s: %w", header.at, header.Err)
	}
	if separator == 0 {
		return errNoHeader(src, c.Columns)
	}
	if slices.Contains(headingsOf(header), "subpathmatching") {
		return readCloudflare(c, src)
	}
	t := newTable(header, func(yield func(row) bool) {
		for r := range c.rows(src, separator) {
			// Joined pages repeat the header.
			if r.at.line > header.at.line && !slices.Equal(r.Cells, header.Cells) && !yield(r) {
				return
			}
		}
	})
	if err := cmp.Or(c.failure, t.decide(c.Columns)); err != nil {
		return err
	}
	t.explain(c)
	for r := range c.rows(src, separator) {
		if r.at.line >= header.at.line {
			break
		}
		if strings.Contains(t.cell(r, destinationColumn), "://") {
			c.reportLoss(r.at, "the row is left out: it stands above the header")
		}
	}
	first := len(c.lines)
	for r := range t.rows {
		if c.checkRow(r, len(header.Cells)) {
			t.addRow(c, r)
		}
	}
	forgiveSlashes(c.lines[first:])
	return nil
}

func errNoHeader(src source, named []Column) error {
	if named == nil {
		return fmt.Errorf("%s: no header in the first %d rows names both a source and a destination; "+
			"add one such as slug,url, or name the columns with --column slug=HEADING --column destination=HEADING",
			src.name, sheet.HeadRows)
	}
	headings := make([]string, len(named))
	for i, column := range named {
		headings[i] = column.Heading
	}
	return fmt.Errorf("%s: none of the first %d rows has the headings %q, with both a source and a destination; "+
		"check each --column", src.name, sheet.HeadRows, headings)
}

// forgiveSlashes lets each row for /a take /a/ too, and the other way round, unless that is
// another row's source or its own destination.
func forgiveSlashes(lines []*line) {
	written := map[address]bool{}
	var literals []*route
	for _, l := range lines {
		if l.refusal == nil && len(l.routes) == 1 && l.routes[0].area == nil && l.slash == slashMatters {
			literals = append(literals, l.routes[0])
			written[address{l.routes[0].domain, l.routes[0].shape[0].text}] = true
		}
	}
	for _, rt := range literals {
		path := rt.shape[0].text
		twin := twinOf(path)
		if _, to, _ := rt.returnPath(); twin == "" || to == twin || written[address{rt.domain, twin}] {
			continue
		}
		rt.slash = slashIgnored
		rt.shape[0].text = strings.TrimSuffix(path, "/")
	}
}
