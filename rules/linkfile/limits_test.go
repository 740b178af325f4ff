package linkfile_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

func TestLimits(t *testing.T) {
	nested := func(levels int) string {
		return "links: {a: {to: /x, tags: " + strings.Repeat("[", levels-1) + "x" + strings.Repeat("]", levels-1) + "}}"
	}
	conditions := func(levels int) string {
		return "links: {a: {to: /x, rules: [{to: /y, when: " + strings.Repeat("{not: ", levels-4) + "{os: ios}" +
			strings.Repeat("}", levels-4) + "}]}}"
	}
	onManyDomains := func(links int) string {
		var text strings.Builder
		text.WriteString("domain:\n")
		for i := range 100 {
			fmt.Fprintf(&text, "  - d%d.test\n", i)
		}
		text.WriteString("defaults: {title: " + strings.Repeat("x", 20_000) + "}\nlinks:\n")
		for i := range links {
			fmt.Fprintf(&text, "  l%d: /x\n", i)
		}
		return text.String()
	}
	for name, c := range map[string]struct{ text, want string }{
		"lists at the limit":      {nested(200), ""},
		"lists past it":           {nested(201), "200 levels"},
		"conditions at the limit": {conditions(200), ""},
		"conditions past it":      {conditions(201), "200 levels"},
		"an alias of itself":      {"links: {a: {to: /x, tags: &a [*a]}}", "200 levels"},
		"a long list in brackets": {"links:\n  a: [" + strings.Repeat("a,", 1_000_001) + "]", "f.yaml:2:"},
		"a long list of lines":    {strings.Repeat("- a\n", 1_000_001), "at most 1,000,000 items"},
		"domains and no alias":    {onManyDomains(100), ""},
		"too many copies":         {onManyDomains(20_000), "1,000,000 links"},
	} {
		_, err := linkfile.Loader{}.Parse("f.yaml", []byte(c.text))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.want)
		}
	}
	if _, err := linkfile.ParseLink([]byte(`{"tags":[` + strings.Repeat("1,", 1_000_001) + "1]}")); err == nil {
		t.Error("a link's JSON may have a longer list")
	}
}

func TestADecisionHoldsBackWhatAPasswordGuards(t *testing.T) {
	file := fmt.Sprintf(`
defaults: {password_hash: %q}
links:
  to: https://secret.example/
  body: {body: secret}
  open: {to: https://secret.example/, open: "secret://app"}
  refused: {rules: [{when: "!bot", status: 451}]}
`, passhash.Hash("caf\u00e9"))
	set, err := linkfile.Loader{}.Parse("f.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	shown := func(d rules.Decision) string {
		body, _ := d.Body()
		return fmt.Sprintf("%+v %s %s %+v", d, body, d.Describe(), d.Expect())
	}
	for path, kind := range map[string]rules.Kind{"/to": rules.Redirect, "/body": rules.BodyPage, "/open": rules.OpenPage} {
		locked := set.DecideHTTP(httptest.NewRequest(http.MethodGet, path, nil))
		wrong, wrongOK := locked.Unlock("guess")
		if text := shown(locked) + shown(wrong); strings.Contains(text, "secret") || wrongOK {
			t.Errorf("%s gives away %s", path, text)
		}
		full, ok := locked.Unlock("cafe\u0301")
		if !ok || !strings.Contains(shown(full), "secret") || full.Kind() != kind {
			t.Errorf("%s, unlocked: got %t and %s", path, ok, shown(full))
		}
		if locked.Kind() != kind || !locked.NeedsPassword() {
			t.Errorf("%s, locked: got the kind %s", path, locked.Kind())
		}
	}
	if d, ok := set.Decide(rules.Request{Path: "/refused"}).Unlock(""); !ok || d.Status != 451 {
		t.Errorf("a refusal needs no password, but got %t and %d", ok, d.Status)
	}
}
