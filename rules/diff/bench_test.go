package diff_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/report"
)

// BenchmarkCheckAndDiff reports each command's time as a multiple of the time
// to load its input, which it includes. Every link differs between the two sides.
func BenchmarkCheckAndDiff(b *testing.B) {
	b.Run("shared rules", func(b *testing.B) { checkAndDiff(b, 100_000, false) })
	b.Run("own rules", func(b *testing.B) { checkAndDiff(b, 20_000, true) })
}

func checkAndDiff(b *testing.B, links int, ownRules bool) {
	const perFile = 10_000
	var oldFiles, newFiles [][]byte
	for first := 0; first < links; first += perFile {
		file := workload.SixRules(first, first+perFile)
		if ownRules {
			parts := bytes.Split(file, []byte("{language: es}"))
			file = bytes.Clone(parts[0])
			for i, part := range parts[1:] {
				file = fmt.Appendf(file, "{query: {c: n%d}}%s", first+i, part)
			}
		}
		oldFiles = append(oldFiles, file)
		newFiles = append(newFiles, bytes.ReplaceAll(file, []byte(`"AT", `), nil))
	}
	var loadOld, loadNew, checking, comparing time.Duration
	for b.Loop() {
		last := time.Now()
		lap := func(total *time.Duration) { *total, last = *total+time.Since(last), time.Now() }
		sets, before := load(b, oldFiles...)
		lap(&loadOld)
		for _, set := range sets {
			if warnings := analysis.CheckAt(set, randlinks.Present); len(warnings) > 0 {
				b.Fatal(warnings[0])
			}
		}
		lap(&checking)
		_, after := load(b, newFiles...)
		lap(&loadNew)
		result := diff.Compare(compiler, before, after, randlinks.Present)
		if err := (report.Diff{Result: result}).Write(io.Discard, report.Text); err != nil ||
			len(result.Differences) < links {
			b.Fatalf("%d differences, %v", len(result.Differences), err)
		}
		lap(&comparing)
	}
	b.ReportMetric(1+float64(checking)/float64(loadOld), "check/load")
	b.ReportMetric(1+float64(comparing)/float64(loadOld+loadNew), "diff/load")
}
