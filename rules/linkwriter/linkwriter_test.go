package linkwriter_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

var loader = linkfile.Loader{Compiler: stdvars.Compiler(), KeepSpecs: true}

var hostile = []string{
	"plain",
	"404",
	"007",
	"no",
	"null",
	"~",
	"true",
	"1e3",
	"0x1F",
	"2027-03-01",
	"<<",
	"=",
	"---",
	"...",
	"- a",
	"? a",
	"a: b",
	"a:",
	"a #b",
	"#a",
	"!bot",
	"&a",
	"*a",
	"|",
	">",
	"%a",
	"@a",
	"`a",
	"'",
	`"`,
	`\`,
	"{a}",
	"[a]",
	"a,b",
	"a?b",
	" a",
	"a ",
	" ",
	"a\nb",
	"a\n",
	"\n",
	"a\r\nb",
	"\t",
	"\x00",
	"\x1b[31m",
	"\x7f",
	"\u0085",
	"\u009f",
	"\u00a0",
	"\u2028",
	"\ufeff",
	"\ufffd",
	"\uffff",
	"😀",
	"日本語",
	"x-a",
	"to",
	strings.Repeat("long ", 100),
}

func asJSON(t *testing.T, spec *rules.Spec) string {
	t.Helper()
	data, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func load(t *testing.T, text []byte) *linkfile.Set {
	t.Helper()
	set, err := loader.Parse("links.yaml", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return set
}

func roundTrip(t *testing.T, links []linkwriter.Link) {
	t.Helper()
	roundTripBy(t, linkwriter.Write, links)
	roundTripBy(t, linkwriter.WriteTerse, links)
}

func roundTripBy(t *testing.T, write func(io.Writer, []linkwriter.Link) error, links []linkwriter.Link) {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, links); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range load(t, out.Bytes()).Entries {
		got[entry.Link.String()] = asJSON(t, entry.Spec)
	}
	for _, link := range links {
		if name, want := rules.Label(link.Domain, link.Slug), asJSON(t, link.Spec); got[name] != want {
			t.Errorf("%q loads as\n%s, want\n%s, from\n%s", name, got[name], want, &out)
		}
	}
}

func FuzzAnyTextLoadsBack(f *testing.F) {
	for _, text := range hostile {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text == "" || len(text) > 1000 || !utf8.ValidString(text) {
			t.Skip()
		}
		test := rules.Test{
			Name:   text,
			Given:  map[string]string{"query." + text: text},
			Expect: rules.Expect{Rule: text, To: text},
		}
		links := []linkwriter.Link{{Slug: "every/field", Comment: text, Spec: &rules.Spec{
			Title:  text,
			Tags:   []string{text},
			Values: map[string]string{text: text},
			Tests:  []rules.Test{test},
			Rules: []rules.Rule{
				{Name: "a" + text, Status: 403, When: rules.When{Terms: map[string][]string{"query." + text: {text, ""}}}},
			},
		}}}
		short := &rules.Spec{To: "https://example.com/" + text}
		if link, err := loader.Compiler.Compile("example.com", text, short); err == nil {
			links = append(links, linkwriter.Link{Domain: "example.com", Slug: link.Slug(), Spec: short})
		}
		roundTrip(t, links)

		line, err := linkwriter.Test(test)
		if err != nil || strings.Contains(line, "\n") {
			t.Fatalf("Test() = %q, %v; want one line", line, err)
		}
		pasted := load(t, []byte("links:\n  a:\n    to: /b\n    tests:\n      "+line+"\n")).Entries[0].Spec
		if got, want := asJSON(t, pasted), asJSON(t, &rules.Spec{To: "/b", Tests: []rules.Test{test}}); got != want {
			t.Errorf("the pasted test loads as %s, want %s", got, want)
		}
	})
}

func TestExamplesLoadBack(t *testing.T) {
	set, err := loader.Load("../../examples/links/ab-split.yaml", "../../examples/links/app-download.yaml",
		"../../examples/links/launch-window.yaml", "../../examples/links/regional-shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	links := []linkwriter.Link{
		{Domain: "a.example", Slug: rules.NotFoundSlug, Spec: &rules.Spec{To: "/home"}},
		{Slug: "bare", Spec: &rules.Spec{}},
	}
	for _, entry := range set.Entries {
		links = append(links, linkwriter.Link{Domain: entry.Link.Domain(), Slug: entry.Link.Slug(), Spec: entry.Spec})
	}
	roundTrip(t, links)
}

func TestSharedSettingsAreSaidOnce(t *testing.T) {
	common := &rules.Spec{To: "/x", Status: 301, ForwardQuery: &rules.ForwardQuery{}}
	var out bytes.Buffer
	err := linkwriter.WriteWithDefaults(
		&out,
		[]linkwriter.Link{{Slug: "a", Spec: common}, {Slug: "b", Spec: common}, {Slug: "c", Spec: &rules.Spec{To: "/y"}}},
	)
	if err != nil {
		t.Fatal(err)
	}
	const want = `defaults:
  status: 301
  forward_query: false
links:
  a: /x
  b: /x
  c:
    to: /y
    status: 302
    forward_query: true
`
	if out.String() != want || common.Status != 301 {
		t.Errorf("wrote\n%s\nand left the caller's status at %d", &out, common.Status)
	}
}
