package importers_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/importers"
)

func TestAHugeTableIsRefusedEarly(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat(",", 2<<20):                            "in.csv:1: a row is at most 1 MiB",
		"slug,url\na,/a\n" + strings.Repeat("\"\n\",", 1<<20): "in.csv:3: a row is at most 1 MiB",
		"slug,url\n" + strings.Repeat("a\"\n", 200_000):       "100,000",
	} {
		var out bytes.Buffer
		_, err := importers.Import(&out, "csv", importers.File{Name: "in.csv", Content: strings.NewReader(text)})
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %q", err, out.Len(), want)
		}
	}
}
