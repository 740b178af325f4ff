package schema

import (
	"regexp"
	"strings"

	"github.com/turnout-edge/turnout/rules"
)

const dottedPart = `^(query|header|cookie)\..`

func when(variables []rules.Variable) *Schema {
	s := object(properties{
		"not":       doc(ref("when"), "A condition that must not hold."),
		"from":      doc(ref("texts"), "Matches from this moment on."),
		"until":     doc(ref("texts"), "Matches before this moment. A bare date includes that day."),
		"has_query": doc(ref("texts"), "The query has this key, even without a value."),
	}).orText()
	s.Type = append(s.Type, "boolean")
	addParts(s, ref("texts"))
	for _, v := range variables {
		if v.Type != rules.Instant {
			s.Properties[v.Name] = doc(ref(valuesOf(v)), v.Doc)
		}
	}
	return s
}

func given(variables []rules.Variable) *Schema {
	s := object(properties{"bucket": doc(typed("number", "string"), "From 0 up to 100; it picks a split's variant.")})
	addParts(s, text())
	for _, v := range variables {
		value := matched(v)
		if v.Values != nil {
			value = either(enum(v.Values...), matching(anyCase(append([]string{""}, v.Values...)...)),
				typed("number", "boolean", "null"))
		}
		s.Properties[v.Name] = doc(value, v.Doc)
	}
	return s
}

func addParts(s, value *Schema) {
	s.Properties["query"] = doc(mapOf(value), "Query parameters, by name.")
	s.Properties["header"] = doc(mapOf(value), "Headers, by name.")
	s.Properties["cookie"] = doc(mapOf(value), "Cookies, by name.")
	s.Patterned = properties{dottedPart: value}
}

func valuesOf(v rules.Variable) string { return "values." + v.Name }

// matched is one value in a condition. Any text may be a list's name, so known
// values are offered, not enforced.
func matched(v rules.Variable) *Schema {
	switch {
	case v.Type == rules.Bool:
		return ref("boolean")
	case v.Type == rules.Number && v.Min != v.Max:
		return &Schema{Type: []string{"integer", "string"}, Minimum: &v.Min, Maximum: &v.Max}
	case v.Type == rules.Number:
		return typed("integer", "string")
	case v.Values != nil:
		return either(enum(v.Values...), text())
	}
	return text()
}

// anyCase matches the words in any letter case; JSON Schema's patterns have no flag for it.
func anyCase(words ...string) string {
	patterns := make([]string, len(words))
	for i, word := range words {
		for _, r := range word {
			if upper, lower := strings.ToUpper(string(r)), strings.ToLower(string(r)); upper != lower {
				patterns[i] += "[" + upper + lower + "]"
			} else {
				patterns[i] += regexp.QuoteMeta(string(r))
			}
		}
	}
	return "^(" + strings.Join(patterns, "|") + ")$"
}
