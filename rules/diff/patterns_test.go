package diff_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/diff"
)

func compareFiles(t testing.TB, before, after string) *diff.Result {
	_, oldLinks := load(t, []byte(before))
	_, newLinks := load(t, []byte(after))
	return diff.Compare(compiler, oldLinks, newLinks, randlinks.Present)
}

func TestChangesToPatterns(t *testing.T) {
	const (
		equal    = "equal"
		unproven = "unproven"
		blog     = "patterns:\n  /blog/{year}/{slug}.html: /p/${path.slug}?y=${path.year}\n"
		one      = "patterns:\n  /a/{x}: /one\n"
	)
	// want is the first witness, if the files differ.
	for name, c := range map[string]struct{ before, after, want string }{
		"renamed captures":    {blog, strings.NewReplacer("year", "y", "slug", "s").Replace(blog), equal},
		"swapped captures":    {"patterns:\n  /{a}/{b}: /${path.a}", "patterns:\n  /{b}/{a}: /${path.a}", "/b/a"},
		"reordered":           {one + "  /{y}/b: /two", "patterns:\n  /{y}/b: /two\n  /a/{x}: /one", equal},
		"priority":            {one + "  /{y}/b: /two", one + "  /{y}/b: {to: /two, priority: 1}", "/a/b"},
		"idle priority":       {one + "  /b/{y}: /two", one + "  /b/{y}: {to: /two, priority: 1}", equal},
		"narrowed":            {one, "patterns:\n  /a/{x:[a-z]+}: /one", "/a/1"},
		"split in two":        {"patterns:\n  /{x:a|b}: /p/${path.x}", "patterns:\n  /{x:a}: /p/${path.x}\n  /{y:b}: /p/${path.y}", equal},
		"redundant":           {one, one + "  /a/{n:[0-9]+}: /one", equal},
		"whole path":          {"patterns:\n  /{r...}: /n/${path.r}", "patterns:\n  /{r...}: /n/${path}", equal},
		"path in a slug":      {"links: {a: /n/a}", "links: {a: '/n/${path}'}", "/a."},
		"slug added":          {one, one + "links: {a/b: /two}", "/a/b"},
		"slug in the way":     {one + "links: {a/x: /two}", "patterns:\n  /a/{x}: /three\nlinks: {a/x: /two}", "/a/x-other"},
		"slug that is spare":  {"patterns:\n  /{r...}: /one\nlinks: {a/b: /one}", "patterns:\n  /{r...}: /one", equal},
		"shut out":            {"links: {a: /one}\n---\ndomain: go.test\nnot_found: /two", "links: {a: /one}\n---\ndomain: go.test\nnot_found: /two\npatterns:\n  /{x}: /two", "https://go.test/a"},
		"slug that is beaten": {"patterns:\n  /{r...}: {to: /one, priority: 1}\nlinks: {a: /two}", "patterns:\n  /{r...}: {to: /one, priority: 1}\n  /a: /two", "/a"},
		"slug as a pattern":   {"links: {docs: {to: /d/, forward_path: true}}", "patterns:\n  /docs/{r...}: /d/${path.r}", "/docs/,"},
		"rest dropped":        {"patterns:\n  /d/{r...}: {forward_path: true, rules: [{when: bot, to: /b}]}", "patterns:\n  /d/{r...}: {forward_path: true, rules: [{when: bot, to: /b, forward_path: false}]}", "/d/r"},
		"slug's rest dropped": {"links: {d: {forward_path: true, rules: [{when: bot, to: /b}]}}", "links: {d: {forward_path: true, rules: [{when: bot, to: /b, forward_path: false}]}}", "/d/no-such-link-7f3a"},
		"refused dots":        {"patterns:\n  /a{x}/b: /one", "patterns:\n  /a{x}/b: {to: /one, rules: [{when: bot && !bot, to: '/${path.x}'}]}", "/a../b"},
		"word boundary":       {one, one + `  /a/{y:\bb}: /one`, unproven},
		"untouched boundary":  {one + `  /b/{y:\bb}: /one`, "patterns:\n  /a/{z}: /one\n" + `  /b/{y:\bb}: /one`, equal},
	} {
		t.Run(name, func(t *testing.T) {
			result, got := compareFiles(t, c.before, c.after), unproven
			if result.Equal() {
				got = equal
			} else if len(result.Differences) > 0 {
				got = result.Differences[0].Witness.URL
			}
			if got != c.want || got != unproven && len(result.Unproven) > 0 {
				t.Errorf("got %s, want %s\n%+v\n%+v", got, c.want, result.Differences, result.Unproven)
			}
		})
	}
}

func drawAnswer(t *rapid.T, slug string) rules.Spec {
	destinations := []string{"/n", "/n", "/n/", "/m", "/n/${path}"}
	for _, capture := range []string{"c0", "c1"} {
		if strings.Contains(slug, "{"+capture) {
			destinations = append(destinations, "/n/${path."+capture+"}")
		}
	}
	spec := rules.Spec{Pattern: rules.KeyOf(slug) == rules.PatternsKey, To: randlinks.One(t, destinations...)}
	forwards := (!spec.Pattern || strings.Contains(slug, "...")) && randlinks.One(t, false, true)
	spec.ForwardPath = forwards
	if spec.Pattern || forwards && slug != rules.NotFoundSlug {
		spec.Priority = randlinks.One(t, 0, 0, 0, 1)
	}
	spec.Disabled = randlinks.One(t, 0, 0, 0, 0, 0, 1) == 1
	return spec
}

func addOverlapping(t *rapid.T, links []written) []written {
	w := written{Domain: randlinks.One(t, "", "", "go.test"), Slug: randlinks.One(t, "a", "A", "a/b", "a.1", "/", "*")}
	if randlinks.One(t, true, true, false) {
		w.Slug = randlinks.DrawPattern(t).Text
	}
	w.Spec = drawAnswer(t, w.Slug)
	if slices.ContainsFunc(links, func(other written) bool { return other.Domain == w.Domain && other.Slug == w.Slug }) {
		return links
	}
	return append(links, w)
}

func changeOverlapping(t *rapid.T, links []written) []written {
	links = slices.Clone(links)
	i := rapid.IntRange(0, len(links)-1).Draw(t, "link")
	w := &links[i]
	randlinks.One(t,
		func() { links = addOverlapping(t, links) },
		func() { links = slices.Delete(links, i, i+1) },
		func() { w.Spec = drawAnswer(t, w.Slug) },
		func() {
			w.Slug = strings.ReplaceAll(w.Slug, "{c", "{d")
			w.Spec.To = strings.ReplaceAll(w.Spec.To, "path.c", "path.d")
		},
	)()
	return links
}

func TestDiffOfPatternsAgreesWithTheEvaluator(t *testing.T) {
	var equal, different, judged, unproven int
	oldEvaluator, newEvaluator := compiler.NewEvaluator(), compiler.NewEvaluator()
	encoder := clicks.NewEncoder(compiler)
	rapid.Check(t, func(t *rapid.T) {
		var before []written
		for range rapid.IntRange(1, 4).Draw(t, "links") {
			before = addOverlapping(t, before)
		}
		after := changeOverlapping(t, before)
		text, _ := json.Marshal([][]written{before, after})
		oldLinks, newLinks := compile(t, before), compile(t, after)
		oldTable, newTable := rules.NewTable(oldLinks), rules.NewTable(newLinks)
		result := diff.Compare(compiler, oldLinks, newLinks, randlinks.Present)
		for _, d := range result.Differences {
			different++
			r := &rules.Request{Host: d.Witness.Host, Path: d.Witness.Path}
			r.Path, r.Query, _ = strings.Cut(r.Path, "?")
			if alike(oldEvaluator.Decide(oldTable, r), newEvaluator.Decide(newTable, r)) {
				t.Fatalf("%s\nthe witness of %+v shows nothing", text, d)
			}
		}
		if result.Equal() {
			equal++
		} else if len(result.Differences) == 0 {
			unproven++
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "requests"), 0))
		for i := range 300 {
			r := randlinks.Request(random.IntN)
			r.Host = []string{"go.test", "else.test"}[random.IntN(2)]
			r.Path = randlinks.Path(random.IntN)
			if i >= 200 {
				r.Path += []string{".", "..", "...1", "%2F", "%61"}[random.IntN(5)]
			}
			was, now := oldEvaluator.Decide(oldTable, &r), newEvaluator.Decide(newTable, &r)
			if result.Equal() && !alike(was, now) && !isCleaned(oldTable, &r) && !isCleaned(newTable, &r) {
				t.Fatalf("%s\nare called equal, but %s%s gets %+v and %+v", text, r.Host, r.Path, was, now)
			}
			if i >= 6 || was.Rule == "" || !was.Link.IsPattern() {
				continue
			}
			for event := range encoder.Encode(oldEvaluator, &r, &was).Events() {
				err := result.Replay(func(visit func(diff.Click)) (int, error) { visit(event.ForDiff()); return 0, nil })
				if err != nil {
					t.Fatal(err)
				}
				judged += 1 - result.Clicks.Unjudged
				if alike(was, now) && result.Clicks.Changed > 0 || !alike(was, now) && result.Clicks.Same > 0 {
					t.Fatalf("%s\n%s%s gets %+v and %+v, but counts as %+v", text, r.Host, r.Path, was, now, result.Clicks.Tally)
				}
			}
		}
	})
	if min(equal, different, judged) < 20 || unproven > equal/4 {
		t.Errorf("%d equal, %d differences, %d clicks judged, %d unproven", equal, different, judged, unproven)
	}
}

// BenchmarkPatterns checks 10,000 patterns, and compares them with a copy in which each has changed.
func BenchmarkPatterns(b *testing.B) {
	var file strings.Builder
	file.WriteString("domain: go.test\npatterns:\n  /{rest...}: https://a.test/${path}\n")
	for i := range 2500 {
		fmt.Fprintf(&file, "  /docs%d/{rest...}: https://a.test/%[1]d/${path.rest}\n", i)
		fmt.Fprintf(&file, "  /blog/%d/{rest}.html: https://a.test/${path.rest}\n", i)
		fmt.Fprintf(&file, "  /issue/p%d-{rest:[0-9]+}: /docs%[1]d/${path.rest}\n", i)
		fmt.Fprintf(&file, "  /shop/{rest}/item%d: https://a.test/?l=${path.rest}\n", i)
	}
	sets, before := load(b, []byte(file.String()))
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			if warnings := analysis.CheckAt(sets[0], randlinks.Present); len(warnings) > 0 {
				b.Fatal(warnings[0])
			}
		}
	})
	for name, change := range map[string][2]string{"edited": {"a.test", "b.test"}, "renamed": {"rest", "tail"}} {
		_, after := load(b, []byte(strings.ReplaceAll(file.String(), change[0], change[1])))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				result := diff.Compare(compiler, before, after, randlinks.Present)
				if len(result.Unproven) > 0 || result.Equal() != (name == "renamed") {
					b.Fatalf("%d differences; unproven: %.300v", len(result.Differences), fmt.Sprint(result.Unproven))
				}
			}
		})
	}
}

// isCleaned reports whether a request finds its link only without its debris. diff does not compare those.
func isCleaned(table *rules.Table, r *rules.Request) bool {
	found, _ := rules.Candidates(table, r.Host, r.Path)
	return len(found) > 0 && found[0].Cleaned
}
