package debris

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/turnout-edge/turnout/rules/location"
)

// Campaign is the utm_source, utm_medium and utm_campaign of a query.
type Campaign struct{ Source, Medium, Name string }

// CampaignOf reads a query as sent. It also finds a parameter that follows &amp;
// or a second ?, unless the query has that parameter in a proper place too.
func CampaignOf(query string) (c Campaign) {
	if !strings.Contains(query, "utm_") {
		return c
	}
	var mangled Campaign
	for pair := range strings.SplitSeq(query, "&") {
		into := &c
		for pair != "" {
			var current string
			current, pair = cutAtSecondQuery(pair)
			for _, entity := range [...]string{"amp;", "amp%3B", "amp;"} { // some programs escape twice
				current = strings.TrimPrefix(current, entity)
			}
			into.set(current)
			into = &mangled
		}
	}
	return Campaign{cmp.Or(c.Source, mangled.Source), cmp.Or(c.Medium, mangled.Medium), cmp.Or(c.Name, mangled.Name)}
}

// cutAtSecondQuery splits a parameter at a ? that another parameter follows.
func cutAtSecondQuery(pair string) (before, after string) {
	before, after, _ = strings.Cut(pair, "?")
	if !strings.Contains(after, "=") {
		return pair, ""
	}
	return before, after
}

func (c *Campaign) set(pair string) {
	var field *string
	name, value, _ := strings.Cut(pair, "=")
	switch name {
	case "utm_source":
		field = &c.Source
	case "utm_medium":
		field = &c.Medium
	case "utm_campaign":
		field = &c.Name
	}
	if field != nil && *field == "" {
		*field = TrimValue(location.UnescapeQuery(value))
	}
}

// maxTrailing bounds the characters that TrimValue looks at.
const maxTrailing = 8

// TrimValue takes from a value the punctuation of the sentence that its link
// ended. A bracket that the value itself opened stays, and so does all of a value
// that is no ordinary name.
func TrimValue(value string) string {
	name := value
	for range maxTrailing {
		last, width := utf8.DecodeLastRuneInString(name)
		if !isDebris(last) || opens(name, last) {
			break
		}
		name = name[:len(name)-width]
	}
	isMarkup := func(r rune) bool { return r < ' ' || strings.ContainsRune(`"<>\`, r) }
	if len(name) == len(value) || name == "" || strings.ContainsFunc(name, isMarkup) {
		return value
	}
	return name
}

// opens reports whether text has the opening bracket for its last closing one.
func opens(text string, closing rune) bool {
	i := strings.IndexRune(")]}", closing)
	return i >= 0 && strings.Count(text, "([{"[i:i+1]) >= strings.Count(text, ")]}"[i:i+1])
}
