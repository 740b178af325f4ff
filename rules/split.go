package rules

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/turnout-edge/turnout/rules/plan"
)

func (k *compilation) variants(list *field, split []Variant) []plan.Choice {
	choices := make([]plan.Choice, len(split))
	names := make(map[string]bool, len(split))
	weighted := slices.ContainsFunc(split, func(v Variant) bool { return v.Weight != nil })
	total := 0.0
	for i, variant := range split {
		at, weight := list.item(i), 1.0
		switch {
		case variant.Weight != nil && (*variant.Weight < 0 || math.IsNaN(*variant.Weight) || *variant.Weight > 1e15):
			k.problems.add(at.key("weight"), "a weight is a number from 0 up")
		case variant.Weight != nil:
			weight = *variant.Weight
		case weighted:
			k.problems.add(at, "this variant needs a weight, since others have one")
		}
		name := cmp.Or(variant.Name, "variant-"+strconv.Itoa(i+1))
		if names[name] {
			k.problems.add(at.key("name"), "another variant of this split is named %q", name)
		}
		names[name], total = true, total+weight
		choices[i] = plan.Choice{
			Name:        name,
			Percent:     weight,
			Below:       total,
			Destination: k.destination(at.key("to"), variant.To),
		}
	}
	if total == 0 {
		k.problems.addKey(*list, "every weight is 0, so nobody can be sent anywhere")
	}
	for i := range choices {
		choices[i].Percent = percent(choices[i].Percent, total)
		choices[i].Below = percent(choices[i].Below, total)
	}
	return choices
}

// percent rounds away the error of binary fractions, so that weights of 0.8
// and 0.2 meet at exactly 80.
func percent(part, whole float64) float64 { return math.Round(part/whole*1e11) / 1e9 }
