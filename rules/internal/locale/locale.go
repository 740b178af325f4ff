// Package locale works out a visitor's language from Accept-Language.
package locale

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/turnout-edge/turnout/internal/base/memo"
	"github.com/turnout-edge/turnout/internal/base/suggest"
)

// longestHeader is how much of Accept-Language is read.
const longestHeader = 256

// Tag is a language, such as "pt", and its locale, such as "pt-BR".
type Tag struct{ Language, Locale string }

// mistaken maps country codes and names that authors take for language codes.
var mistaken = map[string]string{
	"jp": "ja", "cn": "zh", "dk": "da", "cz": "cs", "gr": "el", "ua": "uk", "us": "en", "gb": "en", "vn": "vi",
	"english": "en", "german": "de", "french": "fr", "spanish": "es", "italian": "it", "portuguese": "pt",
	"dutch": "nl", "japanese": "ja", "chinese": "zh", "korean": "ko", "russian": "ru", "arabic": "ar",
	"polish": "pl", "swedish": "sv", "turkish": "tr", "hindi": "hi",
}

// Parse reads a language tag in any letter case.
func Parse(text string) (Tag, error) {
	if meant, ok := mistaken[strings.ToLower(text)]; ok {
		return Tag{}, fmt.Errorf("%q is not a language code%s", text, suggest.Mean(meant))
	}
	parsed, err := language.Parse(text)
	tag, named := toTag(parsed)
	if err != nil || !named {
		return Tag{}, fmt.Errorf("%q is not a language code; write it like pt or pt-BR", text)
	}
	return tag, nil
}

// toTag keeps the language, script and region. It reports false for a tag that names no one
// language, such as "*".
func toTag(t language.Tag) (Tag, bool) {
	base, script, region := t.Raw()
	// en-Latn-US is en-US: the language has one script there.
	if region != (language.Region{}) {
		if usual, sure := compose(base, language.Script{}, region).Script(); usual == script && sure >= language.High {
			script = language.Script{}
		}
	}
	plain, err := language.Compose(base, script, region)
	name := base.String()
	return Tag{name, plain.String()}, err == nil && name != "und" && name != "mul"
}

var headers = memo.New[[]Tag](2048)

// Accepted returns the visitor's languages, best first.
func Accepted(header string) []Tag {
	if header == "" {
		return nil
	}
	if len(header) > longestHeader {
		header = header[:max(strings.LastIndexByte(header[:longestHeader], ','), 0)]
	}
	return headers.Get(header, parseHeader)
}

// parseHeader reads entry by entry, so that one bad entry spoils no other.
func parseHeader(header string) []Tag {
	type choice struct {
		tag    Tag
		weight float32
	}
	var choices []choice
	for entry := range strings.SplitSeq(strings.ToLower(strings.Clone(header)), ",") {
		parsed, weights, err := language.ParseAcceptLanguage(entry)
		if err != nil || len(parsed) == 0 {
			continue
		}
		if tag, named := toTag(parsed[0]); named {
			choices = append(choices, choice{tag, weights[0]})
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.weight, a.weight) })
	tags := make([]Tag, len(choices))
	for i, c := range choices {
		tags[i] = c.tag
	}
	return tags
}
