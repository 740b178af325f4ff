package rules_test

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules"
)

// firstFormat has the keys of format 1. It never changes.
const firstFormat = `aliases app app.package app.store_id body card card.description card.image card.title
	content_type disabled expired_to expires forward_path forward_query languages lists open
	password_hash pattern pending_to prewarm priority rules rules.body rules.content_type
	rules.disabled rules.forward_path rules.name rules.open rules.split rules.split.name
	rules.split.to rules.split.weight rules.status rules.to rules.when split split.name split.to
	split.weight starts status tags tests tests.expect tests.expect.open tests.expect.page
	tests.expect.rule tests.expect.status tests.expect.to tests.expect.variant tests.given
	tests.name tests.request tests.request.headers tests.request.host tests.request.ip
	tests.request.path timezone title to values`

// formats adds the format of each key in a type, and in the structs inside it, by a path such as rules.to.
func formats(t reflect.Type, prefix string, outer []reflect.Type, into map[string]int) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			tagged, _ := strconv.Atoi(field.Tag.Get("format"))
			into[prefix+name] = max(tagged, into[strings.TrimSuffix(prefix, ".")], 1)
			formats(field.Type, prefix+name+".", append(outer, t), into)
		}
	}
}

// A new key without a format of its own would reach POPs that cannot read it.
func TestEveryLaterKeyHasALaterFormat(t *testing.T) {
	keys := map[string]int{}
	formats(reflect.TypeFor[rules.Spec](), "", nil, keys)
	for key, format := range keys {
		if isFirst := slices.Contains(strings.Fields(firstFormat), key); isFirst != (format == 1) {
			t.Errorf("%s has format %d; a new key takes a format tag above the newest that is released", key, format)
		}
	}
	if newest := slices.Max(slices.Collect(maps.Values(keys))); newest != rules.Format {
		t.Errorf("rules.Format is %d, and the newest key has format %d", rules.Format, newest)
	}
}
