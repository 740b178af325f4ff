package httpapi

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
)

func TestOpenAPIDescribesTheRoutesAndALinksKeys(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	var described, served, keys []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	for _, route := range new(Handler).routes() {
		served = append(served, route.pattern)
		method, path, _ := strings.Cut(route.pattern, " ")
		item := document.Paths.Value(path)
		for _, parameter := range slices.Concat(item.Parameters, item.GetOperation(method).Parameters) {
			if p := parameter.Value; p.In == "query" &&
				(!slices.Contains(route.parameters, p.Name) || parameters[p.Name] == nil) {
				t.Errorf("%s refuses the parameter %s", route.pattern, p.Name)
			}
		}
	}
	for _, field := range slices.Concat(reflect.VisibleFields(reflect.TypeFor[rules.Spec]()), reflect.VisibleFields(reflect.TypeFor[api.Meta]())) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			keys = append(keys, name)
		}
	}
	same := func(what string, inFile, inCode []string) {
		slices.Sort(inFile)
		slices.Sort(inCode)
		if !slices.Equal(inFile, inCode) {
			t.Errorf("%s differ:\nopenapi.yaml has %q\nthe code has     %q", what, inFile, inCode)
		}
	}
	same("the routes", described, served)
	same("a link's keys", slices.Collect(maps.Keys(document.Components.Schemas["Link"].Value.Properties)), keys)
}
