package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/coverage"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

// Tests is the result of running tests, or the errors that kept them from running.
type Tests struct {
	Errors  []linkfile.Diagnostic
	Results []ruletest.Result
	Verbose bool
	// Coverage is nil unless it was measured. MinCoverage is in percent.
	Coverage    *coverage.Report
	MinCoverage float64
}

func (t Tests) failed() (n int) {
	for i := range t.Results {
		if !t.Results[i].Passed() {
			n++
		}
	}
	return n
}

// Passed reports whether the files loaded, every test passed and they cover enough.
func (t Tests) Passed() bool { return len(t.Errors) == 0 && t.failed() == 0 && t.shortfall() == "" }

// Write prints the results in any of the formats.
func (t Tests) Write(w io.Writer, format string) error {
	switch {
	case format == JSON:
		return t.writeJSON(w)
	case format == JUnit:
		return t.writeJUnit(w)
	case len(t.Errors) > 0:
		return Findings{Errors: t.Errors}.Write(w, format)
	}
	out := bufio.NewWriter(w)
	for i := range t.Results {
		switch r := &t.Results[i]; {
		case r.Passed() && t.Verbose && format == Text:
			fmt.Fprintf(out, "ok    %s\n", ruletest.Name(r.Case))
		case r.Passed():
		case format == GitHub:
			annotate(out, "error", r.Position, ruletest.Name(r.Case)+"\n"+r.Failure())
		default:
			fmt.Fprintf(out, "%s: FAIL %s\n%s\n\n", r.Position, ruletest.Name(r.Case), indent(r.Failure()))
		}
	}
	if t.Coverage != nil {
		t.writeGaps(out, format)
	}
	fmt.Fprintf(out, "%d passed, %d failed\n", len(t.Results)-t.failed(), t.failed())
	if t.Coverage != nil {
		t.writeCoverage(out, format)
	}
	return out.Flush()
}

type testJSON struct {
	Name string `json:"name"`
	linkfile.Position
	Passed     bool                `json:"passed"`
	Expected   rules.Expect        `json:"expected"`
	Got        evaluationJSON      `json:"got"`
	Mismatches []ruletest.Mismatch `json:"mismatches,omitempty"`
}

func (t Tests) writeJSON(w io.Writer) error {
	tests := make([]testJSON, len(t.Results))
	for i := range t.Results {
		r := &t.Results[i]
		tests[i] = testJSON{
			ruletest.Name(r.Case),
			r.Position,
			r.Passed(),
			r.Test.Expect,
			newEvaluationJSON(r.Got, r.Steps),
			r.Mismatches,
		}
	}
	return WriteJSON(w, struct {
		Passed   int                   `json:"passed"`
		Failed   int                   `json:"failed"`
		Errors   []linkfile.Diagnostic `json:"errors"`
		Tests    []testJSON            `json:"tests"`
		Coverage *coverage.Report      `json:"coverage,omitempty"`
	}{len(tests) - t.failed(), t.failed(), orEmpty(t.Errors), tests, t.Coverage})
}
