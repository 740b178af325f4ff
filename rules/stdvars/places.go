// Package stdvars offers geography and device detection as rule variables.
package stdvars

import (
	"fmt"
	"strings"
	"sync/atomic"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/country"
	"github.com/turnout-edge/turnout/rules/visitor/geo"
)

// Places provides country, continent, subdivision and city.
// Its zero value uses the embedded database.
type Places struct {
	// CountryHeader names a header in which a trusted proxy sends the country.
	CountryHeader string
	db            atomic.Pointer[geo.DB]
}

var _ rules.PartialProvider = (*Places)(nil)

// Use replaces the database. It is safe while requests are served.
func (p *Places) Use(db *geo.DB) { p.db.Store(db) }

// DB returns the database in use.
func (p *Places) DB() (*geo.DB, error) {
	if db := p.db.Load(); db != nil {
		return db, nil
	}
	return geo.Embedded()
}

var continents = map[string]string{
	"africa":        "AF",
	"antarctica":    "AN",
	"asia":          "AS",
	"europe":        "EU",
	"north america": "NA",
	"oceania":       "OC",
	"south america": "SA",
}

// Variables implements rules.Provider.
func (*Places) Variables() []rules.Variable {
	return []rules.Variable{
		{Name: "country", Type: rules.Text, Values: country.Codes(), Noun: "a country code",
			Doc:     "the visitor's country as ISO 3166-1 alpha-2, such as DE",
			Suggest: func(wrong string) string { return country.Hints()[strings.ToLower(wrong)] }},
		{
			Name:    "continent",
			Type:    rules.Text,
			Values:  []string{"AF", "AN", "AS", "EU", "NA", "OC", "SA"},
			Noun:    "a continent code",
			Doc:     "the country's continent; for the European Union, use country with the list eu27",
			Suggest: func(wrong string) string { return continents[strings.ToLower(wrong)] },
		},
		{
			Name:  "subdivision",
			Type:  rules.Text,
			Spell: spellSubdivision,
			Doc:   "the state or region as ISO 3166-2, such as US-CA; needs a city database",
		},
		{
			Name:  "city",
			Type:  rules.Text,
			Spell: spellCity,
			Doc:   "the city's English name, such as Munich; needs a city database",
		},
	}
}

func spellSubdivision(text string) (string, error) {
	code := strings.ToUpper(text)
	if nation, region, _ := strings.Cut(code, "-"); country.Continent(nation) == "" || region == "" || len(region) > 3 {
		return "", fmt.Errorf("%q is not a subdivision code; write the country and its region, as in US-CA", text)
	}
	return code, nil
}

// spellCity restores the capitals of a name typed in one letter case. In a longer
// name some words take none, and only the author knows which.
func spellCity(name string) (string, error) {
	if name != strings.ToLower(name) && name != strings.ToUpper(name) {
		return name, nil
	}
	if len(strings.Fields(strings.ReplaceAll(name, "-", " "))) > 2 {
		return "", fmt.Errorf("write %q with the capitals of its English name, as in Rio de Janeiro", name)
	}
	return cases.Title(language.English).String(name), nil
}

// Lacks implements rules.PartialProvider.
func (p *Places) Lacks(name string) error {
	if db := p.db.Load(); (name == "city" || name == "subdivision") && (db == nil || !db.HasCities()) {
		return fmt.Errorf("%s needs a city database; pass one with --geoip; a test may pin it instead", name)
	}
	return nil
}

// Provide implements rules.Provider.
func (p *Places) Provide(r *rules.Request, v *rules.Values) error {
	var place geo.Place
	if r.IP.IsValid() {
		db, err := p.DB()
		if err != nil {
			return err
		}
		place = db.Lookup(r.IP)
	}
	if p.CountryHeader != "" && r.Proxied {
		// Proxies send codes such as XX and T1 for "unknown"; the database then decides.
		if code := strings.ToUpper(r.Header(p.CountryHeader)); code != place.Country && country.Continent(code) != "" {
			place = geo.Place{Country: code, Continent: country.Continent(code)}
		}
	}
	if subdivision, _ := v.Text("subdivision"); subdivision != "" {
		v.SetText("country", subdivision[:2])
	}
	if pinned, ok := v.Text("country"); ok {
		place.Continent = country.Continent(pinned)
	}
	v.SetText("country", place.Country)
	v.SetText("continent", place.Continent)
	if db := p.db.Load(); db != nil && db.HasCities() {
		v.SetText("subdivision", place.Subdivision)
		v.SetText("city", place.City)
	}
	return nil
}
