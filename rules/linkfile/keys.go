package linkfile

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/turnout-edge/turnout/internal/base/suggest"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

var (
	linkKeys    = keys.Of[rules.Spec]()
	ruleKeys    = keys.Of[rules.Rule]()
	variantKeys = keys.Of[rules.Variant]()
	testKeys    = keys.Of[writtenTest]()
	requestKeys = keys.Of[rules.TestRequest]()
	cardKeys    = keys.Of[rules.Card]()
	appKeys     = keys.Of[rules.App]()
	expectKeys  = keys.Of[rules.Expect]()
)

// readKeys reads a map's entries into the fields of a struct.
func readKeys[T any](d *decoder, known map[string]*keys.Key, into *T, pairs []pair) {
	for _, p := range pairs {
		d.field(p.name, p.key, p.value, func() {
			if key := known[p.name]; key != nil {
				d.readValue(keys.Address(into, key), key.Form, p.value)
			} else {
				d.unknownKey(p, slices.Sorted(maps.Keys(known)))
			}
		})
	}
}

// readValue reads a node into the field that it is given a pointer to.
func (d *decoder) readValue(field any, form keys.Form, node *yaml.Node) {
	switch field := field.(type) {
	case *string:
		switch form {
		case keys.Text:
			*field = d.text(node)
		case keys.Label:
			*field = d.optional(node)
		default:
			*field = d.setting(node)
		}
	case **string:
		*field = d.verbatim(node)
	case **rules.Card:
		*field = d.card(node)
	case **rules.App:
		*field = d.app(node)
	case *bool:
		*field = d.boolean(node)
	case *int:
		if form == keys.Whole {
			*field = d.whole(node)
		} else {
			*field = d.status(node)
		}
	case **int:
		*field = new(d.whole(node))
	case **bool:
		value := d.boolean(node)
		if !isNull(node) {
			*field = &value
		}
	case **float64:
		*field = d.weight(node)
	case *[]string:
		*field = d.texts(node)
	case *map[string]string:
		if form == keys.Variables {
			*field = d.given(node)
		} else {
			*field = overlay(*field, d.textMap(node))
		}
	case *map[string]*rules.List:
		*field = overlay(*field, d.lists(node, *field))
	case **rules.ForwardQuery:
		*field = d.forwardQuery(node)
	case *[]apps.IOS:
		*field = each(d, node, d.iosApp)
	case *[]apps.Android:
		*field = each(d, node, d.androidApp)
	case *rules.When:
		*field = d.when(node)
	case *[]rules.Variant:
		*field = d.split(node)
	case *[]rules.Rule:
		*field = each(d, node, d.rule)
	case *[]rules.Test:
		*field = each(d, node, d.test)
	case *rules.TestRequest:
		readKeys(d, requestKeys, field, d.pairs(node, "a map with path, ip or headers"))
	case *rules.Expect:
		d.expect(field, node)
	default:
		panic(fmt.Sprintf("linkfile: no reader for a key of type %T", field))
	}
}

// otherNames maps keys from other tools to the link file's own.
var otherNames = map[string]string{
	"url": "to", "target": "to", "destination": "to", "redirect": "to", "location": "to", "default": "to",
	"if": "when", "condition": "when", "match": "when", "code": "status", "host": "domain", "variants": "split",
	"redirects": "links", "password": "password_hash", "description": "title", "tz": "timezone",
	"max_clicks": "max_visits", "maxVisits": "max_visits",
}

func (d *decoder) unknownKey(p pair, known []string) {
	hint := suggest.Hint(p.name, known)
	switch {
	case slices.Contains(known, otherNames[p.name]):
		hint = suggest.Mean(otherNames[p.name])
	case p.inFlow && isEmpty(p.value):
		hint = "; inside {...} a comma ends a value and a colon needs a space after it, so put the value in quotes"
	}
	d.errorf(p.key, "unknown key %q%s", p.name, hint)
}
