package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// fact is the value of one variable, whether it was filled in, detected or implied by others.
type fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type facts []fact

// valueOf returns "" for a variable that has no value.
func (all facts) valueOf(name string) string {
	for _, fact := range all {
		if fact.Name == name {
			return fact.Value
		}
	}
	return ""
}

// seen returns what a link knows of the visitor, and the headers that go into it.
func (t *trial) seen(link *rules.Link) (seen facts, headersRead map[string]bool) {
	headersRead = maps.Clone(t.headersRead)
	request := *t.request
	request.Headers = recordedHeaders{request.Headers, headersRead}
	read := t.reader(link, &request)
	for _, variable := range t.compiler.Variables() {
		if value := read(variable.Name); value != "" {
			seen = append(seen, fact{variable.Name, value})
		}
	}
	return seen, headersRead
}

// pairs lists the variables that bind each other, with whether two values can go together.
var pairs = []struct {
	first, second string
	agree         func(first, second string) bool
}{
	{"country", "continent", func(code, continent string) bool { return country.Continent(code) == continent }},
	{"country", "subdivision", func(code, subdivision string) bool { return strings.HasPrefix(subdivision, code+"-") }},
	{"language", "locale", func(language, locale string) bool { return strings.HasPrefix(locale+"-", language+"-") }},
	{"os", "device", func(system, device string) bool {
		return (system != "ios" || device != "desktop") && (system != "macos" || device == "desktop")
	}},
	{"browser", "os", runsOn},
	{"hour", "clock", func(hour, clock string) bool { return strings.HasPrefix(clock, fmt.Sprintf("%02s:", hour)) }},
	{"date", "weekday", func(date, weekday string) bool {
		day, err := time.Parse(time.DateOnly, date)
		return err != nil || strings.HasPrefix(strings.ToLower(day.Weekday().String()), strings.ToLower(weekday))
	}},
	{"referrer", "referrer_url", func(host, url string) bool { return strings.Contains(strings.ToLower(url), host) }},
}

// browserSystems has the browsers that exist for only some systems.
var browserSystems = map[string][]string{"safari": {"ios", "macos"}, "samsung": {"android", "linux", "windows"}}

func runsOn(browser, system string) bool {
	return browserSystems[browser] == nil || slices.Contains(browserSystems[browser], system)
}

// contradiction refuses a visitor that cannot exist. What detection alone gives is always real.
func contradiction(compiler *rules.Compiler, seen facts, pins map[string]string) error {
	values := map[string]string{}
	for _, fact := range seen {
		if stdvars.IsStandard(compiler, fact.Name) {
			values[fact.Name] = fact.Value
		}
	}
	for _, pair := range pairs {
		first := values[pair.first]
		second := values[pair.second]
		isPinned := pins[pair.first] != "" || pins[pair.second] != ""
		if isPinned && first != "" && second != "" && !pair.agree(first, second) {
			return fmt.Errorf("no real visitor has both the %s %s and the %s %s; change or clear one of them",
				pair.first, first, pair.second, second)
		}
	}
	return nil
}
