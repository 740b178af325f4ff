// Package conversions reads the list of clicks that led to a sale or a sign-up,
// and says whether one variant of a split does better than the others.
package conversions

import (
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
	// ByID has each click id once, as in its first row.
	ByID map[string]Conversion
	// Repeated has the rows whose id an earlier row has.
	Repeated []Conversion
	// WithoutID counts the rows whose id is empty, as for a sale that no link led to.
	WithoutID int
	// HasValues says that the file has a value column. WithoutValue then counts the ids that have none in it.
	HasValues    bool
	WithoutValue int
}

// Conversion is a row of the file.
type Conversion struct {
	ID    string
	Line  int
	Value Amount
}

// Read reads a table with a click_id column and perhaps a value column. Other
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

// isIDHeading refuses a cell with a separator in it, which was split at the wrong one.
func isIDHeading(cell string) bool {
	return sheet.Heading(cell) == "clickid" && !strings.ContainsAny(cell, ",;|")
}

// isValueHeading also takes a unit, as in "Value (EUR)".
func isValueHeading(cell string) bool {
	name, _, _ := strings.Cut(cell, "(")
	return sheet.Heading(name) == "value"
}

// readRows returns errors that start with a line's number.
func readRows(text string, header sheet.Row, separator rune) (*List, error) {
	idColumn := slices.IndexFunc(header.Cells, isIDHeading)
	valueColumn := slices.IndexFunc(header.Cells, isValueHeading)
	if slices.ContainsFunc(header.Cells[idColumn+1:], isIDHeading) ||
		slices.ContainsFunc(header.Cells[valueColumn+1:], isValueHeading) {
		return nil, fmt.Errorf("%d: click_id or value heads two columns; rename one", header.Line)
	}
	list := &List{ByID: map[string]Conversion{}, HasValues: valueColumn >= 0}
	var rows []Conversion
	var values []string
	for row := range sheet.Rows(text, separator) {
		id := cleanID(row.Cell(idColumn))
		switch {
		case row.Line <= header.Line || isIDHeading(id): // joined exports repeat the header
		case row.Err != nil:
			return nil, fmt.Errorf("%d: %w; put the cell in quotes, and double those inside it", row.Line, row.Err)
		case len(row.Cells) > len(header.Cells):
			return nil, fmt.Errorf("%d: the row has %d cells, not %d; put quotes around a cell that holds %q",
				row.Line, len(row.Cells), len(header.Cells), separator)
		case id == "":
			list.WithoutID++
		default:
			rows = append(rows, Conversion{ID: id, Line: row.Line})
			values = append(values, strings.Clone(row.Cell(valueColumn)))
		}
	}
	mark := decimalMark(values)
	for i, row := range rows {
		var err error
		if row.Value, err = parseAmount(values[i], mark); err != nil {
			return nil, fmt.Errorf("%d: the value %q %w", row.Line, values[i], err)
		}
		if _, repeated := list.ByID[row.ID]; repeated {
			list.Repeated = append(list.Repeated, row)
			continue
		}
		list.ByID[row.ID] = row
		if list.HasValues && isBlank(values[i]) {
			list.WithoutValue++
		}
	}
	return list, nil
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
