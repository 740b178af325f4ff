package origin

import (
	"strconv"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

// Abilities is what a POP understands. It reports them with each poll of the feed.
type Abilities struct {
	// Format is the POP's rules.Format.
	Format int
	// Variables are those that its plugins and databases supply.
	Variables []string
}

// AbilitiesOf returns those of this process. The compiler's providers must be open.
func AbilitiesOf(compiler *rules.Compiler) Abilities {
	return Abilities{Format: rules.Format, Variables: compiler.Supplied()}
}

// String writes them as they are sent and stored, such as "format:1 var:country var:os".
func (a Abilities) String() string {
	words := []string{"format:" + strconv.Itoa(a.Format)}
	for _, name := range a.Variables {
		words = append(words, "var:"+name)
	}
	return strings.Join(words, " ")
}

// ParseAbilities reads what String writes, and skips other words. The format is 1 unless one is given.
func ParseAbilities(text string) Abilities {
	a := Abilities{Format: 1}
	for word := range strings.FieldsSeq(text) {
		switch kind, value, _ := strings.Cut(word, ":"); kind {
		case "format":
			a.Format, _ = strconv.Atoi(value) // one that cannot be read is 0, which understands nothing
		case "var":
			a.Variables = append(a.Variables, value)
		}
	}
	return a
}
