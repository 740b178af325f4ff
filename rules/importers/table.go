package importers

import (
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// row is a record of a table, and its place in the input.
type row struct {
	sheet.Row
	at place
}

func (s source) locate(r sheet.Row) row { return row{r, place{s.name, r.Line}} }

// rows ends early once the import has failed.
func (c *collection) rows(s source, separator rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		for r := range sheet.Rows(s.text, separator) {
			if errors.Is(r.Err, sheet.ErrLongRow) {
				c.failure = fmt.Errorf("%s: %w", s.locate(r).at, r.Err)
			}
			if c.failure != nil || c.full() || !yield(s.locate(r)) {
				return
			}
		}
	}
}

// findRow returns the earliest row near the top that fits. The separator is 0 if none does.
func (s source) findRow(fits func(row) bool) (found row, separator rune) {
	r, separator := sheet.FindRow(s.text, func(r sheet.Row) bool { return fits(s.locate(r)) })
	return s.locate(r), separator
}

// checkRow reports whether a row can be read. It records a loss if the quotes are broken, or if
// there are more cells than width.
func (c *collection) checkRow(r row, width int) bool {
	if fault, ok := errors.AsType[*csv.ParseError](r.Err); ok && fault.Line > fault.StartLine {
		c.reportLoss(r.at, "lines %d to %d are left out: a quote is not closed", fault.StartLine, fault.Line)
	} else if ok {
		c.reportLoss(r.at, "the row is left out: %v; put the cell in quotes, and double those inside it", fault.Err)
	} else if len(r.Cells) > width {
		c.reportLoss(r.at,
			"the row is left out: it has %d cells, not %d; put quotes around a cell that holds the separator", len(r.Cells),
			width)
	}
	return r.Err == nil && len(r.Cells) <= width
}

// wholeNumber also reads 301.0, which data tools write once a column has a gap.
func wholeNumber(cell string) (int, bool) {
	number, err := strconv.ParseFloat(cell, 64)
	return int(number), err == nil && number == float64(int(number))
}
