// Package schema describes link files to editors, in JSON Schema. It accepts
// whatever loads; what only the compiler can know is left to check.
package schema

import "encoding/json"

// Schema is the part of JSON Schema, draft 7, that link files need.
type Schema struct {
	Draft       string     `json:"$schema,omitempty"`
	Ref         string     `json:"$ref,omitempty"`
	Title       string     `json:"title,omitempty"`
	Description string     `json:"description,omitempty"`
	Type        []string   `json:"type,omitempty"`
	Enum        []literal  `json:"enum,omitempty"`
	Pattern     string     `json:"pattern,omitempty"`
	Minimum     *int64     `json:"minimum,omitempty"`
	Maximum     *int64     `json:"maximum,omitempty"`
	AnyOf       []*Schema  `json:"anyOf,omitempty"`
	AllOf       []*Schema  `json:"allOf,omitempty"`
	Items       *Schema    `json:"items,omitempty"`
	Required    []string   `json:"required,omitempty"`
	Properties  properties `json:"properties,omitempty"`
	Patterned   properties `json:"patternProperties,omitempty"`
	Additional  *Schema    `json:"additionalProperties,omitempty"`
	Definitions properties `json:"definitions,omitempty"`

	forbidden bool
}

type (
	properties = map[string]*Schema
	literal    = json.RawMessage
)

// MarshalJSON writes a forbidden schema as false, for which editors have the clearest message.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s.forbidden {
		return []byte("false"), nil
	}
	type fields Schema
	return json.Marshal((*fields)(s))
}

func typed(types ...string) *Schema { return &Schema{Type: types} }
func ref(name string) *Schema       { return &Schema{Ref: "#/definitions/" + name} }
func either(all ...*Schema) *Schema { return &Schema{AnyOf: all} }

// text is any scalar, since link files read 404 and NO as written.
func text() *Schema { return typed("string", "number", "boolean", "null") }

func matching(pattern string) *Schema { return &Schema{Type: []string{"string"}, Pattern: pattern} }

func enum[T string | int](values ...T) *Schema {
	s := &Schema{}
	for _, value := range values {
		written, _ := json.Marshal(value) // text and whole numbers always marshal
		s.Enum = append(s.Enum, written)
	}
	return s
}

func object(known properties) *Schema {
	return &Schema{Type: []string{"object", "null"}, Properties: known, Additional: &Schema{forbidden: true}}
}

func mapOf(value *Schema) *Schema {
	return &Schema{Type: []string{"object", "null"}, Additional: value}
}

// listOf takes one item, a list, or lists in lists. name is the list's own definition.
func listOf(name string, item *Schema) *Schema {
	return either(&Schema{Type: []string{"array"}, Items: ref(name)}, item)
}

func (s *Schema) requiring(keys ...string) *Schema {
	s.Required = keys
	return s
}

// orText lets a map be written as one string.
func (s *Schema) orText() *Schema {
	s.Type = append(s.Type, "string")
	return s
}

func doc(s *Schema, description string) *Schema {
	if s.Ref != "" { // draft 7 ignores whatever stands beside a $ref
		s = &Schema{AllOf: []*Schema{s}}
	}
	s.Description = description
	return s
}
