// Package conversions reads the list of clicks that led to a sale or a sign-up,
// and says whether one variant of a split does better than the others.
package conversions

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

const maxFileBytes = 64 << 20

// List is the content of a conversions file.
type List struct {
	// ByID has the rows of each click id, added up.
	ByID map[string]Conversion
	// Repeated has the rows whose order, click and value an earlier row has.
	Repeated []Conversion
	// WithoutID counts the rows whose id is empty, as for a sale that no link led to. Unclaimed is their value.
	WithoutID int
	Unclaimed Amount
	// HasValues says that the file has a value column. WithoutValue then counts the rows that have none in it.
	HasValues    bool
	WithoutValue int
	// Remark says which column gave the values, where that is not plain.
	Remark string
}

// Conversion is what came of one click.
type Conversion struct {
	ID string
	// Line is that of its first row.
	Line  int
	Value Amount
	// Orders names each order by the line of its first row. A refund is none.
	Orders []int
}

// Read reads a table with a click_id column, and perhaps columns of values and orders. Other
// columns are ignored, so their encoding does not matter.
func Read(name string, in io.Reader) (*List, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a conversions file is at most 64 MiB; export only click_id and value", name)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty; did the export fail?", name)
	}
	header, separator := sheet.FindRow(text, func(r sheet.Row) bool { return slices.ContainsFunc(r.Cells, isIDHeading) })
	if header.Err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, header.Line, header.Err)
	}
	if separator == 0 {
		return nil, fmt.Errorf("%s: none of the first %d rows has the heading click_id; "+
			"save the table as CSV UTF-8, with that heading above the ids", name, sheet.HeadRows)
	}
	list, err := readRows(text, header, separator)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return list, nil
}

// row is a row of the file, with its cells as they were written.
type row struct {
	id, order, value, refund string
	line                     int
}

// amount is the row's value less its refund, which shops write with either sign.
func (r row) amount(mark rune) (Amount, error) {
	value, err := parseAmount(r.value, mark)
	if err != nil {
		return 0, fmt.Errorf("the value %q %w", r.value, err)
	}
	refund, err := parseAmount(r.refund, mark)
	if err != nil {
		return 0, fmt.Errorf("the refund %q %w", r.refund, err)
	}
	return value - max(refund, -refund), nil
}

// readRows returns errors that start with a line's number.
func readRows(text string, header sheet.Row, separator rune) (*List, error) {
	at, err := findColumns(header)
	if err != nil {
		return nil, fmt.Errorf("%d: %w", header.Line, err)
	}
	var rows []row
	for r := range sheet.Rows(text, separator) {
		id := cleanID(r.Cell(at.id))
		switch {
		case r.Line <= header.Line || isIDHeading(id): // joined exports repeat the header
		case r.Err != nil:
			return nil, fmt.Errorf("%d: %w; put the cell in quotes, and double those inside it", r.Line, r.Err)
		case len(r.Cells) > len(header.Cells):
			return nil, fmt.Errorf("%d: the row has %d cells, not %d; put quotes around a cell that holds %q",
				r.Line, len(r.Cells), len(header.Cells), separator)
		default:
			rows = append(
				rows,
				row{id, cleanID(r.Cell(at.order)), strings.Clone(r.Cell(at.value)), strings.Clone(r.Cell(at.refund)), r.Line},
			)
		}
	}
	list := &List{ByID: map[string]Conversion{}, HasValues: at.value >= 0, Remark: at.remark}
	return list, list.addRows(rows)
}

func (l *List) addRows(rows []row) error {
	type entry struct {
		id, order string
		value     Amount
	}
	seen := map[entry]bool{}
	orders := firstRows(rows)
	mark := decimalMark(rows)
	for _, r := range rows {
		first, hasOrder := orders[r.order]
		if !hasOrder {
			first = r
		}
		r.id = cmp.Or(r.id, first.id) // a shop may give the click only in an order's first row
		value, err := r.amount(mark)
		switch e := (entry{r.id, r.order, value}); {
		case r.id == "":
			l.WithoutID++
			l.Unclaimed += value // a row of totals may hold anything
		case err != nil:
			return fmt.Errorf("%d: %w", r.line, err)
		case seen[e]:
			l.Repeated = append(l.Repeated, Conversion{ID: r.id, Line: r.line})
		default:
			if hasOrder {
				seen[e] = true
			}
			l.add(r, value, first.line)
		}
	}
	for id, c := range l.ByID {
		slices.Sort(c.Orders)
		c.Orders = slices.Compact(c.Orders)
		l.ByID[id] = c
	}
	return nil
}

// firstRows returns each order's first row that has a click id.
func firstRows(rows []row) map[string]row {
	first := map[string]row{}
	for _, r := range slices.Backward(rows) {
		if r.id != "" && !isBlank(r.order) {
			first[r.order] = r
		}
	}
	return first
}

func (l *List) add(r row, value Amount, order int) {
	c := l.ByID[r.id]
	c.ID = r.id
	c.Line = cmp.Or(c.Line, r.line)
	c.Value += value
	if value >= 0 {
		c.Orders = append(c.Orders, order)
	}
	l.ByID[r.id] = c
	if l.HasValues && isBlank(r.value) && order == r.line {
		l.WithoutValue++
	}
}

var serverID = regexp.MustCompile(`^[[:xdigit:]]{32}$`)

// cleanID takes off the ' or ="" that keeps a spreadsheet from reading an id as a number, and invisible padding.
func cleanID(cell string) string {
	id := strings.Trim(cell, "='\"\x00\u200b\ufeff")
	if serverID.MatchString(id) {
		id = strings.ToLower(id)
	}
	return strings.Clone(id)
}
