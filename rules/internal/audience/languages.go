package audience

import (
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
	"github.com/turnout-edge/turnout/rules/location"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// languageValues is the domain of the Accept-Language header. A link's offer, the languages that
// it lists, turns the header into the variables language and locale.
type languageValues struct{}

// baseOf returns the language of a tag: "pt" for "pt-BR".
func baseOf(tag string) string {
	base, _, _ := strings.Cut(tag, "-")
	return base
}

// family returns a key that all forms of one language share.
func family(tag string) string { return locale.Family(baseOf(tag)) }

func offered(offer *locale.Offer) (tags []string) {
	if offer != nil {
		for _, tag := range offer.Tags {
			tags = append(tags, tag.Locale)
		}
	}
	return tags
}

// offerName is the same for offers that choose alike: order matters only among
// the forms of one language.
func offerName(offer *locale.Offer) string {
	tags := offered(offer)
	slices.SortStableFunc(tags, func(a, b string) int { return strings.Compare(family(a), family(b)) })
	return strings.Join(tags, ", ")
}

func (languageValues) samples(s *Space, d *dimension) []sample {
	var named, onOffer []string
	offers := map[string]bool{}
	severalForms := false // some offer has two forms of one language, such as pt-BR and pt-PT
	for _, a := range d.atoms {
		for _, c := range a.Set.Values {
			named = append(named, c.Text)
		}
		if !offers[a.offerName] {
			tags := offered(a.offer)
			families := map[string]bool{}
			for _, tag := range tags {
				families[family(tag)] = true
			}
			offers[a.offerName] = true
			onOffer = append(onOffer, tags...)
			severalForms = severalForms || len(families) < len(tags)
		}
	}
	if len(offers) > 1 {
		named = append(named, locale.Norwegian...)
	}
	all := firstChoices(s, append(named, onOffer...))
	if len(offers) == 1 {
		return all
	}
	if severalForms {
		s.Inexact = "the languages on offer differ, and one of them is offered in several forms"
	}
	// With different offers, one link may take the visitor's first choice and another the second, so
	// headers with two languages are sampled too.
	if s.spend(4 * nodeCost * len(all) * len(onOffer)) {
		for _, first := range all[1:] {
			for _, second := range onOffer {
				all = append(all, sample{text: first.text + "," + second})
			}
		}
	}
	return all
}

// firstChoices returns headers with a single tag: each named tag and its language, one more region
// for each of those languages, and one language that is not named.
func firstChoices(s *Space, named []string) []sample {
	all := []sample{{}}
	taken := map[string]bool{"": true}
	add := func(tag string) bool {
		if taken[tag] {
			return false
		}
		all = append(all, sample{text: tag})
		taken[tag] = true
		return true
	}
	var bases []string
	for _, tag := range named {
		if add(baseOf(tag)) {
			bases = append(bases, baseOf(tag))
		}
		add(tag)
	}
	// ContainsFunc stops at the first tag that add accepts, so each search adds one new tag.
	complete := slices.ContainsFunc([]string{"en", "fr", "sw", "haw", "tlh"}, add)
	for _, base := range bases {
		inNewRegion := slices.ContainsFunc(countries()[1:], func(region sample) bool {
			return country.Continent(region.text) == "EU" && add(base+"-"+region.text)
		})
		// A rule on a script can name every region. Braille is then a form that is left.
		complete = complete && (inNewRegion || add(base+"-Brai"))
	}
	if !complete {
		s.Inexact = "the rules name too many languages"
	}
	return all
}

func (languageValues) read(x sample, a *atom) condition.Value {
	tag := a.offer.Choose(x.text)
	if a.Operand.Variable.Name == "language" {
		return condition.Value{Text: tag.Language}
	}
	return condition.Value{Text: tag.Locale}
}

func (languageValues) write(x sample, _ *dimension, v *Visitor) { v.set(Hint{"language", x.text}) }

// OfferSpelling returns a key that two offers share only if they put the same languages into a
// destination, and spell them alike.
func OfferSpelling(offer *locale.Offer, destination string) string {
	if offer == nil {
		return ""
	}
	spellings := make([]string, len(offer.Tags))
	for i, tag := range offer.Tags {
		spellings[i] = tag.Locale + "=" + offer.Spell(tag.Locale)
	}
	slices.Sort(spellings)
	key := offerName(offer) + ";" + strings.Join(spellings, ",")
	if insertsFirstOnOffer(destination) {
		key += ";" + offer.Written[0]
	}
	return key
}

// insertsFirstOnOffer reports whether a destination inserts a language without a fallback.
func insertsFirstOnOffer(destination string) bool {
	for rest := destination; rest != ""; {
		var hole location.Placeholder
		_, hole, rest = location.Cut(rest)
		if slices.Contains(languages, hole.Name) && hole.Fallback == "" {
			return true
		}
	}
	return false
}
