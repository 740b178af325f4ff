package diff_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/clicks"
	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/diff"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestMain(m *testing.M) {
	randlinks.Seed(600)
	m.Run()
}

var compiler = stdvars.Compiler()

type written struct {
	Domain, Slug string
	Spec         rules.Spec
}

func addLink(t *rapid.T, links []written, tests []string) []written {
	w := written{
		randlinks.One(t, "", "", "go.test"),
		randlinks.One(t, "a", "a", "A", "a/b", "/", "*"),
		*randlinks.Link(t, tests),
	}
	if slices.ContainsFunc(links, func(other written) bool { return other.Domain == w.Domain && other.Slug == w.Slug }) {
		return links
	}
	return append(links, w)
}

func change(t *rapid.T, links []written, tests []string) []written {
	links = slices.Clone(links)
	i := rapid.IntRange(0, len(links)-1).Draw(t, "link")
	spec := &links[i].Spec
	spec.Rules = slices.Clone(spec.Rules)
	randlinks.One(t,
		func() { randlinks.Alter(t, spec) },
		func() { spec.Rules = append(spec.Rules, randlinks.Rule(t, tests)) },
		func() { spec.Rules = rapid.Permutation(spec.Rules).Draw(t, "order") },
		func() { spec.Rules = spec.Rules[min(1, len(spec.Rules)):] },
		func() { links = addLink(t, links, tests) },
		func() { links = slices.Delete(links, i, i+1) },
		func() {
			if links[i].Slug != rules.NotFoundSlug {
				links[i].Slug, spec.Aliases = "renamed", []string{links[i].Slug}
			}
		},
	)()
	return links
}

func compile(t *rapid.T, links []written) (compiled []*rules.Link) {
	for _, w := range links {
		link, err := compiler.Compile(w.Domain, w.Slug, &w.Spec)
		if err != nil {
			t.Fatal(err)
		}
		compiled = append(compiled, link)
	}
	return compiled
}

func TestDiffAgreesWithTheEvaluator(t *testing.T) {
	var equal, different, judged int
	rapid.Check(t, func(t *rapid.T) {
		tests := randlinks.Vocabulary(t)
		var before []written
		for range rapid.IntRange(1, 3).Draw(t, "links") {
			before = addLink(t, before, tests)
		}
		after := change(t, before, tests)
		text, _ := json.Marshal([][]written{before, after})
		oldLinks, newLinks := compile(t, before), compile(t, after)
		result := diff.Compare(compiler, oldLinks, newLinks, randlinks.Present)
		oldTable := rules.NewTable(oldLinks)
		newTable := rules.NewTable(newLinks)
		oldEvaluator := compiler.NewEvaluator()
		newEvaluator := compiler.NewEvaluator()
		encoder := clicks.NewEncoder(compiler)
		for _, d := range result.Differences {
			different++
			r, err := compiler.Request(new(d.Witness.Test()))
			if err != nil {
				t.Fatal(err)
			}
			was := oldEvaluator.Decide(oldTable, r)
			now := newEvaluator.Decide(newTable, r)
			if alike(was, now) || was.Location != d.Before.Location || now.Location != d.After.Location ||
				was.Status != d.Before.Status ||
				now.Status != d.After.Status {
				t.Fatalf("%s\nthe witness of %+v gets %+v and %+v", text, d, was, now)
			}
		}
		if result.Equal() {
			equal++
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "requests"), 0))
		for i := range 200 {
			r := randlinks.Request(random.IntN)
			paths := []string{"/a", "/A", "/a/b", "/", "/a/c", "/a/b/c", "/z", "/a.", "/A/B", "/a,/c"}
			path := random.IntN(len(paths))
			r.Host = []string{"go.test", "else.test"}[random.IntN(2)]
			r.Path = paths[path]
			was := oldEvaluator.Decide(oldTable, &r)
			now := newEvaluator.Decide(newTable, &r)
			if result.Equal() && !alike(was, now) {
				t.Fatalf("%s\nare called equal, but %+v gets %+v and %+v", text, r, was, now)
			}
			if i >= 20 || was.Rule == "" || !usualPath(was.Link, r.Path) {
				continue
			}
			for event := range encoder.Encode(oldEvaluator, &r, &was).Events() {
				err := result.Replay(func(visit func(diff.Click)) (int, error) { visit(event.ForDiff()); return 0, nil })
				if err != nil {
					t.Fatal(err)
				}
				judged += 1 - result.Clicks.Unjudged
				if alike(was, now) && result.Clicks.Changed > 0 || !alike(was, now) && result.Clicks.Same > 0 {
					t.Fatalf("%s\n%+v gets %+v and %+v, but its click counts as %+v", text, r, was, now, result.Clicks.Tally)
				}
			}
		}
	})
	least := 100
	if testing.Short() { // rapid then runs a fifth of the cases
		least /= 5
	}
	if min(equal, different, judged) < least {
		t.Errorf("too few claims were put to the test: %d equal, %d differences, %d clicks", equal, different, judged)
	}
}

func alike(a, b rules.Decision) bool { return a.Status == b.Status && a.Location == b.Location }

// usualPath reports whether the slug was spelled as written, as a replay assumes.
func usualPath(link *rules.Link, path string) bool {
	own := rules.EscapeSlug(link.Slug())
	return path == own || path == "/z" ||
		link.Slug() != "/" && strings.HasPrefix(path, own+"/") && strings.HasSuffix(path, "c")
}
