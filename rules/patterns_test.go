package rules_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

type rankedPattern struct {
	randlinks.Pattern
	priority int
}

// order is what the manual says decides, as a list that sorts the best first.
func (p rankedPattern) order() []int {
	end := -1
	if p.HasRest {
		end = 5
	}
	return slices.Concat([]int{-p.priority}, p.Kinds, []int{end})
}

func TestPatternsAgreeWithANaiveMatcher(t *testing.T) {
	compiler, _ := rules.NewCompiler()
	contested := 0
	rapid.Check(t, func(t *rapid.T) {
		byText := map[string]rankedPattern{}
		var links []*rules.Link
		for range rapid.IntRange(1, 8).Draw(t, "patterns") {
			p := rankedPattern{randlinks.DrawPattern(t), randlinks.One(t, 0, 0, 0, 1, -1)}
			link, err := compiler.Compile("", p.Text, &rules.Spec{Pattern: true, Priority: p.priority, To: "/x"})
			if err != nil {
				t.Fatal(err)
			}
			if _, taken := byText[p.Text]; !taken {
				byText[p.Text] = p
				links = append(links, link)
			}
		}
		table := rules.NewTable(links)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "paths"), 0))
		for range 100 {
			path := randlinks.Path(random.IntN)
			if strings.Contains(path, "//") { // debris, which the naive matcher does not clean
				continue
			}
			var matching []rankedPattern
			for _, p := range byText {
				if _, ok := p.Match(path); ok {
					matching = append(matching, p)
				}
			}
			found, _ := rules.Candidates(table, "", path)
			outranked, _ := rules.Outranked(table, "", path)
			if len(found)+len(outranked) != len(matching) {
				t.Fatalf("%s matches %v and %v, want %v", path, found, outranked, matching)
			}
			if len(found) == 0 {
				continue
			}
			contested += len(outranked)
			winner := byText[found[0].Link.Slug()]
			for _, other := range matching {
				if slices.Compare(other.order(), winner.order()) < 0 {
					t.Fatalf("at %s, %s beats %s", path, winner.Text, other.Text)
				}
			}
			want, _ := winner.Match(path)
			if !slices.EqualFunc(found[0].Captures, want,
				func(c rules.Capture, value string) bool { return c.Value == value }) {
				t.Fatalf("at %s, %s captures %v, want %q", path, winner.Text, found[0].Captures, want)
			}
		}
	})
	if contested < 20 {
		t.Errorf("patterns met only %d times", contested)
	}
}

func TestAnExplanationNamesCapturesAndThoseBeaten(t *testing.T) {
	set := parse(t, `
links: {docs: {to: /d, forward_path: true}}
patterns: {"/docs/{page}": /p, "/{rest...}": {to: /r, priority: -1}}`)
	_, steps := set.Compiler.NewEvaluator().Explain(set.Table, &rules.Request{Path: "/docs/A%20b"})
	const want = `page is "A%20b"; it beats /{rest...}, which has a lower priority; it beats docs`
	if got := ruletest.FormatSteps(steps); !strings.Contains(got, "link /docs/{page}\n") || !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func manyPatterns(count int, format string) string {
	var text strings.Builder
	text.WriteString("patterns:\n")
	for i := range count {
		fmt.Fprintf(&text, "  "+format+": https://example.com/%[1]d/${path.x}\n", i)
	}
	return text.String()
}

func TestFaultsOfPatterns(t *testing.T) {
	one := func(pattern, link string) string { return "patterns:\n  " + pattern + ": " + cmp.Or(link, "/x") }
	for file, want := range map[string]string{
		one("/a/{x", ""):                            "2:3: a { is not closed",
		one("/a/{}", ""):                            "needs a name",
		one("/{x}/{x}", ""):                         `two captures are named "x"`,
		one("/{x...}/{y...}", ""):                   "at most one",
		one("/{x:(?!a)}", ""):                       "the expression of {x}",
		one("/{x:a{999}b{999}}", ""):                "too large",
		one("/{x:a*}-{y}", ""):                      "must not match empty text",
		one("/a?b={x}", ""):                         "use a rule on query",
		one("/", ""):                                "put / under links",
		one("/{year}", "/${path.yaer}"):             `did you mean "year"`,
		one("/{x}", "https://${path.x}.example/"):   "only after the host",
		one("/{x}", "https://example.com${path}"):   "only after the host",
		one("/{x}", "/a/../${path.x}"):              ".. segment",
		one("/{x}", "{to: /x, aliases: [b]}"):       "cannot have aliases",
		one("/{x}", "{to: /x, priority: high}"):     "not a whole number",
		"links:\n  a: /${path.x}":                   "needs a pattern",
		"patterns:\n  /{x}: /a\n  '{x}': /b":        "already given at",
		"domain: []":                                "from 1 to 100",
		"domain: [a.example, 'https://b.example/']": `did you mean "b.example"`,
		manyPatterns(129, "/a/{x:[0-9]+-%d}"):       "130:3: more than 128 patterns",
	} {
		if _, err := (linkfile.Loader{}).Parse("f.yaml", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s\ngot %v, want %s", file, err, want)
		}
	}
}

func FuzzCaptures(f *testing.F) {
	set := parse(f, `
patterns:
  /web/{a}-{rest...}: https://e.com/in/${path.a}${path.rest}/.${path.a}?q=${path.rest}&tag=ours#${path}
  /own{rest...}: /${path.rest}
  /app{rest...}: app:${path.rest}`)
	for _, seed := range []string{"/x-y", "/.-", "/.-.", "/x-/../y", "/x-%2e%2e/", "//other.example", "/\\o", "/x-&tag=b#c", "/%-2e%2e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		for _, start := range []string{"/web", "/own", "/app"} {
			location := set.Decide(rules.Request{Path: start + rest}).Location
			if location == "" {
				continue
			}
			// A stray % is the visitor's own, and browsers pass it on.
			got, err := url.Parse(strings.ReplaceAll(location, "%", "%25"))
			if err != nil {
				t.Fatalf("%q: %v", location, err)
			}
			dots := strings.NewReplacer("%2e", ".", "%2E", ".", `\`, "/").Replace(got.Path)
			sound := !slices.Contains(strings.Split(dots, "/"), "..")
			switch start {
			case "/web":
				sound = sound && got.Scheme+got.Host == "httpse.com" && strings.HasPrefix(got.Path, "/in/") &&
					strings.Count(got.RawQuery, "&") == 1 && strings.HasSuffix(got.RawQuery, "&tag=ours")
			case "/own":
				sound = sound && got.Scheme+got.Host+got.RawQuery+got.Fragment == "" && !strings.HasPrefix(dots, "//")
			default:
				sound = sound && got.Scheme == "app" && got.Host+got.RawQuery+got.Fragment == ""
			}
			if !sound {
				t.Errorf("%q went to %q", start+rest, location)
			}
		}
	})
}

// BenchmarkPatterns is a hit among 10 patterns and among 10,000. The requests go to
// 10 of the patterns, or to 1,000, which no longer fit the processor's cache.
func BenchmarkPatterns(b *testing.B) {
	for _, shape := range []struct{ name, pattern, path string }{
		{"rest", "/docs/v1/s%d/{x...}", "/docs/v1/s%d/a/b"},
		{"mixed", "/p%d-{x}.html", "/p%d-a.html"},
		{"expression", "/s%d/{x:[0-9]+}", "/s%d/123"},
	} {
		for _, size := range []struct{ asked, patterns int }{{10, 10}, {10, 10_000}, {1000, 10_000}} {
			set := parse(b, manyPatterns(size.patterns, shape.pattern))
			requests := make([]rules.Request, size.asked)
			for i := range requests {
				requests[i].Path = fmt.Sprintf(shape.path, i*7919%size.patterns)
			}
			b.Run(fmt.Sprintf("%s/%d-of-%d", shape.name, size.asked, size.patterns), func(b *testing.B) {
				e := set.Compiler.NewEvaluator()
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if e.Decide(set.Table, &requests[i%len(requests)]).Location == "" {
						b.Fatal("no pattern matched")
					}
				}
			})
		}
	}
}
