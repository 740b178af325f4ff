package console

import (
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// input is a variable that the page can pin. Without Choices it takes any text.
type input struct {
	Name    string   `json:"name"`
	Doc     string   `json:"doc"`
	Choices []choice `json:"choices,omitempty"`
}

type choice struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

func inputsOf(compiler *rules.Compiler) (inputs []input) {
	for _, v := range compiler.Variables() {
		in := input{Name: v.Name, Doc: v.Doc}
		if v.Type == rules.Bool {
			v.Values = []string{"true", "false"}
		}
		for _, value := range v.Values {
			label := value
			if name := country.Name(value); v.Name == "country" && name != "" {
				label = name + " (" + value + ")"
			}
			in.Choices = append(in.Choices, choice{value, label})
		}
		inputs = append(inputs, in)
	}
	return append(inputs, input{Name: "bucket", Doc: "from 0 up to 100; it picks a split's variant"})
}
