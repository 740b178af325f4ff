package linkfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/condition"
)

// inherited is what a document gives each of its links.
type inherited struct {
	timezone string
	lists    map[string]*rules.List
	defaults []pair
}

// link reads a link in its short or its long form.
func (d *decoder) link(key, node *yaml.Node, from inherited) *rules.Spec {
	d.restart()
	d.mark(key, key)
	var own []pair
	switch {
	case isNull(node):
		d.errorf(key, "this link is empty; give it a URL, or a map with to, split or rules")
	case isScalar(node):
		own = []pair{{name: "to", key: key, value: node}}
	default:
		own = d.pairs(node, "a URL or a link's settings")
	}
	spec := &rules.Spec{Timezone: from.timezone, Lists: from.lists}
	for i, fallback := range from.defaults {
		if !slices.ContainsFunc(own, func(p pair) bool { return replaces(p.name, fallback.name) }) {
			readKeys(d, linkKeys, spec, from.defaults[i:i+1])
		}
	}
	readKeys(d, linkKeys, spec, own)
	return spec
}

// replaces reports whether a link's own key does away with a default.
func replaces(own, fallback string) bool {
	isAnswer := func(key string) bool { return key == "to" || key == "split" || key == "body" }
	needsDestination := fallback == "open" || fallback == "app" || fallback == "card"
	return own == fallback && own != "values" && own != "lists" || isAnswer(own) && isAnswer(fallback) ||
		own == "body" && needsDestination
}

func (d *decoder) card(node *yaml.Node) *rules.Card {
	if isNull(node) && !isEmpty(node) {
		return nil
	}
	var card rules.Card
	readKeys(d, cardKeys, &card, d.pairs(node, "a map with title, description and image"))
	return &card
}

// overlay returns base with more on top, and changes neither.
func overlay[V any](base, more map[string]V) map[string]V {
	if len(base) == 0 {
		return more
	}
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func (d *decoder) rule(node *yaml.Node) (rule rules.Rule) {
	readKeys(d, ruleKeys, &rule, d.pairs(node, "a rule, with when and to,"))
	return rule
}

func (d *decoder) split(node *yaml.Node) []rules.Variant {
	variants := each(d, node, func(item *yaml.Node) (variant rules.Variant) {
		if isScalar(item) {
			return rules.Variant{To: d.setting(item)}
		}
		readKeys(d, variantKeys, &variant, d.pairs(item, "a variant"))
		return variant
	})
	if len(variants) == 0 && (isEmpty(node) || !isNull(node)) {
		d.errorf(node, "split has no variants")
	}
	return variants
}

func (d *decoder) weight(node *yaml.Node) *float64 {
	text := d.setting(node)
	weight, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	if err == nil {
		return &weight
	}
	if text != "" {
		d.errorf(node, "%q is not a weight; write a number such as 80 or 12.5", text)
	}
	return nil
}

func (d *decoder) forwardQuery(node *yaml.Node) *rules.ForwardQuery {
	if !isScalar(node) {
		return &rules.ForwardQuery{Names: d.texts(node)}
	}
	text := d.setting(node)
	all, err := condition.ParseBool(text)
	if err != nil && text != "" {
		d.errorf(node, "forward_query is true, false or a list of names, such as [utm_*, gclid]")
	}
	if all || text == "" {
		return nil
	}
	return &rules.ForwardQuery{}
}
