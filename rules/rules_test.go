package rules_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"path/filepath"
	"testing"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

func parse(t testing.TB, text string) *linkfile.Set {
	t.Helper()
	set, err := linkfile.Loader{}.Parse("links.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestLinkFilesAsWrittenAndAfterJSON(t *testing.T) {
	for _, name := range []string{"matching.yaml", "location.yaml", "conditions.yaml", "visitors.yaml", "patterns.yaml", "pages.yaml", "debris.yaml"} {
		set, err := linkfile.Loader{KeepSpecs: true}.Load(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		for form, table := range map[string]*rules.Table{"as written": set.Table, "after JSON": throughJSON(t, set)} {
			for _, result := range ruletest.Run(set.Compiler, table, set.Tests) {
				if !result.Passed() {
					t.Errorf("%s, %s:\n%s", result.Position, form, result.Failure())
				}
			}
		}
	}
}

func throughJSON(t *testing.T, set *linkfile.Set) *rules.Table {
	t.Helper()
	var links []*rules.Link
	for _, entry := range set.Entries {
		data, err := json.Marshal(entry.Spec)
		if err != nil {
			t.Fatal(err)
		}
		spec, err := linkfile.ParseLink(data)
		if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		link, err := set.Compiler.Compile(entry.Link.Domain(), entry.Link.Slug(), spec)
		if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		links = append(links, link)
	}
	return rules.NewTable(links)
}

// A change here moves visitors between the variants of running experiments.
func TestBucketIsFrozen(t *testing.T) {
	set := parse(t, "links: {ab: {split: [/0, /1, /2, /3, /4, /5, /6, /7, /8, /9]}}")
	got := ""
	for _, agent := range []string{"", "one", "two"} {
		for _, ip := range []string{"192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"} {
			r := rules.Request{Path: "/ab", IP: netip.MustParseAddr(ip), Headers: http.Header{"User-Agent": {agent}}}
			got += set.Decide(r).Location
		}
	}
	if want := "/6/6/9/9/0/0/0/6/6/1/3/3/7/7/8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRuleThatCannotBeEvaluatedIsNeverSkipped(t *testing.T) {
	for _, when := range []string{`{city: Munich}`, `'int(query("n")) > 1'`} {
		set := parse(t, "links: {a: {to: /open, rules: [{when: "+when+", status: 451}]}}")
		if d := set.Decide(rules.Request{Path: "/a", Query: "n=x"}); d.Status != 503 || d.Err == nil {
			t.Errorf("%s: got %+v, want a 503", when, d)
		}
	}
}

func TestEmptyValuesCannotOpenAHost(t *testing.T) {
	set := parse(t, `links: {a: "app:${query.a}/${query.b}/${query.c}"}`)
	if got := set.Decide(rules.Request{Path: "/a", Query: "c=host"}).Location; got != "app:/host" {
		t.Errorf("got %s", got)
	}
}

func ExampleCompiler_Compile() {
	compiler, _ := rules.NewCompiler()
	link, _ := compiler.Compile("", "docs", &rules.Spec{To: "https://example.com/docs"})
	d := compiler.NewEvaluator().Decide(rules.NewTable([]*rules.Link{link}), &rules.Request{Path: "/Docs", Query: "q=1"})
	fmt.Println(d.Status, d.Location)
	// Output: 302 https://example.com/docs?q=1
}
