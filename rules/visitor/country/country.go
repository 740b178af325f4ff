// Package country knows the ISO 3166-1 country codes, with their continents,
// English names and common misspellings.
package country

import (
	"maps"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

const letters = 26

type entry struct{ code, continent, name string }

// table has a slot for every pair of capital letters, in alphabetical order.
var table = func() (t [letters * letters]entry) {
	for _, group := range byContinent {
		for item := range strings.SplitSeq(group.countries, ";") {
			code, name, _ := strings.Cut(strings.TrimSpace(item), " ")
			t[int(code[0]-'A')*letters+int(code[1]-'A')] = entry{code, group.continent, name}
		}
	}
	return t
}()

func find(code string) entry {
	if len(code) != 2 || code[0]-'A' >= letters || code[1]-'A' >= letters {
		return entry{}
	}
	return table[int(code[0]-'A')*letters+int(code[1]-'A')]
}

// Codes returns the sorted alpha-2 codes, and XK, which databases use for Kosovo.
func Codes() []string {
	var codes []string
	for i := range table {
		if code := table[i].code; code != "" {
			codes = append(codes, code)
		}
	}
	return codes
}

// Continent returns AF, AN, AS, EU, NA, OC or SA for an upper-case code, or ""
// if the code is unknown.
func Continent(code string) string { return find(code).continent }

// Name returns the English name for an upper-case code, or "" if it is unknown.
func Name(code string) string { return find(code).name }

// EU27 returns the sorted codes of the European Union's members.
func EU27() []string {
	return strings.Fields("AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK")
}

// Hints maps lower-case spellings that are not codes, such as "germany", "deu"
// and "uk", to the code that was meant. The map is shared: do not change it.
func Hints() map[string]string { return hints() }

var hints = sync.OnceValue(func() map[string]string {
	spellings := maps.Clone(otherSpellings)
	for _, code := range Codes() {
		spellings[strings.ToLower(Name(code))] = code
		if region, err := language.ParseRegion(code); err == nil {
			spellings[strings.ToLower(region.ISO3())] = code
		}
	}
	return spellings
})
