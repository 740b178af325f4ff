// Package debris undoes what chat and mail programs do to a link's path.
package debris

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"

	"github.com/turnout-edge/turnout/rules/location"
)

const (
	// maxPath is the longest path that is cleaned: a slug with every byte encoded, and a query.
	maxPath = 4 << 10
	// emojiSelector asks for the coloured form of the character before it.
	emojiSelector = '\uFE0F'
	keycap        = '\u20E3'
	// maxSteps is how many characters of debris are taken off one by one, each for a look-up.
	maxSteps = 3
	// turkishLetters show that a capital I may stand for ı.
	turkishLetters = "İıÇĞÖŞÜ"
)

// Clean returns the slugs that may have been meant by a path that no slug has, the
// likeliest first, and the query that the path holds. The path is as sent, without
// its leading slash, and asSent is that decoded. A path with no debris gives none, and allocates nothing.
func Clean(path, asSent string) (slugs []string, query string) {
	if path == "" || len(path) > maxPath || isPlain(asSent) {
		return nil, ""
	}
	path, query = cutQuery(path)
	slug := strings.TrimLeftFunc(location.UnescapePath(path), func(r rune) bool { return r == '/' || isBlank(r) })
	slug = closingEntities.ReplaceAllString(norm.NFC.String(slug), "")
	guesses := shortenings(slug)
	slug = closingSmiley.ReplaceAllString(slug, "")
	trimmed := strings.TrimRightFunc(slug, isDebris)
	bare := strings.TrimRightFunc(strings.Map(withoutMarks, trimmed), isDebris)
	guesses = append(guesses, trimmed, bare, withSelectors(bare))
	if strings.ContainsAny(trimmed, turkishLetters) {
		guesses = append(guesses, strings.ToLowerSpecial(unicode.TurkishCase, trimmed))
	}
	guesses = append(guesses, withoutLastEmoji(lastResorts.Replace(bare)), withoutLastEmoji(trimmed))
	for _, guess := range guesses {
		if guess != "" && guess != asSent && !slices.Contains(slugs, guess) {
			slugs = append(slugs, guess)
		}
	}
	return slugs, query
}

// Encode writes a slug from Clean as a path, as far as it can in the visitor's own encoding. It
// fails where a %2F would turn into a slash.
func Encode(slug, asSent string) (path string, ok bool) {
	asSent = strings.TrimLeft(asSent, "/")
	end := 0
	for i := 0; i < len(slug) && end < len(asSent); i++ {
		_, width := location.DecodeByte(asSent[end:])
		end += width
	}
	if location.UnescapePath(asSent[:end]) == slug {
		return asSent[:end], true
	}
	return (&url.URL{Path: slug}).EscapedPath(), !strings.Contains(strings.ToUpper(asSent), "%2F")
}

// isPlain spares all further work to the paths that patterns take, and to the made-up ones of a scan.
func isPlain(decoded string) bool {
	first, _ := utf8.DecodeRuneInString(decoded)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(decoded, "/"))
	return first != '/' && !isBlank(first) && !isDebris(last) && !strings.Contains(decoded, "//") &&
		!strings.ContainsFunc(decoded, mayBeChanged) && norm.NFC.QuickSpanString(decoded) == len(decoded)
}

// mayBeChanged reports whether Clean could change a character wherever it stands.
func mayBeChanged(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '&' || r == '?'
	}
	return !unicode.In(r, unicode.L, unicode.N, unicode.Mc) || isInvisible(r) || strings.ContainsRune(turkishLetters, r)
}

// queryStart finds an encoded ?, or an & that a parameter follows. So the & of a
// slug such as q&a is left alone.
var queryStart = regexp.MustCompile(`(?i)%3F|&(amp;)?[\w.-]+=`)

func cutQuery(path string) (before, query string) {
	at := queryStart.FindStringIndex(path)
	switch {
	case at == nil:
		return path, ""
	case path[at[0]] == '&':
		return path[:at[0]], strings.ReplaceAll(path[at[0]:], "&amp;", "&")[1:]
	}
	query = path[at[1]:]
	if !strings.Contains(query, "=") { // the whole query was encoded, not only its ?
		query = location.UnescapePath(query)
	}
	return path[:at[0]], query
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || isInvisible(r) }

// isInvisible includes the blank of Braille, and the mark that stands for a pasted picture.
func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) || r == '\u2800' || r == '\uFFFC'
}

// isDebris reports whether a character may be a part of the text around a link.
// Those that random slugs and emoji end in are not.
func isDebris(r rune) bool {
	return isBlank(r) || strings.ContainsRune("<>|`^~～＞´", r) || unicode.IsPunct(r) && !strings.ContainsRune("-_%@", r)
}

// shortenings returns the slug, and then the slug without one character of debris
// after another. So a slug that really ends in such a character wins.
func shortenings(slug string) []string {
	all := []string{slug}
	for range maxSteps {
		last, width := utf8.DecodeLastRuneInString(slug)
		if width == 0 || !isDebris(last) {
			break
		}
		slug = slug[:len(slug)-width]
		all = append(all, slug)
	}
	return all
}

// withoutLastEmoji drops the emoji that follow a word. A slug of emoji alone is
// left whole, since a part of it could be another link.
func withoutLastEmoji(slug string) string {
	isSymbol := func(r rune) bool {
		return isDebris(r) || r >= utf8.RuneSelf && unicode.IsSymbol(r) || r == '^' || r == emojiSelector || r == keycap
	}
	word := strings.TrimRightFunc(emojiOfText.ReplaceAllString(slug, ""), isSymbol)
	return cmp.Or(word, slug)
}

// emojiOfText finds the last emoji, if they are a letter or a digit until the selector follows, as in 1️⃣.
var emojiOfText = regexp.MustCompile(`(?:[^\x{FE0F}]\x{FE0F}\x{20E3}?)+$`)

var closingSmiley = regexp.MustCompile(`[:;]-?[()]+[.!]*$`)

// closingEntities finds the quotes and brackets after a link, as HTML mail spells them.
var closingEntities = regexp.MustCompile(`(&(quot|apos|gt|nbsp|[rl][sd]quo);?)+$`)

// lastResorts undoes what may also have been meant: joiners, a doubled slash, and
// what a change of case makes of an i in Turkish.
var lastResorts = strings.NewReplacer("\u200C", "", "\u200D", "", "//", "/", "ı", "i", "i\u0307", "i", "I\u0307", "i")

// withoutMarks drops invisible characters, except the joiners that emoji and some
// scripts are spelled with. It also undoes a Turkish keyboard's capital i.
func withoutMarks(r rune) rune {
	switch {
	case r == 'İ':
		return 'i'
	case unicode.Is(unicode.Join_Control, r):
		return r
	case isInvisible(r) || unicode.Is(unicode.Variation_Selector, r):
		return -1
	}
	return r
}

// withSelectors writes emoji as keyboards do: with the selector after each
// character that is otherwise drawn as text.
func withSelectors(slug string) string {
	var text []rune
	characters := []rune(slug)
	for i, r := range characters {
		text = append(text, r)
		var next rune
		if i+1 < len(characters) {
			next = characters[i+1]
		}
		widens := uniseg.StringWidth(string([]rune{r, emojiSelector})) > uniseg.StringWidth(string(r))
		if next == keycap || widens && !unicode.Is(unicode.Sk, next) { // a skin tone takes the selector's place
			text = append(text, emojiSelector)
		}
	}
	return string(text)
}
