package audience_test

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/audience"
)

func TestTheExampleInThePackageComment(t *testing.T) {
	s := analyse(t, withRules(`continent == "EU"`, `os == "ios" && country == "DE"`, `os == "ios"`))
	branches := s.branches()
	if branches[1].Set != audience.Nobody {
		t.Errorf("the second rule is reached by %s", s.Describe(branches[1].Set))
	}
	test, found := s.witness(&branches[2])
	if got, want := audience.Flags(test), "--given os=ios"; !found || got != want {
		t.Errorf("the third rule's witness is %q, want %q", got, want)
	}
}

func TestImpossibleConditionsAreEmpty(t *testing.T) {
	for _, source := range []string{
		`os == "ios" && os == "android"`,
		`country == "DE" && continent != "EU"`,
		`subdivision == "US-CA" && country != "US"`,
		`hour > 8 && hour < 9`,
		`date == "2027-03-01" && weekday != "mon"`,
		`date == "2027-03-28" && hour == 2`, // Berlin's clocks skip this hour
		`locale == "pt-BR" && language != "pt"`,
		`ip in ["10.1.0.0/16"] && ip not in ["10.0.0.0/8"]`,
		`query("a") == "1" && !has_query("a")`,
		`query("a") startsWith "abc" && !(query("a") contains "b")`,
		`len(city) > 3 && !(len(city) > 3)`,
	} {
		s := analyse(t, withRules(source))
		if set := s.matching(0); set != audience.Nobody {
			t.Errorf("%s holds for %s", source, s.Describe(set))
		}
	}
}

// Each condition holds for few requests, so that one missing sample would make a live rule look dead.
func TestTheFirstVisitorOfASetReallyMeetsItsCondition(t *testing.T) {
	for _, source := range []string{
		`os == "ios" && device == "tablet" && bot`,
		`continent == "EU" && country == ""`,
		`country == "US" && subdivision not in ["", "US-CA", "US-01"]`,
		`hour > 8 && hour < 10`,
		`clock > "09:29" && clock < "09:31" && weekday == "thu"`,
		`date == "2027-03-28" && hour == 3`,
		`now > "2027-05-01T00:00:00Z" && now < "2027-05-01T00:00:01Z"`,
		`locale == "pt-BR"`,
		`ip in ["10.0.0.0/8"] && ip not in ["10.0.0.0/9"]`,
		`has_query("a") && query("a") == ""`,
		`query("a") startsWith "p" && query("a") contains "q" && query("a") contains "r" && query("a") endsWith "s"`,
		`in_domain(referrer, ["t.co"]) && referrer != "t.co"`,
		`in_domain(referrer, ["a.com"]) && referrer != "a.com" && !(referrer endsWith ".a.com")`,
		`os == "ios" && device == ""`,
		`in_app == "line" && browser == ""`,
		`header("X-Beta") == "1" && cookie("plan") == "pro"`,
	} {
		s := analyse(t, withRules(source))
		for rule, set := range map[string]audience.Set{
			"r0":      s.matching(0),
			"default": s.Minus(audience.Everyone, s.matching(0)),
		} {
			visitors := slices.Collect(s.Visitors(set, nil))
			if len(visitors) == 0 {
				t.Errorf("%s: nobody gets %s", source, rule)
				continue
			}
			test := s.Ask(visitors[0], "", "/app", s.link)
			if d, err := s.Decide(s.table, &test); err != nil || d.Rule != rule {
				t.Errorf("%s: %+v gets %q (error %v), want %s", source, test, d.Rule, err, rule)
			}
		}
	}
}

func TestBranchesDivideEveryoneAndEachHasAWitness(t *testing.T) {
	spec := withRules(`os == "ios"`, `country == "DE"`)
	spec.Starts, spec.PendingTo = "2027-04-01", "https://example.com/soon"
	spec.Expires, spec.ExpiredTo = "2027-05-01", "https://example.com/over"
	spec.Rules[1].To = ""
	spec.Rules[1].Split = []rules.Variant{{Name: "a", To: "https://a.example/"}, {Name: "b", To: "https://b.example/"}}
	s := analyse(t, spec)
	var names []string
	covered := audience.Nobody
	for _, b := range s.branches() {
		if b.Set == audience.Nobody {
			continue
		}
		names = append(names, b.String())
		if s.And(covered, b.Set) != audience.Nobody {
			t.Errorf("%s overlaps an earlier branch", &b)
		}
		covered = s.Or(covered, b.Set)
		if _, found := s.witness(&b); !found {
			t.Errorf("%s has no witness", &b)
		}
	}
	want := []string{
		"the pending answer", "the expired answer", `rule "r0"`, `variant "a" of rule "r1"`, `variant "b" of rule "r1"`,
		"the default",
	}
	if !slices.Equal(names, want) || covered != audience.Everyone {
		t.Errorf("got %q, which cover %s; want %q", names, s.Describe(covered), want)
	}
}

func TestAnUnknownTestIsNeverCalledDead(t *testing.T) {
	for source, wantWitness := range map[string]bool{
		`query("id") matches "^a[0-9]+z$"`: true,
		`len(query("id")) > 5`:             true,
		`lower(cookie("plan")) == "pro"`:   true,
		`len(query("id")) < 0`:             false, // impossible, but that cannot be proved
	} {
		s := analyse(t, withRules(source))
		rule := s.branches()[0]
		if rule.Set == audience.Nobody {
			t.Errorf("%s is called dead", source)
		}
		if _, found := s.witness(&rule); found != wantWitness {
			t.Errorf("%s: found a witness: %v, want %v", source, found, wantWitness)
		}
	}
}

func TestOnlyATestThatRunsCanFail(t *testing.T) {
	for source, want := range map[string]string{
		`len(query("n")) > 3`:         ``,
		`int(query("n")) > 3`:         `visitors, int(query("n")) > 3 fails`,
		`bot && int(query("n")) > 3`:  `bots, int(query("n")) > 3 fails`,
		`!bot || int(query("n")) > 3`: `bots, int(query("n")) > 3 fails`,
	} {
		s := analyse(t, withRules(source))
		_, failing := s.Matching(s.link.Plan(), &s.link.Plan().Rules[0])
		if got := s.Describe(failing); got != want {
			t.Errorf("%s fails for %q, want %q", source, got, want)
		}
	}
}

func TestCouldRulesOutOnlyWhatTheFactsContradict(t *testing.T) {
	facts := &audience.Facts{
		Values:  map[string]condition.Value{"os": {Text: "ios"}},
		Time:    time.Date(2027, 1, 5, 8, 30, 0, 0, time.UTC),
		Network: netip.MustParsePrefix("10.1.2.0/24"),
	}
	// Each condition maps to whether it may have held, and whether it may not have.
	for source, want := range map[string][2]bool{
		`os == "ios"`:           {true, false},
		`os == "android"`:       {false, true},
		`hour == 9`:             {true, false},
		`country == "DE"`:       {true, true},
		`cookie("a") == "1"`:    {true, true},
		`ip in ["10.1.0.0/16"]`: {true, false},
		`ip in ["10.1.2.0/25"]`: {true, true},
		`ip in ["10.2.0.0/16"]`: {false, true},
	} {
		s := analyse(t, withRules(source))
		could := s.Could(facts)
		got := [2]bool{could(s.matching(0)), could(s.Minus(audience.Everyone, s.matching(0)))}
		if got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"os=ios": "os=ios",
		"":       "''",
		"a b":    "'a b'",
		"$HOME":  "'$HOME'",
		"it's":   `'it'\''s'`,
	} {
		if got := audience.Quote(text); got != want {
			t.Errorf("Quote(%q) is %s, want %s", text, got, want)
		}
	}
}
