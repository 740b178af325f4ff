package stats

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// unescapedControl finds the controls that JSON lets through and terminals obey.
var unescapedControl = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// marshal returns indented JSON without a final newline. Each line but the first starts with prefix.
func marshal[T any](value T, prefix string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	err := encoder.Encode(value)
	return unescapedControl.ReplaceAllFunc(bytes.TrimSpace(out.Bytes()), func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	}), err
}

// WriteJSON prints the report with every value exact. It encodes a row at a time, since all at once
// would take more memory than counting them did.
func (r *Report) WriteJSON(w io.Writer) error {
	summary := *r
	summary.By = nil
	text, err := marshal(&summary, "")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps the first error for Flush
	fmt.Fprintf(out, "%s,\n  \"by\": {", bytes.TrimSuffix(text, []byte("\n}")))
	beforeList := ""
	for _, name := range slices.Sorted(maps.Keys(r.By)) {
		fmt.Fprintf(out, "%s\n    %q: [", beforeList, name)
		beforeRow, afterRows := "", ""
		for _, row := range r.By[name] {
			if text, err = marshal(row, "      "); err != nil {
				return err
			}
			fmt.Fprintf(out, "%s\n      %s", beforeRow, text)
			beforeRow, afterRows = ",", "\n    "
		}
		fmt.Fprint(out, afterRows, "]")
		beforeList = ","
	}
	fmt.Fprint(out, "\n  }\n}\n")
	return out.Flush()
}

// WriteCSV prints the report as one table, whose first row is the total.
func (r *Report) WriteCSV(w io.Writer) error {
	header := []string{"by", "value", "clicks", "share", "weight", "link", "rule", "visitors"}
	if r.Outcome != nil {
		header = append(header,
			"conversions", "converted_visitors", "rate", "rate_low", "rate_high", "conversion_value", "verdict")
	}
	verdicts := map[[2]string]string{}
	for _, split := range r.Splits {
		verdicts[[2]string{split.Link, split.Rule}] = split.Verdict
	}
	out := csv.NewWriter(w)
	_ = out.Write(header) // Error has the first failure
	_ = out.Write(csvRecord("total", Row{Clicks: r.Total, Visitors: r.Visitors, Share: 100, Outcome: r.Outcome}, ""))
	for _, name := range r.query.By {
		for _, row := range r.By[name] {
			_ = out.Write(csvRecord(name, row, verdicts[[2]string{row.Link, row.Rule}]))
		}
	}
	out.Flush()
	return out.Error()
}

func csvRecord(by string, row Row, verdict string) []string {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	decimal := func(f *float64) string {
		if f == nil {
			return ""
		}
		return strconv.FormatFloat(*f, 'f', -1, 64)
	}
	share := func(p *Percent) string {
		if p == nil {
			return ""
		}
		return p.digits()
	}
	record := []string{
		by, inert(row.Value), whole(row.Clicks), share(&row.Share), share(row.Weight),
		inert(row.Link), inert(row.Rule), whole(row.Visitors),
	}
	if o := row.Outcome; o != nil {
		record = append(record, whole(o.Conversions), whole(o.Converted),
			share(&o.Rate), share(&o.RateLow), share(&o.RateHigh), decimal(o.Worth), inert(verdict))
	}
	return record
}

// formulaStart also looks after a semicolon, where spreadsheets in much of Europe
// start a new cell.
var formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[=+\-@＝＋－＠])`)

// inert keeps a spreadsheet from running a visitor's text as a formula.
func inert(text string) string { return formulaStart.ReplaceAllString(escapeControls(text), "$1'$2") }
