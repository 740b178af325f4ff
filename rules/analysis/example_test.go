package analysis_test

import (
	"fmt"
	"log"

	"github.com/turnout-edge/turnout/rules/analysis"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

func ExampleCheck() {
	set, err := linkfile.Loader{}.Parse("links.yaml", []byte(`links:
  shop:
    to: https://example.com/
    rules:
      - {name: europe, when: {continent: EU}, to: "https://example.eu/"}
      - {name: austria, when: {country: AT}, to: "https://example.at/"}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range analysis.Check(set) {
		fmt.Printf("line %d: %s\n", warning.Line, warning.Message)
	}
	// Output: line 6: rule "austria" can never fire: rule "europe" above takes all of its visitors
}
