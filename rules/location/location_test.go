package location

import (
	"fmt"
	"slices"
	"testing"

	"github.com/turnout-edge/turnout/rules/plan"
)

func TestJoin(t *testing.T) {
	all := &plan.QueryFilter{All: true}
	onlyUTM := &plan.QueryFilter{Names: []string{"utm_*"}}
	var joiner Joiner
	for name, test := range map[string]struct {
		to, rest, query string
		filter          *plan.QueryFilter
		want            string
	}{
		"nothing to add":            {"https://a.test/x?", "", "", all, "https://a.test/x?"},
		"before the fragment":       {"https://a.test/x/#top", "b/c", "q=1", all, "https://a.test/x/b/c?q=1#top"},
		"the author's tag stays":    {"/x?tag=mine", "", "t%61g=theirs&q=1", all, "/x?tag=mine&q=1"},
		"the visitor's utm wins":    {"/x?utm_source=a&b=1", "", "utm_source=c", all, "/x?b=1&utm_source=c"},
		"only the named":            {"/x", "", "q=1&utm_term=t", onlyUTM, "/x?utm_term=t"},
		"none of the named":         {"/x", "", "q=1", onlyUTM, "/x"},
		"no filter":                 {"/x", "", "q=1", &plan.QueryFilter{}, "/x"},
		"a scheme without a query":  {"mailto:a@a.test", "", "bcc=b", all, "mailto:a@a.test"},
		"a path is no host":         {"/", "/evil.test", "", all, "/evil.test"},
		"nor is it after a scheme":  {"app:", "//evil.test", "", all, "app:/evil.test"},
		"nor after a backslash":     {`/\evil.test`, "", "", all, "/%5Cevil.test"},
		"a rest cannot end a path":  {"/x", "a#b?c", "", all, "/x/a%23b%3Fc"},
		"a query cannot end a line": {"/x", "", "q=a\r\nb", all, "/x?q=a%0D%0Ab"},
	} {
		if got := joiner.Join(test.to, test.rest, test.query, test.filter); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnAuthorsLastParameterIsSafeAmongMany(t *testing.T) {
	to := "/x?a=1"
	for i := range 40 {
		to += fmt.Sprintf("&p%d=1", i)
	}
	if got := new(Joiner).Join(to, "", "p39=2", &plan.QueryFilter{All: true}); got != to {
		t.Errorf("got %s", got)
	}
}

func TestClimbs(t *testing.T) {
	for path, want := range map[string]bool{
		"..": true, "a/../b": true, "a/%2e%2E": true, `a\..\b`: true, "a%2F..%2Fb": true,
		"": false, ".": false, "...": false, "a..": false, "..a/b": false, "%252e%252e": false,
	} {
		if Climbs(path) != want {
			t.Errorf("%q: want %v", path, want)
		}
	}
}

func TestBadlyEncodedTextStaysAsItWasSent(t *testing.T) {
	for sent, want := range map[string]string{"a%20b+c": "a b+c", "%C3%A9": "é", "a%20100%": "a%20100%", "%zz": "%zz"} {
		if got := UnescapePath(sent); got != want {
			t.Errorf("%q: got %q, want %q", sent, got, want)
		}
	}
	if got := string(AppendAsValue(nil, "a%20b/c&d=100%")); got != "a%20b%2Fc%26d%3D100%25" {
		t.Errorf("as a value: got %q", got)
	}
}

func TestPlaceholders(t *testing.T) {
	before, hole, rest := Cut("/a/${lang:-en}/b")
	want := Placeholder{Written: "${lang:-en}", Name: "lang", Fallback: "en", HasFallback: true, Closed: true}
	if before != "/a/" || hole != want || rest != "/b" {
		t.Errorf("got %q, %+v, %q", before, hole, rest)
	}
	if got := Inserted("/${os}/$${text}?a=${path.id:-0}"); !slices.Equal(got, []string{"os", "path.id"}) {
		t.Errorf("got %q", got)
	}
}
