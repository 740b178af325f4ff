package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/internal/base/timetext"
	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
)

// specialKeys are the keys of the map form that are not variables.
var specialKeys = []string{"not", "from", "until", "query", "header", "cookie", "has_query"}

// matcher writes the expression for one key of the map form.
type matcher struct {
	// item returns a literal for within, or else a whole test of its own.
	item func(value string) (literal, test string, err error)
	// within returns the test that the key's value is in a list. It is nil if
	// item never returns a literal.
	within func(list string) string
}

// term writes "the key has one of these values" as an expression.
func (k *compilation) term(at field, key string, values []string) string {
	m, err := k.matcher(key)
	if err != nil {
		k.problems.addKey(at, "%v", err)
		return ""
	}
	if len(values) == 0 {
		k.problems.add(at, "%s has no values, so it never matches", key)
	}
	var literals, tests []string
	for i, value := range values {
		items := []string{value}
		if list := k.list(value); list != nil && m.within != nil {
			tests = append(tests, m.within("list("+strconv.Quote(value)+")"))
			continue
		} else if list != nil {
			k.useList(value)
			items = list.Items
		}
		for _, item := range items {
			switch literal, test, err := m.item(item); {
			case err != nil:
				k.problems.add(at.item(i), "%v%s", err, k.listHint(item, err))
			case literal != "":
				literals = append(literals, literal)
			default:
				tests = append(tests, test)
			}
		}
	}
	if len(literals) > 0 {
		tests = append(tests, m.within("["+strings.Join(literals, ",")+"]"))
	}
	return "(" + strings.Join(tests, " || ") + ")"
}

func (k *compilation) listHint(value string, err error) string {
	if strings.EqualFold(value, "eu") {
		value = "eu27"
	}
	if best := suggest.Closest(value, k.listNames()); best != "" && !strings.HasSuffix(err.Error(), "?") {
		return fmt.Sprintf("; did you mean the list %s?", best)
	}
	return ""
}

func (k *compilation) matcher(key string) (matcher, error) {
	if part, name, ok := cutPart(key); ok {
		return valueMatcher(string(part)+"("+strconv.Quote(name)+")", &condition.Variable{}), nil
	}
	v := k.byName[key]
	switch key {
	case "language":
		return testMatcher(languageTest), nil
	case "clock":
		return testMatcher(clockTest), nil
	case "has_query":
		return testMatcher(func(name string) (string, error) { return "has_query(" + strconv.Quote(name) + ")", nil }), nil
	case "from":
		return k.boundMatcher("now >= ", timetext.Written.Start), nil
	case "until":
		return k.boundMatcher("now < ", timetext.Written.End), nil
	case "referrer":
		m := valueMatcher(key, v)
		m.within = func(list string) string { return "in_domain(referrer, " + list + ")" }
		return m, nil
	case "ip":
		return valueMatcher(key, &condition.Variable{Spell: func(text string) (string, error) {
			_, err := condition.ParseNetwork(text)
			return text, err
		}}), nil
	case "now":
		return matcher{}, errors.New("now is never one exact instant; use from and until")
	case bucketName:
		return matcher{}, errors.New("conditions cannot read bucket; use split to divide visitors")
	case "query", "header", "cookie":
		return matcher{}, fmt.Errorf("%s takes a map of names and values, such as {name: value}", key)
	}
	if v == nil {
		return matcher{}, fmt.Errorf("unknown variable %q%s", key, suggest.Hint(key, slices.Concat(k.names(), specialKeys)))
	}
	if v.Kind == condition.Bool {
		return testMatcher(func(text string) (string, error) {
			value, err := v.Parse(text)
			return key + " == " + v.Kind.Literal(value), err
		}), nil
	}
	return valueMatcher(key, v), nil
}

func valueMatcher(operand string, v *condition.Variable) matcher {
	return matcher{
		within: func(list string) string { return operand + " in " + list },
		item: func(text string) (string, string, error) {
			value, err := v.Parse(text)
			switch {
			case err == nil || v.Values == nil:
			case strings.EqualFold(text, "true"): // as in "in_app: true", which means any app
				return "", operand + ` != ""`, nil
			case strings.EqualFold(text, "false"):
				return "", operand + ` == ""`, nil
			}
			return v.Kind.Literal(value), "", err
		},
	}
}

func testMatcher(test func(value string) (string, error)) matcher {
	return matcher{item: func(value string) (string, string, error) {
		text, err := test(value)
		return "", text, err
	}}
}

func (k *compilation) boundMatcher(comparison string, moment func(timetext.Written, *time.Location) time.Time) matcher {
	return testMatcher(func(text string) (string, error) {
		written, err := timetext.Parse(text)
		return comparison + strconv.Quote(moment(written, k.plan.Zone).Format(time.RFC3339Nano)), err
	})
}

func (k *compilation) checkWindow(at *field, when *When) {
	if from, until := when.Terms["from"], when.Terms["until"]; len(from) == 1 && len(until) == 1 {
		start, startErr := timetext.Parse(from[0])
		end, endErr := timetext.Parse(until[0])
		if startErr == nil && endErr == nil && !start.Start(k.plan.Zone).Before(end.End(k.plan.Zone)) {
			k.problems.add(at.key("until"), "this window ends before it begins")
		}
	}
}

// languageTest matches every locale of a bare language, and every way to write any other tag.
func languageTest(text string) (string, error) {
	if text == "" {
		return `language == ""`, nil
	}
	tag, err := locale.Parse(text)
	switch {
	case err != nil:
		return "", err
	case tag.Locale == tag.Language:
		return oneOfTest("language", tag.Languages()), nil
	}
	return oneOfTest("locale", tag.Locales()), nil
}

func oneOfTest(name string, values []string) string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = strconv.Quote(value)
	}
	if len(literals) == 1 {
		return name + " == " + literals[0]
	}
	return name + " in [" + strings.Join(literals, ",") + "]"
}

// clockTest matches a half-open range of the day, which may cross midnight.
func clockTest(text string) (string, error) {
	first, last, isRange := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
	from, err := spellClock(first)
	if err != nil || !isRange {
		return "clock == " + strconv.Quote(from), err
	}
	if strings.TrimSpace(last) == "24:00" {
		return "clock >= " + strconv.Quote(from), nil
	}
	until, err := spellClock(last)
	switch {
	case err != nil:
		return "", err
	case from == until:
		return "", fmt.Errorf("the range %q is empty; the whole day is 00:00-24:00", text)
	case from < until:
		return fmt.Sprintf("clock >= %q && clock < %q", from, until), nil
	}
	return fmt.Sprintf("clock >= %q || clock < %q", from, until), nil
}
