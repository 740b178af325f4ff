package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

func load(t testing.TB, files ...[]byte) (sets []*linkfile.Set, links []*rules.Link) {
	t.Helper()
	for _, file := range files {
		set, err := linkfile.Loader{Compiler: compiler}.Parse("links.yaml", file)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range set.Entries {
			links = append(links, entry.Link)
		}
		sets = append(sets, set)
	}
	return sets, links
}

func TestDifferences(t *testing.T) {
	const split = "split: [{to: /x, weight: %d}, {to: /y, weight: %d}]"
	ruled := func(when, settings string) string {
		return "a: {to: /x, rules: [{when: " + when + ", to: /y}], " + settings + "}"
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"map and expression":    {ruled("{os: [ios, android]}", "title: A"), ruled(`'os == "android" || os == "ios"'`, "tags: [b]"), ""},
		"clock and hour":        {ruled("{clock: '18:00-24:00'}", ""), ruled("hour > 17", ""), ""},
		"zones that agree":      {ruled("hour > 17", "timezone: Europe/Paris"), ruled("hour > 17", "timezone: Europe/Berlin"), ""},
		"order of an offer":     {ruled("{language: de}", "languages: [en, de]"), ruled("{language: de}", "languages: [de, en]"), ""},
		"order of referrers":    {ruled("{referrer: [a.com, b.de]}", ""), ruled("{referrer: [b.de, m.a.com, a.com]}", ""), ""},
		"offer with a fallback": {"a: {to: '/x/${language:-en}', languages: [en, de]}", "a: {to: '/x/${language:-en}', languages: [de, en]}", ""},
		"first on offer":        {"a: {to: '/x/${language}', languages: [en, de]}", "a: {to: '/x/${language}', languages: [de, en]}", "a: everyone: /x/en > /x/de\n"},
		"region of a script":    {ruled("{language: zh-Hant}", ""), ruled("{language: [zh-HK, zh-Hant]}", ""), ""},
		"scaled weights":        {"a: {" + fmt.Sprintf(split, 1, 3) + "}", "a: {" + fmt.Sprintf(split, 25, 75) + "}", ""},
		"slug and alias":        {"a: {to: /x, aliases: [b]}", "b: {to: /x, aliases: [a]}", ""},
		"no query to an app":    {"a: {to: 'app:x'}", "a: {to: 'app:x', forward_query: false}", ""},

		"one country":      {ruled("{os: android, country: DE}", ""), ruled("{os: android, country: [DE, AT]}", ""), "a: Android in AT: /x > /y\n"},
		"weights":          {"a: {" + fmt.Sprintf(split, 50, 50) + "}", "a: {" + fmt.Sprintf(split, 80, 20) + "}", "a: visitors, buckets 50 to 80: /y > /x\n"},
		"lost alias":       {"a: {to: /x, aliases: [b]}", "a: /x", "b: everyone: /x > \n"},
		"forward_query":    {"a: /x", "a: {to: /x, forward_query: [utm_*]}", "a: everyone: /x?other=1 > /x\n"},
		"forward_path":     {"a: /x", "a: {to: /x, forward_path: true}", "a: everyone, at paths below the slug:  > /x/no-such-link-7f3a\n"},
		"pattern":          {"a: /x", ruled(`'header("X") matches "^v[0-9]+$"'`, ""), "a: visitors, header(\"X\") matches \"^v[0-9]+$\": /x > /y\n"},
		"never matches":    {"a: /x", ruled(`'len(os) > 99'`, ""), "a?\n"},
		"no such referrer": {ruled(`'referrer != ""'`, ""), ruled(`'referrer != "" && referrer_url != ""'`, ""), "a?\n"},
		"ambiguity":        {"ab: /x", "ab: /x, AB: /x", "AB: everyone, at other spellings of the slug: /x > \n"},
		"new hash": {"a: {" + fmt.Sprintf(split, 1, 1) + "}", "b: {aliases: [a], " + fmt.Sprintf(split, 1, 1) + "}",
			"b: visitors, buckets 0 to 50:  > /x\nb: visitors, buckets 50 to 100:  > /y\n" +
				"a: visitors, buckets 0 to 50, buckets 50 to 100 of the other link: /x > /y\na: visitors, buckets 50 to 100, buckets 0 to 50 of the other link: /y > /x\n"},
	} {
		t.Run(name, func(t *testing.T) {
			_, before := load(t, []byte("links: {"+c.before+"}"))
			_, after := load(t, []byte("links: {"+c.after+"}"))
			result := diff.Compare(compiler, before, after, randlinks.Present)
			var got strings.Builder
			for _, d := range result.Differences {
				fmt.Fprintf(&got, "%s: %s: %s > %s\n", d.Link, d.Who, d.Before.Location, d.After.Location)
			}
			for _, doubt := range result.Unproven {
				fmt.Fprintf(&got, "%s?\n", doubt.Link)
			}
			if got.String() != c.want {
				t.Errorf("got\n%swant\n%s", &got, c.want)
			}
		})
	}
}

func TestPasswordIsBehaviour(t *testing.T) {
	locked := func(hash string) []*rules.Link {
		_, links := load(t, []byte("links: {a: {to: /x, password_hash: '"+hash+"'}}"))
		return links
	}
	_, open := load(t, []byte("links: {a: /x}"))
	first := locked(passhash.Hash("one"))
	second := locked(passhash.Hash("two"))
	if d := diff.Compare(compiler, first, open, randlinks.Present).Differences; len(d) != 1 || !d[0].Before.Protected ||
		d[0].After.Protected {
		t.Errorf("removing the password gives %+v", d)
	}
	if d := diff.Compare(compiler, first, second, randlinks.Present).Differences; len(d) != 1 ||
		d[0].Note != "password_hash differs" {
		t.Errorf("changing the password gives %+v", d)
	}
}
