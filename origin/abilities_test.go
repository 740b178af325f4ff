package origin

import (
	"slices"
	"testing"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/stdvars"
)

func TestAPOPReportsOnlyTheVariablesThatItCanSupply(t *testing.T) {
	got := ParseAbilities(AbilitiesOf(stdvars.Compiler()).String())
	if got.Format != rules.Format || slices.Contains(got.Variables, "city") ||
		!slices.Contains(got.Variables, "country") {
		t.Errorf("without a city database, a POP reports %v", got)
	}
}

func TestOtherWordsOfAReportAreSkipped(t *testing.T) {
	got := ParseAbilities("to rules.when insert:path var:os")
	if got.Format != 1 || !slices.Equal(got.Variables, []string{"os"}) {
		t.Errorf("got %v", got)
	}
}
