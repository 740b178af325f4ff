package stored

import (
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

// A renamed ability would make every POP of an older release seem to lack it.
func TestTheFirstReleasesAbilitiesKeepTheirNames(t *testing.T) {
	needs := Needs(stdvars.Compiler())
	for ability := range strings.FieldsSeq(FirstRelease) {
		if !slices.ContainsFunc(needs, func(need Need) bool { return need.Ability == ability }) {
			t.Errorf("%s is gone", ability)
		}
	}
}

func TestALinkNeedsWhatItUses(t *testing.T) {
	compiler := stdvars.Compiler()
	spec := []byte(`{"to":"https://example.com/${language}","values":{"status":"x"},
		"rules":[{"when":"city == 'Paris'","split":[{"to":"/a"},{"to":"/b","name":"b"}]}]}`)
	link, err := Compile(compiler, "", origin.Stored{Slug: "a", Spec: spec})
	if err != nil {
		t.Fatal(err)
	}
	var used []string
	for _, need := range Needs(compiler) {
		if need.UsedBy(link, spec) {
			used = append(used, need.Ability)
		}
	}
	slices.Sort(used)
	want := "rules rules.split rules.split.name rules.split.to rules.when to values var:city var:language"
	if got := strings.Join(used, " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	abilities := Abilities(compiler)
	if slices.Contains(abilities, "var:city") || !slices.Contains(abilities, "var:country") {
		t.Errorf("without a city database, a POP reports %v", abilities)
	}
}

func TestInsertsAreFoundInDestinations(t *testing.T) {
	for spec, want := range map[string]bool{
		`{"rules":[{"to":"/${path:-x}"}]}`:        true,
		`{"values":{"rest":"${path}"}}`:           true,
		`{"to":"/$${path}","title":"${path}"}`:    false,
		`{"to":"/${path.id}","tags":["${path}"]}`: false,
	} {
		if got := insertNeed("path").UsedBy(nil, []byte(spec)); got != want {
			t.Errorf("%s: got %v", spec, got)
		}
	}
}
