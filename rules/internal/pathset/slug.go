package pathset

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// forgivenEnds is what rules.Fold drops from the end of a slug.
const forgivenEnds = "/.,;:!)]"

// Exactly returns the one path that is a slug as written. The root's slug is "/".
func Exactly(slug string) *Set { return slugSet(slug, (*automaton).text, endsHere) }

// Spellings returns the paths that are a slug, as written or forgiven. It leaves
// out those that write one of its slashes as %2F.
func Spellings(slug string) *Set {
	s := slugSet(slug, (*automaton).spelling, func(a *automaton) int32 { return a.anyOf(forgivenEnds, accept) })
	s.outline.trailing = true
	return s
}

// Below returns the paths whose first segments are one of a slug's spellings, and
// that go on with a slash. With Spellings, they are what a forward_path slug matches.
func Below(slug string) *Set {
	if loosely(slug) == "" {
		return Matching("/.*")
	}
	return slugSet(slug, (*automaton).spelling, func(a *automaton) int32 {
		return a.anyOf(forgivenEnds[1:], a.oneOf(a.rest(accept), '/'))
	})
}

// ExactlyBelow is Below for the slug as written.
func ExactlyBelow(slug string) *Set {
	if slug == "/" {
		return Below(slug)
	}
	return slugSet(slug, (*automaton).text, func(a *automaton) int32 { return a.oneOf(a.rest(accept), '/') })
}

// Forwarding returns all the paths that a forward_path slug matches.
func Forwarding(slug string) *Set {
	whole, below := Spellings(slug), Below(slug)
	return &Set{
		outline: below.outline,
		build:   func(a *automaton) int32 { return a.either(whole.build(a), below.build(a)) },
	}
}

func endsHere(*automaton) int32 { return accept }

func slugSet(slug string, spell func(*automaton, string, int32) int32, end func(*automaton) int32) *Set {
	return &Set{outline: outlineOfSlug(slug), build: func(a *automaton) int32 {
		return a.oneOf(spell(a, strings.TrimPrefix(slug, "/"), end(a)), '/')
	}}
}

func (a *automaton) text(text string, next int32) int32 {
	for _, c := range slices.Backward([]rune(text)) {
		next = a.oneOf(next, c)
	}
	return next
}

// anyOf reads any number of the characters, however they are spelled.
func (a *automaton) anyOf(characters string, next int32) int32 {
	all := []rune{encodedSlash}
	for _, c := range characters {
		all = append(append(all, c), spelledAs()[string(c)]...)
	}
	again := a.either()
	first := a.oneOf(again, all...)
	a.nodes[again].next = []int32{first, next}
	return again
}

// longestSpelled is the most characters into which one is decomposed.
const longestSpelled = 4

// spelling reads any text that folds and decomposes to the same as the slug.
func (a *automaton) spelling(slug string, next int32) int32 {
	key := []rune(loosely(slug))
	from := make([]int32, len(key)+1)
	from[len(key)] = next
	for i, c := range slices.Backward(key) {
		ways := []int32{a.oneOf(from[i+1], c)}
		for end := i + 1; end <= min(i+longestSpelled, len(key)); end++ {
			if others := spelledAs()[string(key[i:end])]; others != nil {
				ways = append(ways, a.oneOf(from[end], others...))
			}
		}
		from[i] = a.either(ways...)
		// Two accents on one letter can be written in either order.
		a.vague = a.vague || i > 0 && unicode.IsMark(c) && combines(c) && combines(key[i-1])
	}
	return from[0]
}

func combines(c rune) bool { return norm.NFD.PropertiesString(string(c)).CCC() != 0 }

// loosely returns what all the spellings of a text have in common.
func loosely(text string) string { return strings.TrimRight(decompose(text), forgivenEnds) }

func decompose(text string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(text)))
}

// spelledAs has, for a decomposed text, the other characters that stand for it.
var spelledAs = sync.OnceValue(func() map[string][]rune {
	const lastDecomposed = 0x2FA1D
	table := map[string][]rune{}
	for c := range rune(lastDecomposed + 1) {
		text := string(c)
		if !unicode.IsLower(c) && unicode.SimpleFold(c) == c && norm.NFD.IsNormalString(text) {
			continue
		}
		if plain := decompose(text); plain != text {
			table[plain] = append(table[plain], c)
		}
	}
	return table
})
