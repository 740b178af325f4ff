package pathset

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// No UTF-8 text holds a surrogate.
const firstSurrogate, lastSurrogate = 0xD800, 0xDFFF

// plainKinds has the characters that witnesses prefer, the best kind first.
var plainKinds = []string{"xyzwvutsrqponmlkjihgfedcba", "1234567890", "/", "-_", "XYZWVUTSRQPONMLKJIHGFEDCBA", ".,~"}

// oddness says how far down plainKinds one must go for a character in the ranges.
func oddness(ranges []rune) int {
	for i, kind := range plainKinds {
		for _, c := range kind {
			if within(ranges, c) {
				return i
			}
		}
	}
	return len(plainKinds)
}

// witness returns a path, as sent, that leads to a state. Where it has the choice
// it varies the characters, so that two captures seldom hold the same text.
func (p *product) witness(at int) string {
	var steps [][]rune
	for ; p.states[at].from >= 0; at = p.states[at].from {
		steps = append(steps, p.states[at].by)
	}
	var path strings.Builder
	chosen := 0
	for _, ranges := range slices.Backward(steps) {
		choices := plainest(ranges)
		c := choices[chosen%len(choices)]
		if len(choices) > 1 {
			chosen++
		}
		switch {
		case c == encodedSlash:
			path.WriteString("%2F")
		case 'a' <= c && c <= 'z' || '/' <= c && c <= '9':
			path.WriteRune(c)
		default:
			path.WriteString((&url.URL{Path: "/" + string(c)}).EscapedPath()[1:])
		}
	}
	return path.String()
}

// plainest returns one or more characters in the ranges.
func plainest(ranges []rune) []rune {
	if len(ranges) == 2 && ranges[0] == ranges[1] {
		return ranges[:1]
	}
	if kind := oddness(ranges); kind < len(plainKinds) {
		return slices.DeleteFunc([]rune(plainKinds[kind]), func(c rune) bool { return !within(ranges, c) })
	}
	for pair := range slices.Chunk(ranges, 2) {
		for c := pair[0]; c <= min(pair[1], pair[0]+0x100); c++ {
			if unicode.IsPrint(c) {
				return []rune{c}
			}
		}
	}
	if first := ranges[0]; first < firstSurrogate || first > lastSurrogate {
		return []rune{first}
	}
	return []rune{ranges[1]}
}
