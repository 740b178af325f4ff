package linkfile_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func when(condition string) string {
	return "links:\n  a:\n    rules:\n      - to: /x\n        when: " + condition
}

const fingerprint = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"

func android(name, fingerprints string) string {
	return "apps:\n  android:\n    package: " + name + "\n    fingerprints: " + fingerprints
}

func withApps(paths, links string) string {
	return "apps:\n  ios: {id: ABCDE12345.a}\n  paths: " + paths + "\nlinks: " + links
}

func aliasBomb() string {
	text := "x-0: &a0 [t]\n"
	for i := range 30 {
		text += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text + "links: {a: {to: /x, tags: *a30}}"
}

var faults = []struct{ file, want string }{
	{"linsk: {}", `1:1: unknown key "linsk"; did you mean "links"?`},
	{"links: {a: /x}\n---\nlinks: {b: {to: /y, aliases: [a]}}", "already taken at f.yaml:1:9"},
	{"links: {'*': /x}", "reserved"},
	{"links: {a: {to: https://e.com/?a=1}}", "quotes"},
	{"links: {a: 'JavaScript:x'}", "refused"},
	{"links: {a: e.com/x}", `"https://e.com/x"`},
	{"links: {a: //e.com}", "needs a scheme"},
	{`links: {a: "/x\ny"}`, "control characters"},
	{"links: {a: 'https://${country}.e.com/'}", "only after the host"},
	{"links: {a: '/${contry}'}", `did you mean "country"`},
	{"links: {a: {to: /x, status: 404}}", "301, 302"},
	{"links: {a/b/c/d: {to: /x, forward_path: true}}", "at most 3 segments"},
	{"links: {a: {to: /x, expires: 01/02/2027}}", "year first"},
	{"timezone: Local", "not a time zone"},
	{"links: {a: /x}\ntests: [{link: b, expect: /x}]", `no link "b"`},
	{
		when("{country: UK}"),
		"5:25: \"UK\" is not a country code; did you mean \"GB\"?\n    5 |         when: {country: UK}\n      |                         ^^",
	},
	{when("!bot"), "quotes"},
	{when(`os == "iphone"`), `did you mean "ios"`},
	{when(`city == "munich"`), `did you mean "Munich"`},
	{when("{city: stoke-on-trent}"), "with the capitals"},
	{when("hour == 25"), "0 to 23"},
	{when("bucket < 5"), "cannot read bucket"},
	{when("len(1..9999) > 0"), "range"},
	{when("ip matches pop"), "written out"},
	{when("{not: 'bot) || (bot'}"), "unexpected token"},
	{when(strings.Repeat("bot || ", 1200) + "bot"), "8 KiB"},
	{when(strings.Repeat("{not: ", 300) + "bot" + strings.Repeat("}", 300)), "200 levels"},
	{"links: {" + strings.Repeat("a", 513) + ": /x}", "512 bytes"},
	{"links: {a: /" + strings.Repeat("a", 8192) + "}", "8 KiB"},
	{"links: {a: {rules: [" + strings.Repeat("{when: bot, to: /x},", 1001) + "]}}", "1,000 rules"},
	{"timezone:\u00a0UTC\nlinks: {a: /x}", "no-break space"},
	{"```yaml\nlinks: {}\n```", "Markdown fence"},
	{"links:\n  a: “https://e.com”", "curly quotes"},
	{when("{weekday: mon-fri}"), "name each one of a range"},
	{when(`{country: "DE, AT"}`), "write several values as a list"},
	{when("{country: EU}"), "did you mean the list eu27?"},
	{when(`query.id == "1"`), `write query("name")`},
	{"lists: {my-list: [DE]}\n" + when("country in my-list"), `list("my-list")`},
	{aliasBomb(), "expansion of aliases"},
	{"apps: {}", "1:7: apps needs ios, android or both"},
	{"apps: {ios: {id: com.example.shop}}", `1:18: "com.example.shop" is not an app id`},
	{"apps: {ios: [{id: ABCDE12345.a}, {id: abc}]}", `1:39: "abc" is not an app id`},
	{"apps: {ios: {store_id: 1}}", "1:13: this app needs its id"},
	{"apps: {ios: {id: ABCDE12345.a, store_id: shop}}", `1:42: "shop" is not a store id`},
	{android("shop", fingerprint), `3:14: "shop" is not a package name`},
	{android("a.b", "[]"), "3:5: an Android app needs fingerprints"},
	{android("a.b", "14:6D:...:E5"), `4:19: "14:6D:...:E5" is not a fingerprint`},
	{android("a.b", "["+fingerprint+", "+fingerprint[:40]+"]"), "4:86: a fingerprint is a SHA-256 of 32 bytes"},
	{withApps("[p/*]", "{}"), `3:11: "p/*" is not a path`},
	{withApps("[/p/*, !/p/help ]", "{}"), "quotes"},
	{withApps("[/p/*]", "{q: {to: /x, app: true}}"), "4:26: /q is outside apps.paths"},
	{withApps("[/p/*]", "{p/a: {to: /x, app: true, aliases: [a]}}"), "/a is outside apps.paths"},
	{withApps("['!/p/*']", "{p/a: {to: /x, app: true}}"), "/p/a is outside apps.paths"},
	{withApps("[/p/*]", "{}\npatterns: {'/q/{id}': {to: /x, app: true}}"), "is outside apps.paths"},
	{
		withApps("[/p/*]", "{}\n---\n") + withApps("[/q/*]", "{}"),
		"other apps for any host are already given at f.yaml:1:1",
	},
	{"links: {a: {to: /x, app: true}}", "1:26: app: true needs apps"},
	{"links: {a: {to: /x, app: {package: shop}}}", `1:36: "shop" is not a package name`},
	{"links: {a: {to: /x, card: {description: d}}}", "1:21: a card needs a title"},
	{"links: {a: {to: /x, card: {title: t, image: /a.png}}}", "1:45: a card's image is a whole URL"},
	{"links: {a: {to: /x, card: {title: t, image: //e.com/a.png}}}", "1:45: a card's image is a whole URL"},
	{"links: {a: {open: 'shop://a'}}", "1:13: open needs to"},
	{"links: {a: {to: /x, rules: [{when: bot, open: 'shop://a'}]}}", "1:41: open needs to"},
	{"links: {a: {to: /x, open: 'JavaScript:x'}}", "1:27: javascript: destinations are refused"},
	{"links: {a: {to: /x, open: 'shop://${query.a}'}}", "only after the host"},
	{"links: {a: {to: /x, body: b}}", "1:21: use body or a destination"},
	{"links: {a: {body: b, status: 500}}", "1:30: a body has status 200"},
	{"links: {a: {body: b, content_type: json}}", `1:36: "json" is not a content type`},
	{"links: {a: {body: " + strings.Repeat("b", 128<<10+1) + "}}", "128 KiB"},
}

func TestFaults(t *testing.T) {
	for _, c := range faults {
		if _, err := (linkfile.Loader{}).Parse("f.yaml", []byte(c.file)); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100s\ngot  %.300v\nwant %s", c.file, err, c.want)
		}
	}
}

func TestALargeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.yaml")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 128<<20+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := linkfile.Load(path); err == nil || !strings.Contains(err.Error(), "128 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestOneRunReportsEveryFault(t *testing.T) {
	_, err := linkfile.Loader{}.Parse("f.yaml", []byte("links:\n  a: nowhere\n  b: {too: /x}\n---\ndomian: e.com"))
	if all, _ := errors.AsType[linkfile.Errors](err); len(all) != 3 {
		t.Errorf("want 3 faults, got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range faults {
		if len(c.file) < 200 {
			f.Add(c.file)
		}
	}
	f.Add("x-a: &a {to: /x}\nlinks: {a: {<<: *a, tests: [{expect: /x}]}}")
	loader := linkfile.Loader{Compiler: stdvars.Compiler()}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := loader.Parse("f.yaml", []byte(text))
		if err != nil {
			if all, _ := errors.AsType[linkfile.Errors](err); len(all) == 0 || all[0].Line < 1 || all[0].Column < 1 {
				t.Fatalf("a fault without a place: %v", err)
			}
			return
		}
		for _, entry := range set.Entries {
			d := set.Decide(rules.Request{Host: entry.Link.Domain(), Path: rules.EscapeSlug(entry.Link.Slug())})
			leadsOn := d.Status/100 == 3 || d.Kind() == rules.OpenPage
			if leadsOn != (d.Location != "") {
				t.Errorf("%s: %+v", entry.Link, d)
			}
		}
	})
}

func ExampleLoader_Parse() {
	set, _ := linkfile.Loader{}.Parse("links.yaml", []byte("links: {docs: https://example.com/docs}"))
	fmt.Println(set.Decide(rules.Request{Path: "/docs"}).Location)
	// Output: https://example.com/docs
}
