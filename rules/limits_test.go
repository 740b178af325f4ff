package rules_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// costlyPatterns has as many expressions as one place may have, each of which reads a whole path.
func costlyPatterns(t testing.TB, shape string) *linkfile.Set {
	var file strings.Builder
	file.WriteString("not_found: /home\npatterns:\n")
	for i := range 128 {
		fmt.Fprintf(&file, "  '/%s': /found/%d\n", fmt.Sprintf(shape, i), i)
	}
	set, err := linkfile.Loader{}.Parse("links.yaml", []byte(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

var costlyShapes = []string{
	"{a:.*a.*a.*a.*b%d}",
	"{a:(a|aa|aaa)*[ab]{0,300}b%d}",
	"{a:.+}a{b:.+}a{c:.+}a{d:.+}a{e:.+}a{f:.+}a{g:.+}a{h:.+}b%d",
	"{a}a{b}a{c}a{d}a{e}a{f}a{g}a{h}a{i}a{j}a{k}a{l}b%d",
}

func TestAPathThatIsTooCostlyToMatchIsRefused(t *testing.T) {
	for _, shape := range costlyShapes {
		set := costlyPatterns(t, shape)
		if d := set.Decide(rules.Request{Path: "/" + strings.Repeat("a", 30_000)}); d.Status != 414 || d.Location != "" {
			t.Errorf("%s: a long path got %d %q", shape, d.Status, d.Location)
		}
	}
	for _, shape := range []string{costlyShapes[0], costlyShapes[2], costlyShapes[3]} {
		d := costlyPatterns(t, shape).Decide(rules.Request{Path: "/" + strings.Repeat("a", 30) + "b99"})
		if d.To != "/found/99" {
			t.Errorf("%s: an ordinary path got %d %q", shape, d.Status, d.Location)
		}
	}
	cheap := costlyPatterns(t, "{a:%d-[a-z]+}")
	if d := cheap.Decide(rules.Request{Path: "/99-" + strings.Repeat("a", 30_000)}); d.To != "/found/99" {
		t.Errorf("a long path that is cheap to match got %d %q", d.Status, d.Location)
	}
}

// BenchmarkCostliestMatch reports the slowest request, over paths of many lengths.
func BenchmarkCostliestMatch(b *testing.B) {
	for i, shape := range costlyShapes {
		set := costlyPatterns(b, shape)
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				slowest = 0
				for length := 16; length < 32<<10; length += length / 2 {
					fastest := time.Hour
					for range 5 {
						began := time.Now()
						set.Decide(rules.Request{Path: "/" + strings.Repeat("a", length)})
						fastest = min(fastest, time.Since(began))
					}
					slowest = max(slowest, fastest)
				}
			}
			b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func TestOneClickIDTellsNothingOfTheNext(t *testing.T) {
	compiler, _ := rules.NewCompiler()
	evaluator := compiler.NewEvaluator()
	last := evaluator.TakeClickID(nil)
	var changed [32]bool
	for range 100 {
		id := evaluator.TakeClickID(nil)
		if _, err := hex.DecodeString(string(id)); err != nil || len(id) != 32 {
			t.Fatalf("got the id %q", id)
		}
		for i := range id {
			changed[i] = changed[i] || id[i] != last[i]
		}
		last = id
	}
	if slices.Contains(changed[:], false) {
		t.Errorf("some digits never change: %v", changed)
	}
}
