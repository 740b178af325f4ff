package locale

import (
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/turnout-edge/turnout/internal/base/memo"
)

// Offer is the languages that a link has on offer. A nil Offer has none.
type Offer struct {
	// Tags has each language in its standard spelling. Written has it, at the same index, as the
	// author spelled it.
	Tags    []Tag
	Written []string

	codes      []string // the language alone of each of Written
	byLanguage map[string][]int
	closest    *memo.Table[int]
}

// Add puts one more language on offer.
func (o *Offer) Add(written string) error {
	tag, err := Parse(written)
	if err != nil {
		return err
	}
	if o.byLanguage == nil {
		o.byLanguage = map[string][]int{}
	}
	name := Family(tag.Language)
	o.byLanguage[name] = append(o.byLanguage[name], len(o.Tags))
	o.Tags = append(o.Tags, tag)
	o.Written = append(o.Written, written)
	o.codes = append(o.codes, strings.ToLower(written[:strings.IndexAny(written+"-", "-_")]))
	if len(o.byLanguage[name]) > 1 && o.closest == nil {
		o.closest = memo.New[int](32)
	}
	return nil
}

// Choose returns the best language on offer for the header, else the
// visitor's first choice. It never guesses across languages.
func (o *Offer) Choose(header string) Tag {
	accepted := Accepted(header)
	if len(accepted) == 0 {
		return Tag{}
	}
	if o == nil {
		return accepted[0]
	}
	for _, wanted := range accepted {
		switch offered := o.byLanguage[Family(wanted.Language)]; len(offered) {
		case 0:
		case 1:
			return o.Tags[offered[0]]
		default:
			return o.Tags[o.closest.Get(wanted.Locale, func(locale string) int { return o.nearest(locale, offered) })]
		}
	}
	return accepted[0]
}

// nearest picks among the offered forms of one language, by script and region.
func (o *Offer) nearest(locale string, offered []int) int {
	tags := make([]language.Tag, len(offered))
	for i, index := range offered {
		if o.Tags[index].Locale == locale {
			return index
		}
		tags[i] = language.Make(o.Tags[index].Locale)
	}
	_, best, _ := language.NewMatcher(tags).Match(language.Make(locale))
	return offered[best]
}

// Insert returns a chosen locale, or its language alone, as the author wrote it in the offer. For
// one that is not on offer it returns the fallback or, if that is "", the first on offer.
func (o *Offer) Insert(locale, fallback string, languageAlone bool) string {
	i := slices.IndexFunc(o.Tags, func(tag Tag) bool { return tag.Locale == locale })
	switch {
	case i < 0 && fallback != "":
		return fallback
	case languageAlone:
		return o.codes[max(i, 0)]
	}
	return o.Written[max(i, 0)]
}

// Spell returns a locale as the author wrote it in the offer.
func (o *Offer) Spell(locale string) string {
	if o != nil {
		for i, tag := range o.Tags {
			if tag.Locale == locale {
				return o.Written[i]
			}
		}
	}
	return locale
}
