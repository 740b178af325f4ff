package linkfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Position is a place in a link file. Lines and columns count from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Diagnostic is a message about a place in a link file.
type Diagnostic struct {
	Position
	Message string `json:"message"`
	// Harmless is set for a warning about what was meant to happen, which fails no check.
	Harmless bool `json:"harmless,omitempty"`

	excerpt, carets string
}

// Error returns the position and the message, then the line with the place marked.
func (d Diagnostic) Error() string {
	text := d.String() + ": " + d.Message
	if d.excerpt == "" {
		return text
	}
	number := fmt.Sprintf("%5d", d.Line)
	return fmt.Sprintf("%s\n%s | %s\n%s | %s", text, number, d.excerpt, strings.Repeat(" ", len(number)), d.carets)
}

// Errors is every fault found in some link files, in order of position.
type Errors []Diagnostic

func (e Errors) Error() string {
	texts := make([]string, len(e))
	for i, d := range e {
		texts[i] = d.Error()
	}
	return strings.Join(texts, "\n")
}

func (e Errors) sorted() Errors {
	slices.SortStableFunc(e, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return e
}

// excerptWidth is how much of a long line is shown on each side of a fault.
const excerptWidth = 100

func (s *source) diagnose(at span, message string) Diagnostic {
	d := Diagnostic{Position: Position{s.name, int(at.line), int(at.column)}, Message: message}
	line := s.line(d.Line)
	start := min(d.Column-1, len(line))
	from := max(start-excerptWidth, 0)
	to := min(start+excerptWidth, len(line))
	d.excerpt = strings.Map(printable, string(line[from:to]))
	d.carets = strings.Repeat(
		" ",
		cells(line[from:start]),
	) + strings.Repeat(
		"^",
		max(cells(line[start:min(start+int(at.width), to)]), 1),
	)
	return d
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// cells returns how wide a terminal draws the text.
func cells(text []rune) int {
	n := 0
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}
