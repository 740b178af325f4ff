package locale

import (
	"slices"
	"sync"

	"golang.org/x/text/language"

	"github.com/turnout-edge/turnout/internal/base/memo"
)

// Norwegian has the codes under which browsers send Norwegian: in general, Bokmål and Nynorsk.
// x/text knows them only as languages that are close, as it does Danish.
var Norwegian = []string{"no", "nb", "nn"}

// Family returns a key that all codes of one language share.
func Family(code string) string {
	if slices.Contains(Norwegian, code) {
		return Norwegian[0]
	}
	return code
}

// Languages returns the codes that a rule on the tag's language matches, its own first.
func (t Tag) Languages() []string {
	switch t.Language {
	case "no":
		return Norwegian
	case "nb":
		return []string{"nb", "no"} // Norwegian is in Bokmål unless it says otherwise
	}
	return []string{t.Language}
}

var knownLocales = memo.New[[]string](256)

// Locales returns the locales that a rule on a tag with a script or a region matches, its own first.
// A region implies a script: zh-TW is zh-Hant-TW, and so one of the forms of zh-Hant.
// The caller must not change the result.
func (t Tag) Locales() []string {
	return knownLocales.Get(t.Locale, func(string) []string {
		all := []string{t.Locale}
		for _, code := range t.Languages() {
			for _, form := range forms(language.Make(code + t.Locale[len(t.Language):])) {
				if tag, _ := toTag(form); !slices.Contains(all, tag.Locale) {
					all = append(all, tag.Locale)
				}
			}
		}
		return all
	})
}

// forms returns the tags in the same script as t and, if it names a region, of that region.
func forms(t language.Tag) []language.Tag {
	base, _, region := t.Raw()
	script, _ := t.Script()
	bare := compose(base, language.Script{}, language.Region{})
	inScript := compose(base, script, language.Region{})
	home, _ := inScript.Region()

	var all []language.Tag
	regions := []language.Region{region}
	if region == (language.Region{}) {
		all = append(all, inScript, bare)
		regions = append([]language.Region{home}, allRegions()...)
	} else if _, sure := bare.Script(); sure < language.High && region == home {
		// Where a language has several scripts, a script alone stands for its main region.
		all = append(all, inScript)
	}
	for _, r := range regions {
		all = append(all, compose(base, language.Script{}, r))
	}
	for _, r := range regions {
		all = append(all, compose(base, script, r))
	}
	return slices.DeleteFunc(all, func(form language.Tag) bool {
		implied, _ := form.Script()
		return implied != script
	})
}

func compose(base language.Base, script language.Script, region language.Region) language.Tag {
	t, _ := language.Compose(base, script, region) // parts of these types are always valid
	return t
}

// allRegions has the countries first, as messages show only the start of a list.
var allRegions = sync.OnceValue(func() []language.Region {
	var countries, groups []language.Region
	for _, region := range language.Supported.Regions() {
		if region.IsCountry() {
			countries = append(countries, region)
		} else if region.IsGroup() {
			groups = append(groups, region)
		}
	}
	return slices.Concat(countries, groups)
})
