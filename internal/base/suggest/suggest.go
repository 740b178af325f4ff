// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps the edit distance cheap; nobody mistypes a longer name.
const longestWord = 64

// Closest returns the candidate that word is most likely a typo of, or "" if none is close.
func Closest(word string, candidates []string) string {
	if len(word) > longestWord {
		return ""
	}
	word = strings.ToLower(word)
	best, maxDistance := "", min(utf8.RuneCountInString(word)/2, 3)
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); d <= maxDistance {
			best = candidate
			maxDistance = d - 1 // only a closer one replaces it
		}
	}
	return best
}

// Hint returns the end of an error message: the closest candidate or, if there
// is none and the choice is short, all of them.
func Hint(word string, candidates []string) string {
	if best := Closest(word, candidates); best != "" {
		return Mean(best)
	}
	if len(candidates) == 0 || len(candidates) > 24 {
		return ""
	}
	return "; use one of " + strings.Join(candidates, ", ")
}

// Mean returns the end of an error message that proposes word.
func Mean(word string) string { return fmt.Sprintf("; did you mean %q?", word) }
