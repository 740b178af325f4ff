package schema

import (
	"fmt"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/internal/apps"
	"github.com/turnout-edge/turnout/rules/internal/keys"
)

// objectOf describes the keys that a struct of package rules declares.
func objectOf[T any]() *Schema {
	known := properties{}
	for name, key := range keys.Of[T]() {
		known[name] = doc(valueOf(key.Form, keys.Address(new(T), key)), key.Doc)
	}
	return object(known)
}

// valueOf describes how a key is written, given a pointer to its field.
func valueOf(form keys.Form, field any) *Schema {
	switch form {
	case keys.Destination:
		return ref("destination")
	case keys.AnswerStatus:
		return status(200, 301, 302, 303, 307, 308, 403, 404, 410, 451)
	case keys.Variables:
		return ref("given")
	}
	switch field.(type) {
	case *string, **string:
		return text()
	case *bool, **bool:
		return ref("boolean")
	case *int, **int:
		return typed("integer", "string")
	case **float64:
		return &Schema{Type: []string{"number", "string"}, Minimum: new(int64)}
	case *[]string:
		return ref("texts")
	case *map[string]string:
		return mapOf(text())
	case *map[string]*rules.List:
		return mapOf(ref("texts"))
	case **rules.ForwardQuery:
		return either(ref("boolean"), &Schema{Type: []string{"array"}, Items: ref("texts")})
	case **rules.Card:
		return objectOf[rules.Card]().requiring("title")
	case **rules.App:
		return either(ref("boolean"), objectOf[rules.App]())
	case *[]apps.IOS:
		return ref("iosApps")
	case *[]apps.Android:
		return ref("androidApps")
	case *rules.When:
		return ref("when")
	case *[]rules.Variant:
		return ref("split")
	case *[]rules.Rule:
		return ref("rules")
	case *[]rules.Test:
		return ref("tests")
	case *rules.TestRequest:
		return objectOf[rules.TestRequest]()
	case *rules.Expect:
		return objectOf[rules.Expect]().orText()
	}
	panic(fmt.Sprintf("schema: no description of a key of type %T", field))
}

func status(allowed ...int) *Schema {
	return either(enum(allowed...), matching(`^\d{3}$`), typed("null"))
}
