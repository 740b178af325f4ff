// Package importers turns the exports of other link services into a link file.
package importers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turnout-edge/turnout/internal/base/sheet"
	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
)

const (
	maxInput  = 64 << 20
	maxOutput = 128 << 20 // the most that a link file may hold
	maxLinks  = 1_000_000
	maxLosses = 100_000
)

// readers has a function for each format. It fails only if a file is not in that format at all.
var readers = map[string]func(*collection, source) error{
	"csv": readCSV, "netlify": readNetlify, "cloudflare": readCloudflare, "cloudflare-pages": readCloudflarePages,
	"shlink": readShlink, "bitly": readBitly, "kutt": readKutt,
	"vercel": readVercel, "firebase": readFirebase,
}

// Formats returns the names of the formats that Import reads.
func Formats() []string { return slices.Sorted(maps.Keys(readers)) }

// File is one export, or one page of it. Name is used only in messages.
type File struct {
	Name    string
	Content io.Reader
}

// Report says what became of an import.
type Report struct {
	// Links is how many were written.
	Links int
	// Losses is what could not be carried over, in the order of the input.
	Losses []Loss
	// Notes is what to know about the import as a whole.
	Notes []string
}

// Loss is something in the input that the link file does not do.
type Loss struct {
	File   string
	Line   int
	Reason string
}

func (l Loss) String() string { return fmt.Sprintf("%s:%d: %s", l.File, l.Line, l.Reason) }

// Options adjust an import.
type Options struct {
	// Domain is that of the links that the input gives none.
	Domain string
	// Columns name columns of a CSV file outright.
	Columns []Column
}

// Column gives the column with a heading one of the Meanings.
type Column struct{ Meaning, Heading string }

// Check says why the options cannot be used with a format, or returns nil.
func (o Options) Check(format string) error {
	if readers[format] == nil {
		return fmt.Errorf("unknown format %q%s", format, suggest.Hint(format, Formats()))
	}
	if _, err := rules.ParseDomain(o.Domain); err != nil {
		return fmt.Errorf("--domain: %w", err)
	}
	for i, column := range o.Columns {
		repeats := func(earlier Column) bool {
			return earlier.Meaning == column.Meaning && meaning(column.Meaning) != ignoredColumn ||
				sheet.Heading(earlier.Heading) == sheet.Heading(column.Heading)
		}
		switch {
		case format != "csv":
			return errors.New("--column is for the format csv")
		case !slices.Contains(Meanings(), column.Meaning) || sheet.Heading(column.Heading) == "":
			return fmt.Errorf("--column: write MEANING=HEADING, where MEANING is one of %s", strings.Join(Meanings(), ", "))
		case slices.ContainsFunc(o.Columns[:i], repeats):
			return fmt.Errorf("--column: %s=%s repeats a meaning or a heading", column.Meaning, column.Heading)
		}
	}
	return nil
}

// Import writes one link file with the links of all the files. The link file
// always loads. If a file cannot be read as that format, nothing is written.
func Import(w io.Writer, format string, files ...File) (Report, error) {
	return Options{}.Import(w, format, files...)
}

// Import is the function Import, with these options.
func (o Options) Import(w io.Writer, format string, files ...File) (Report, error) {
	if err := o.Check(format); err != nil {
		return Report{}, err
	}
	c, fileOrder := newCollection(o), map[string]int{}
	for i, file := range files {
		fileOrder[file.Name] = i
		src, err := decode(file)
		if err == nil {
			err = c.readFile(format, src)
		}
		if err := cmp.Or(err, c.failure); err != nil {
			return Report{}, err
		}
	}
	if err := cmp.Or(c.finish(), c.failure); err != nil {
		return Report{}, err
	}
	if c.full() {
		return Report{}, errors.New("an import makes at most 1,000,000 links and rules; import the files apart")
	}
	var text bytes.Buffer
	if err := writeDocuments(&text, c.links); err != nil {
		return Report{}, err
	}
	if text.Len() > maxOutput {
		return Report{}, errors.New("the link file would be past its limit of 128 MiB; import the files apart")
	}
	slices.SortStableFunc(c.losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(fileOrder[a.File], fileOrder[b.File]), cmp.Compare(a.Line, b.Line))
	})
	_, err := text.WriteTo(w)
	return Report{len(c.links), c.losses, c.notes}, err
}

// source is a file as text.
type source struct{ name, text string }

// wordsByLine yields the lines that are not blank, without their comments.
func (s source) wordsByLine() iter.Seq2[place, []string] {
	return func(yield func(place, []string) bool) {
		at := place{file: s.name}
		for text := range strings.Lines(s.text) {
			at.line++
			words := strings.Fields(text)
			if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
				words = words[:comment]
			}
			if len(words) > 0 && !yield(at, words) {
				return
			}
		}
	}
}

// place is a line of the input.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func decode(file File) (source, error) {
	data, err := io.ReadAll(io.LimitReader(file.Content, maxInput+1))
	if len(data) > maxInput {
		return source{}, fmt.Errorf("%s: a file to import is at most 64 MiB; split it", file.Name)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	at := place{file: file.Name}
	for line := range strings.Lines(text) {
		at.line++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return source{}, fmt.Errorf(
				"%s: this is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)", at)
		}
	}
	if strings.TrimSpace(text) == "" {
		return source{}, fmt.Errorf("%s is empty; did the export fail?", file.Name)
	}
	return source{file.Name, text}, nil
}
