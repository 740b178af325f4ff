package pathset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/turnout-edge/turnout/internal/testkit/randlinks"
	"github.com/turnout-edge/turnout/rules/internal/pathset"
	"github.com/turnout-edge/turnout/rules/pattern"
)

func TestMain(m *testing.M) {
	randlinks.Seed(500)
	m.Run()
}

func of(t rapid.TB, text string) *pathset.Set {
	p, err := pattern.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return pathset.Of(p)
}

func TestClassesAgreeWithANaiveMatcher(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := randlinks.DrawPattern(t)
		others := rapid.SliceOfN(rapid.Custom(randlinks.DrawPattern), 1, 4).Draw(t, "others")
		var sets []*pathset.Set
		for _, other := range others {
			sets = append(sets, of(t, other.Text))
		}
		matching := func(path string) (in []int) {
			for i, other := range others {
				if _, ok := other.Match(path); ok {
					in = append(in, i)
				}
			}
			return in
		}
		set := of(t, whole.Text)
		classes, complete := pathset.Classes(set, sets)
		if !complete {
			t.Fatalf("gave up on %s", whole.Text)
		}
		near := pathset.NewIndex(sets).Near(set)
		for _, class := range classes {
			for _, path := range class.Paths {
				if _, ok := whole.Match(path); !ok || !slices.Equal(matching(path), class.In) {
					t.Fatalf("%s is not in the class %v of %s", path, class.In, whole.Text)
				}
			}
			if slices.ContainsFunc(class.In, func(i int) bool { return !slices.Contains(near, i) }) {
				t.Fatalf("%s overlaps %v, but the index gives %v", whole.Text, class.In, near)
			}
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "paths"), 0))
		for range 100 {
			path := randlinks.Path(random.IntN)
			_, matches := whole.Match(path)
			listed := slices.ContainsFunc(classes, func(c pathset.Class) bool { return slices.Equal(c.In, matching(path)) })
			if matches != set.Holds(path) || matches && !listed {
				t.Fatalf("%s is misplaced among the classes of %s", path, whole.Text)
			}
		}
	})
}

func TestOverlapAndCover(t *testing.T) {
	for _, c := range []struct {
		a, b             string
		overlap, covered pathset.Answer
	}{
		{"/a/{n:[0-9]+}", "/A/{x}", pathset.Yes, pathset.Yes},
		{"/a/{n:[0-9]*}", "/a", pathset.No, pathset.No},
		{"/{n:[0-9]+}", "/{n:[a-z]+}", pathset.No, pathset.No},
		{"/docs", "/docs/{rest...}", pathset.Yes, pathset.Yes},
		{"/{x}", "/{x:.+}", pathset.Yes, pathset.Yes},
		{`/{x:\.\.}`, "/{x}", pathset.No, pathset.Yes},
		{`/{x:a\bb}`, "/{x:ab}", pathset.Unknown, pathset.Unknown},
		{"/{x:[ab]*a[ab]{20}}", "/{x:[ab]+}", pathset.Unknown, pathset.Unknown},
	} {
		_, overlap := pathset.Overlap(of(t, c.a), of(t, c.b))
		_, covered := pathset.Covered(of(t, c.a), []*pathset.Set{of(t, c.b)})
		if overlap != c.overlap || covered != c.covered {
			t.Errorf("%s and %s: overlap %v, covered %v; want %v and %v", c.a, c.b, overlap, covered, c.overlap, c.covered)
		}
	}
}

func TestASlugHoldsItsForgivenSpellings(t *testing.T) {
	set := pathset.Forwarding("Straße/é")
	for path, want := range map[string]bool{
		"/strasse/%C3%89": true, "/STRA%C3%9FE/e%CC%81).": true, "/strasse/%C3%A9,/x/y": true,
		"/strasse/e": false, "/strasse/%C3%A9x": false, "/strasse/%C3%A9/../x": false,
	} {
		if set.Holds(path) != want {
			t.Errorf("holds %s: want %v", path, want)
		}
	}
}
