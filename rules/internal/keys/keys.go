// Package keys reads the link file's keys from the struct tags of rules.Spec and
// the types inside it. The parser and the JSON Schema are both made from them.
//
// A field's json tag names the key, its doc tag describes it to editors, and its
// Go type says how it is written. A form tag adds what the type cannot say.
package keys

import (
	"reflect"
	"strings"
)

// Key is one key of a map in a link file.
type Key struct {
	Name, Doc string
	Form      Form
	// Field is the struct field that holds its value.
	Field reflect.StructField
}

// Form is the value of a form tag.
type Form string

// The forms.
const (
	Destination  Form = "destination" // text that is a URL or a path
	Label        Form = "label"       // text that may be left blank
	Text         Form = "text"        // text as it is written, even null
	AnswerStatus Form = "answer"      // the status of any answer
	Whole        Form = "whole"       // a whole number that is no status
	Variables    Form = "variables"   // a map from variables to their values
	Own          Form = "own"         // belongs to one link, so it cannot be a default
)

// Of returns the keys of a struct type by name, with those of embedded structs.
func Of[T any]() map[string]*Key {
	all := map[string]*Key{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			all[name] = &Key{Name: name, Doc: field.Tag.Get("doc"), Form: Form(field.Tag.Get("form")), Field: field}
		}
	}
	return all
}

// Address returns a pointer to the key's field, given a pointer to its struct.
func Address[T any](of *T, key *Key) any {
	return reflect.ValueOf(of).Elem().FieldByIndex(key.Field.Index).Addr().Interface()
}
