package rules_test

import (
	"flag"
	"fmt"
	"strconv"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func drawCondition(t *rapid.T, depth int) string {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "word") }
	order := func() string { return pick(" == ", " != ", " < ", " <= ", " > ", " >= ") }
	text := func() string { return pick(`""`, `"a"`, `"ab"`, `"b"`) }
	hour := func() string { return pick("1", "9", "22") }
	switch shape := rapid.IntRange(0, 10+min(depth, 1)*8).Draw(t, "shape"); shape {
	case 0:
		return pick("bot", "!bot", "bot == false", "true != bot", "true", "false")
	case 1:
		return "hour" + order() + hour()
	case 2:
		return hour() + order() + "hour"
	case 3:
		return "hour" + pick(" in ", " not in ") + pick("9..22", "[1, 9]")
	case 4:
		return "country" + pick(
			" in ",
			" not in ",
		) + pick(
			`["DE"]`,
			`["FR", ""]`,
			`["DE","AT","CH","IT","ES","PT","NL","BE","PL"]`,
		)
	case 5, 6:
		return pick("pop", `query("q")`) + order() + text()
	case 7:
		return text() + order() + "pop"
	case 8:
		return pick("pop", `query("q")`) + pick(" ", " not ") + pick("startsWith ", "endsWith ", "contains ") + text()
	case 9, 10:
		return pick("hour % 2 == 0", `pop == query("q")`, `lower(country) in ["de"]`)
	case 11, 12:
		return pick("!", "not ") + "(" + drawCondition(t, depth-1) + ")"
	}
	return "(" + drawCondition(t, depth-1) + pick(" && ", " || ", " and ", " or ") + drawCondition(t, depth-1) + ")"
}

func TestClosuresAgreeWithExprVM(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	compiler := stdvars.Compiler()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			source := drawCondition(t, 3)
			words := rapid.SampledFrom([]string{"", "a", "ab", "b", "ba"})
			bot := rapid.Bool().Draw(t, "bot")
			hour := rapid.SampledFrom([]int{0, 1, 8, 9, 22, 23}).Draw(t, "hour")
			country := rapid.SampledFrom([]string{"", "DE", "FR"}).Draw(t, "country")
			pop := words.Draw(t, "pop")
			q := words.Draw(t, "q")
			env := map[string]any{
				"bot":     bot,
				"hour":    hour,
				"country": country,
				"pop":     pop,
				"query":   func(string) string { return q },
			}
			program, err := expr.Compile(source, expr.Env(env))
			if err != nil {
				t.Fatal(err)
			}
			want, _ := expr.Run(program, env)
			link, err := compiler.Compile("", "a",
				&rules.Spec{To: "/false", Rules: []rules.Rule{{When: rules.When{Expr: source}, To: "/true"}}})
			if err != nil {
				t.Fatalf("%s: %v", source, err)
			}
			request, _ := compiler.Request(
				&rules.Test{Request: rules.TestRequest{Path: "/a?q=" + q}, Given: map[string]string{
					"bot": strconv.FormatBool(bot), "hour": strconv.Itoa(hour), "country": country, "pop": pop,
				}},
			)
			got := compiler.NewEvaluator().Decide(rules.NewTable([]*rules.Link{link}), request)
			if got.To != fmt.Sprint("/", want) {
				t.Fatalf("%s: got %+v, but expr gives %v", source, got, want)
			}
		}
	})
}
