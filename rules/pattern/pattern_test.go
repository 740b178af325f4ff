package pattern

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func pathOf(sent string) *Path {
	var path Path
	path.Reset(strings.TrimPrefix(sent, "/"))
	return &path
}

// matches has, for each pattern, some paths with their captures joined by spaces, or "no".
var matches = map[string]map[string]string{
	"/blog/{year}/{slug}.html": {
		"/blog/2027/a.html": "2027 a", "/BLOG/2027/A%20b.HTML/": "2027 A%20b",
		"/blog/2027/.html": "no", "/blog/2027/a/b.html": "no", "/blog/2027": "no",
	},
	"/issue/{n:[0-9]+}":       {"/issue/12": "12", "/issue/%31": "%31", "/issue/12a": "no"},
	"/docs/{rest...}":         {"/docs": "", "/docs/a/b/": "a/b/", "/docsa": "no"},
	"/{rest...}/edit":         {"/a/b/edit": "a/b", "/a/b": "no"},
	"/file/{name}.{type}":     {"/file/a.tar.gz": "a.tar gz", "/file/a": "no"},
	"/user/{name}":            {"/user/a%2Fb": "a%2Fb", "/user/": "no", "/user%2Fa": "no"},
	"/v{major:[0-9]+}.{tail}": {"/v1.2.3": "1 2.3", "/vx.2": "no"},
}

func TestMatch(t *testing.T) {
	for text, paths := range matches {
		p := parse(t, text)
		for sent, want := range paths {
			got := "no"
			if captures, ok := p.Match(pathOf(sent)); ok {
				got = strings.Join(captures, " ")
			}
			if got != want {
				t.Errorf("%s on %s: got %q, want %q", text, sent, got, want)
			}
		}
		if _, ok := p.Match(pathOf(p.Example())); !ok {
			t.Errorf("%s does not match its example %s", text, p.Example())
		}
	}
}

func TestATreeOffersEveryPatternThatMatchesAndFewOthers(t *testing.T) {
	var tree Tree
	texts := slices.Sorted(maps.Keys(matches))
	for i := range 1000 {
		texts = append(texts, fmt.Sprintf("/other%d/{name}", i))
	}
	for _, text := range texts {
		if err := tree.Add(parse(t, text)); err != nil {
			t.Fatal(err)
		}
	}
	for number, text := range texts {
		for sent, want := range matches[text] {
			offered := tree.AppendCandidates(nil, pathOf(sent))
			if want != "no" && !slices.Contains(offered, number) || len(offered) > 3 {
				t.Errorf("%s: got %v, and %s is number %d", sent, offered, text, number)
			}
		}
	}
}

func TestATreeRefusesTooManyPatternsThatItCannotTellApart(t *testing.T) {
	var tree Tree
	for i := range MaxAlike + 1 {
		err := tree.Add(parse(t, fmt.Sprintf("/{name}.%d", i)))
		if (err != nil) != (i == MaxAlike) {
			t.Fatalf("pattern %d: %v", i+1, err)
		}
	}
}

func TestTheMoreSpecificPatternRanksFirst(t *testing.T) {
	ranked := []string{"/a/b/{x}", "/a/{x}.html", "/a/{x:[0-9]+}", "/a/{x}", "/a/{x...}", "/{x}/b", "/{x...}"}
	for i := range len(ranked) - 1 {
		if Compare(parse(t, ranked[i]), parse(t, ranked[i+1])) >= 0 {
			t.Errorf("%s does not rank above %s", ranked[i], ranked[i+1])
		}
	}
	longer, shorter := parse(t, "/{x}.html"), parse(t, "/{x}.js")
	if Compare(longer, shorter) != 0 || BreakTie(longer, shorter) >= 0 {
		t.Error("more literal text does not break a tie")
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"/{a", "/{}", "/{a}/{a}", "/{a...}/{b...}", "/{a:[}"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
