package audience_test

import (
	"testing"

	"github.com/turnout-edge/turnout/rules/internal/audience"
)

func TestSetsObeyTheLawsOfSets(t *testing.T) {
	conditions := []string{
		`os == "ios"`, `os != "android" && country == "DE"`, `continent == "EU" || bot`, `hour < 9`,
		`query("a") startsWith "x" || hour > 6`, `len(city) > 3`,
	}
	s := analyse(t, withRules(conditions...))
	sets := []audience.Set{audience.Nobody, audience.Everyone}
	for i := range conditions {
		sets = append(sets, s.matching(i))
	}
	not := func(a audience.Set) audience.Set { return s.Minus(audience.Everyone, a) }
	for i, a := range sets {
		for j, b := range sets {
			if i != j && a == b {
				t.Fatalf("sets %d and %d are equal", i, j)
			}
			for k, c := range sets {
				for law, sides := range map[string][2]audience.Set{
					"nobody is in and out":  {s.And(a, not(a)), audience.Nobody},
					"everyone is in or out": {s.Or(a, not(a)), audience.Everyone},
					"double negation":       {not(not(a)), a},
					"absorption":            {s.Or(a, s.And(a, b)), a},
					"difference":            {s.Minus(a, b), s.And(a, not(b))},
					"De Morgan":             {not(s.Or(a, b)), s.And(not(a), not(b))},
					"association":           {s.Or(a, s.Or(b, c)), s.Or(s.Or(a, b), c)},
					"distribution":          {s.And(a, s.Or(b, c)), s.Or(s.And(a, b), s.And(a, c))},
				} {
					if sides[0] != sides[1] {
						t.Fatalf("%s: broken for sets %d, %d and %d", law, i, j, k)
					}
				}
			}
		}
	}
}

func TestConditionsThatMeanTheSameGiveOneSet(t *testing.T) {
	for _, pair := range [][2]string{
		{`os in ["ios", "android"]`, `os == "android" || os == "ios"`},
		{`hour < 9`, `clock < "09:00"`},
		{`hour in 9..10`, `hour == 9 || hour == 10`},
		{`date >= "2027-07-01"`, `now >= "2027-06-30T22:00:00Z"`},
		{`ip in ["10.0.0.0/8"]`, `ip in ["10.0.0.0/9", "10.128.0.0/9"]`},
		{`in_domain(pop, ["t.co"])`, `pop == "t.co" || pop endsWith ".t.co"`},
	} {
		s := analyse(t, withRules(pair[0], pair[1]))
		if s.matching(0) != s.matching(1) || s.matching(0) == audience.Nobody {
			t.Errorf("%s and %s should be one set, and not the empty one", pair[0], pair[1])
		}
	}
}

func TestSameURLAndAnyQueryEachForgetOneHalf(t *testing.T) {
	s := analyse(t, withRules(`bot && query("a") == "1"`, `query("a") == "1"`, `bot`))
	if s.SameURL(s.matching(0)) != s.matching(1) {
		t.Error("SameURL should keep only the test of the query")
	}
	if s.AnyQuery(s.matching(0)) != s.matching(2) {
		t.Error("AnyQuery should drop only the test of the query")
	}
}

func TestFutureStartsAtThePresent(t *testing.T) {
	s := analyse(t, withRules(`now >= "2027-03-01T09:00:00Z"`))
	if s.Future() != s.matching(0) {
		t.Errorf("the future is %s", s.Describe(s.Future()))
	}
}

func TestDescribe(t *testing.T) {
	for source, want := range map[string]string{
		`bot || !bot`:                        `everyone`,
		`os == "android" && country == "AT"`: `Android in AT`,
		`country not in ["DE", "AT"]`:        `visitors outside AT or DE`,
		`bot && os == "ios"`:                 `bots on iOS`,
		`!bot`:                               `visitors, not bots`,
		`os != "ios"`:                        `visitors, not iOS`,
		`device == "tablet"`:                 `visitors, device tablet`,
		`os == "ios" || country == "FR"`:     `iOS; or visitors in FR`,
		`hour >= 18`:                         `visitors, hour >= 18`,
		`query("a") != "1"`:                  `visitors, query("a") != "1"`,
		`len(city) > 3`:                      `visitors, len(city) > 3`,
	} {
		s := analyse(t, withRules(source))
		if got := s.Describe(s.matching(0)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got, want)
		}
	}
}
