// Package sheet reads tables as spreadsheets save them: with any usual separator,
// titles above the header, and blank rows.
package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
	"unicode"
)

// HeadRows is how far down a table may begin, below titles and notes.
const HeadRows = 50

// maxRowBytes keeps one row of countless cells from taking all the memory.
const maxRowBytes = 1 << 20

// ErrLongRow is the Err of a row after which no more can be read.
var ErrLongRow = errors.New("a row is at most 1 MiB; is a quote not closed?")

// rowLimit is a text that fails once too much of it is read for one row.
type rowLimit struct {
	*strings.Reader
	taken int
}

func (r *rowLimit) Read(p []byte) (int, error) {
	if r.taken > maxRowBytes {
		return 0, ErrLongRow
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}

// Row is a record of a table that is not blank.
type Row struct {
	Line int
	// Cells have no space around them, and the last is not empty.
	Cells []string
	// Err is set if the row's quotes are broken, or is ErrLongRow.
	Err error
}

// Cell returns a cell, or "" if the row has no such cell.
func (r Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Rows reads quotes strictly: a lenient reader lets one stray quote swallow the rows below it.
func Rows(text string, separator rune) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		limited := &rowLimit{Reader: strings.NewReader(text)}
		reader := csv.NewReader(limited)
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.TrimLeadingSpace = separator != '\t'
		for {
			limited.taken = 0
			start := reader.InputOffset()
			cells, err := reader.Read()
			if limited.taken > maxRowBytes {
				yield(Row{Line: 1 + strings.Count(text[:start], "\n"), Err: ErrLongRow})
				return
			}
			if errors.Is(err, io.EOF) {
				return
			}
			r := Row{Err: err}
			if fault, ok := errors.AsType[*csv.ParseError](err); ok {
				r.Line = fault.StartLine
			} else {
				r.Line, _ = reader.FieldPos(0)
				r.Cells = trimCells(cells)
			}
			if (r.Err != nil || len(r.Cells) > 0) && !yield(r) {
				return
			}
		}
	}
}

func trimCells(cells []string) []string {
	end := 0
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

// FindRow tries each separator, and returns the earliest row near the top that fits. The separator
// is 0 if none does; the row then has an Err if one too long was in the way.
func FindRow(text string, fits func(Row) bool) (found Row, separator rune) {
	for _, candidate := range ",;\t|" {
		seen := 0
		for r := range Rows(text, candidate) {
			seen++
			if seen > HeadRows || separator != 0 && r.Line >= found.Line {
				break
			}
			if errors.Is(r.Err, ErrLongRow) && separator == 0 {
				found = r
			} else if fits(r) {
				found, separator = r, candidate
			}
		}
	}
	return found, separator
}

// Heading makes "Long URL", "long_url" and "longUrl" the same.
func Heading(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}
