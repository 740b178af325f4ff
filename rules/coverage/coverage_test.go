package coverage_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules/coverage"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestMain(m *testing.M) {
	randlinks.Seed(500)
	m.Run()
}

func TestPastedTestsPassAndCloseTheirGaps(t *testing.T) {
	loader := linkfile.Loader{Compiler: stdvars.Compiler()}
	rapid.Check(t, func(t *rapid.T) {
		spec, err := json.Marshal(randlinks.Link(t, randlinks.Vocabulary(t)))
		if err != nil {
			t.Fatal(err)
		}
		file := "links:\n  a:\n    <<: " + string(spec) + "\n    tests:\n"
		measure := func() (*linkfile.Set, *coverage.Report) {
			set, err := loader.Parse("links.yaml", []byte(file))
			if err != nil {
				t.Fatal(err)
			}
			results := ruletest.Run(set.Compiler, set.Table, set.Tests)
			for _, result := range results {
				if !result.Passed() {
					t.Fatalf("%s\n%s", file, result.Failure())
				}
			}
			return set, coverage.Measure(set, results, randlinks.Present)
		}
		_, first := measure()
		for _, gap := range first.Gaps {
			file += "      " + gap.YAML + "\n"
		}
		set, second := measure()
		random := rand.New(rand.NewPCG(1, 2))
		for _, gap := range second.Gaps {
			if gap.Test != nil {
				t.Fatalf("%s\nstill lacks %s", file, gap.What)
			}
			for i := 0; i < 100 && strings.HasPrefix(gap.Reason, "no request can"); i++ {
				r := randlinks.Request(random.IntN)
				r.Path = "/a"
				if d := set.Decide(r); d.Rule == gap.Rule && d.Variant == gap.Variant {
					t.Fatalf("%s\n%+v reaches %s", file, r, gap.What)
				}
			}
		}
	})
}
