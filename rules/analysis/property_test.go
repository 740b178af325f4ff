package analysis_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestMain(m *testing.M) {
	randlinks.Seed(1500)
	m.Run()
}

var (
	loader   = linkfile.Loader{Compiler: stdvars.Compiler()}
	ruleName = regexp.MustCompile(`rule-\d`)
)

func TestNoRequestReachesWhatIsCalledUnreachable(t *testing.T) {
	claims := 0
	rapid.Check(t, func(t *rapid.T) {
		spec, err := json.Marshal(randlinks.Link(t, randlinks.Vocabulary(t)))
		if err != nil {
			t.Fatal(err)
		}
		set, err := loader.Parse("links.yaml", []byte("links:\n  a: "+string(spec)))
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "requests"), 0))
		for _, warning := range analysis.CheckAt(set, randlinks.Present) {
			dead := ruleName.FindString(warning.Message)
			if strings.HasPrefix(warning.Message, "nobody reaches") {
				dead = "default"
			} else if !strings.Contains(warning.Message, "never fire") {
				continue
			}
			claims++
			for range 300 {
				r := randlinks.Request(random.IntN)
				r.Path = "/a"
				if set.Decide(r).Rule == dead &&
					(!strings.Contains(warning.Message, "again") || !r.Now.Before(randlinks.Present)) {
					t.Fatalf("%s\n%s\nis untrue for %+v", spec, warning.Message, r)
				}
			}
		}
	})
	if claims < 100 {
		t.Errorf("only %d warnings were put to the test", claims)
	}
}
