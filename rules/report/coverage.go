package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/turnout-edge/turnout/rules/coverage"
)

// shortfall says how the coverage misses its minimum, or is "".
func (t Tests) shortfall() string {
	if c := t.Coverage; c != nil && c.Percent < t.MinCoverage {
		return fmt.Sprintf("coverage of %s is below the minimum of %g%%", percent(c), t.MinCoverage)
	}
	return ""
}

// percent rounds down, so that only whole coverage reads 100%.
func percent(c *coverage.Report) string { return fmt.Sprintf("%g%%", math.Floor(c.Percent*10)/10) }

func gapMessage(gap *coverage.Gap) string {
	text := Visible(fmt.Sprintf("no test reaches %s of %s", gap.What, gap.Link))
	if gap.Test == nil {
		return text + ": " + gap.Reason
	}
	return text + "; add this under its tests:\n      " + gap.YAML
}

func (t Tests) writeGaps(w io.Writer, format string) {
	for i := range t.Coverage.Gaps {
		gap := &t.Coverage.Gaps[i]
		if format == GitHub {
			annotate(w, "warning", gap.Position, gapMessage(gap))
		} else {
			fmt.Fprintf(w, "%s: %s\n", gap.Position, gapMessage(gap))
		}
	}
}

func (t Tests) writeCoverage(w io.Writer, format string) {
	fmt.Fprintf(w, "coverage: %s (%d of %d rules, variants and defaults)\n", percent(t.Coverage), t.Coverage.Reached,
		t.Coverage.Total)
	if text := t.shortfall(); text != "" && format == GitHub {
		fmt.Fprintf(w, "::error::%s\n", githubData.Replace(text))
	} else if text != "" {
		fmt.Fprintln(w, text)
	}
}

// coverageCase makes the minimum a test, for systems that read only JUnit.
func (t Tests) coverageCase() junitCase {
	c := junitCase{Name: "coverage", Class: "coverage"}
	var detail strings.Builder
	t.writeGaps(&detail, Text)
	t.writeCoverage(&detail, Text)
	if text := t.shortfall(); text != "" {
		c.Failure = &junitFault{text, detail.String()}
	} else {
		c.Output = detail.String()
	}
	return c
}
