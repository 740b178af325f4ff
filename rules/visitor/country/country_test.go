package country

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
)

func TestCodesAreTheAssignedOnesAndKosovo(t *testing.T) {
	codes := Codes()
	if len(codes) != 250 || !slices.IsSorted(codes) || !slices.Contains(codes, "XK") {
		t.Fatalf("got %d codes, want 250, sorted, with XK: %v", len(codes), codes)
	}
	for _, code := range codes {
		if region, err := language.ParseRegion(code); err != nil || !region.IsCountry() {
			t.Errorf("%s is not a country", code)
		}
		if name := Name(code); name == "" || strings.ContainsAny(name, "\n\t") {
			t.Errorf("Name(%s) = %q", code, name)
		}
	}
}

func TestContinent(t *testing.T) {
	for code, want := range map[string]string{
		"DE": "EU", "RU": "EU", "TR": "AS", "NA": "AF", "SA": "AS", "AS": "OC", "MX": "NA", "BR": "SA",
		"AQ": "AN", "UK": "", "de": "", "": "", "D": "", "DEU": "", "T1": "", "@[": "",
	} {
		if got := Continent(code); got != want {
			t.Errorf("Continent(%q) = %q, want %q", code, got, want)
		}
	}
}

func TestHintsLeadFromWrongSpellingsToCodes(t *testing.T) {
	for spelling, want := range map[string]string{"germany": "DE", "deu": "DE", "uk": "GB", "el": "GR", "usa": "US"} {
		if got := Hints()[spelling]; got != want {
			t.Errorf("Hints()[%q] = %q, want %q", spelling, got, want)
		}
	}
	for spelling, code := range Hints() {
		if Name(code) == "" || Name(strings.ToUpper(spelling)) != "" {
			t.Errorf("%q -> %q does not lead from a wrong spelling to a code", spelling, code)
		}
	}
}

func TestEU27(t *testing.T) {
	members := EU27()
	if len(members) != 27 || slices.ContainsFunc(members, func(code string) bool { return Continent(code) != "EU" }) {
		t.Errorf("EU27() = %v, want 27 European countries", members)
	}
}
