package condition_test

import (
	"strings"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
)

func TestRefusalsSayWhereAndWhy(t *testing.T) {
	// at is the text that the error underlines.
	for _, c := range []struct{ source, at, message string }{
		{`os = "ios"`, `=`, `= does not compare; write ==`},
		{`hour`, ``, `a condition must be true or false`},
		{`hour == "9"`, `==`, `mismatched types`},
		{`bot && referer == ""`, `referer`, `unknown name "referer"; did you mean "referrer"?`},
		{`referrer == "é" && huor > 1`, `huor`, `did you mean "hour"?`},
		{`os == windows`, `windows`, `text needs quotes`},
		{`bucket < 50`, `bucket`, `use split`},
		{`cookie == "a"`, `cookie`, `write cookie("name")`},
		{`qurey("a") == ""`, `qurey`, `unknown function "qurey"; did you mean "query"?`},
		{`os in list("phone")`, `list`, `unknown list "phone"; did you mean "phones"?`},
		{`referrer in news-sites`, `news`, `is written list("news-sites")`},
		{`os in letters`, `letters`, `in the list letters, "a" is not an operating system`},
		{`os in ["ios", "palm"]`, `"palm"`, `"palm" is not an operating system`},
		{`os == "iOS"`, `"iOS"`, `os is never "iOS"; did you mean "ios"?`},
		{`os < "ios"`, `<`, `os has no order`},
		{`hour == 24`, `24`, `hour is never 24; it runs from 0 to 23`},
		{`hour > 23`, `23`, `hour is never > 23`},
		{`hour < 0`, `0`, `hour is never < 0`},
		{`hour in [1, "2"]`, `"2"`, `is of another type`},
		{`hour in 22..6`, `..`, `this range is empty`},
		{`referrer in 1..2`, `in`, `only a number variable`},
		{`now > "soon"`, `"soon"`, `"soon"`},
		{`ip in ["10.0.0.0/33"]`, `"10.0.0.0/33"`, `is not an IP address or a range`},
		{`in_domain(os, referrer)`, `referrer`, `must be a named list`},
		{`in_domain(referrer)`, `in_domain`, `takes a variable and a list`},

		// These could make one request slow.
		{`repeat("a", 9) == ""`, `repeat`, `repeat is not allowed`},
		{`len(1..9) > 0`, `..`, `a range is allowed only`},
		{`os matches referrer`, `matches`, `must be written out in quotes`},
		{`let a = 1; a > 0`, `a`, `unknown name "a"`},
		{`bot; true`, `bot`, `one expression`},
		{`any([1], {any([2], {# > 0})})`, `{`, `one loop inside another`},
	} {
		cond, _, faults := condition.NewCompiler(variables).Compile(c.source, newScope(lists, time.UTC))
		if cond != nil || len(faults) == 0 {
			t.Errorf("%s was accepted", c.source)
			continue
		}
		first := faults[0]
		at := string([]rune(c.source)[first.From:first.To])
		if at != c.at || !strings.Contains(first.Message, c.message) {
			t.Errorf("%s:\n got at %s: %s\nwant at %s: %s", c.source, at, first.Message, c.at, c.message)
		}
	}
}

func TestAConditionIsSharedOnlyWhereItMeansTheSame(t *testing.T) {
	red := map[string][]string{"colours": {"red"}}
	blue := map[string][]string{"colours": {"blue"}}
	for _, c := range []struct {
		name, source string
		second       condition.Scope
		shared       bool
	}{
		{"equal lists", `referrer in colours`, newScope(red, time.UTC), true},
		{"different lists", `referrer in colours`, newScope(blue, time.UTC), false},
		{"a list and a zone that it does not use", `bot`, newScope(blue, twoHoursEast), true},
		{"one zone", `now > "2030-01-01"`, newScope(red, time.UTC), true},
		{"different zones", `now > "2030-01-01"`, newScope(red, twoHoursEast), false},
	} {
		compiler := condition.NewCompiler(variables)
		first, _, _ := compiler.Compile(c.source, newScope(red, time.UTC))
		second, fresh, faults := compiler.Compile(c.source, c.second)
		if faults != nil {
			t.Fatalf("%s: %v", c.name, faults)
		}
		if (first == second) != c.shared || (first.ID == second.ID) != c.shared || fresh == c.shared {
			t.Errorf("%s: got IDs %d and %d, fresh %v; want shared %v", c.name, first.ID, second.ID, fresh, c.shared)
		}
	}
}
