package linkfile

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/visitor/country"
)

var requestParts = []string{"query", "header", "cookie"}

func (d *decoder) when(node *yaml.Node) (when rules.When) {
	if isScalar(node) {
		return rules.When{Expr: d.optional(node)}
	}
	d.dotted(d.pairs(node, "a map of variables, or an expression,"), func(name string, value *yaml.Node) {
		if name == "not" {
			not := d.when(value)
			when.Not = &not
			return
		}
		if when.Terms == nil {
			when.Terms = map[string][]string{}
		}
		values := d.texts(value)
		if values == nil {
			values = []string{}
		}
		when.Terms[name] = values
	})
	return when
}

// dotted reads a map of variables, in which query: {id: 7} stands for query.id.
func (d *decoder) dotted(pairs []pair, read func(name string, value *yaml.Node)) {
	for _, p := range pairs {
		d.field(p.name, p.key, p.value, func() {
			if !slices.Contains(requestParts, p.name) {
				read(p.name, p.value)
				return
			}
			keyed := d.pairs(p.value, "a map such as {name: value}")
			if len(keyed) == 0 && (isNull(p.value) || target(p.value).Kind == yaml.MappingNode) {
				d.errorf(p.key, "%s needs at least one name and value", p.name)
			}
			for _, entry := range keyed {
				d.field(entry.name, entry.key, entry.value, func() { read(p.name+"."+entry.name, entry.value) })
			}
		})
	}
}

// lists reads named lists. An item that names another list stands for its items.
func (d *decoder) lists(node *yaml.Node, outer map[string]*rules.List) map[string]*rules.List {
	pairs := d.pairs(node, "a map of names and lists")
	written := make(map[string][]string, len(pairs))
	for _, p := range pairs {
		d.field(p.name, p.key, p.value, func() { written[p.name] = d.texts(p.value) })
	}
	lists := make(map[string]*rules.List, len(pairs))
	for _, p := range pairs {
		var items []string
		seen := map[string]bool{}
		for queue := slices.Clone(written[p.name]); len(queue) > 0; queue = queue[1:] {
			item := queue[0]
			if seen[item] {
				continue
			}
			seen[item] = true
			if inner, isList := innerList(item, written, outer); !isList || item == p.name {
				items = append(items, item)
			} else if d.charge(p.key, len(inner)) {
				queue = append(queue, inner...)
			}
		}
		lists[p.name] = rules.NewList(items...)
	}
	return lists
}

func innerList(name string, written map[string][]string, outer map[string]*rules.List) ([]string, bool) {
	if items, ok := written[name]; ok {
		return items, true
	}
	if list := outer[name]; list != nil {
		return list.Items(), true
	}
	if name == "eu27" {
		return country.EU27(), true
	}
	return nil, false
}
