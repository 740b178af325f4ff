// Package keys reads the link file's keys from the struct tags of rules.Spec and
// the types inside it. The parser and the JSON Schema are both made from them.
//
// A field's json tag names the key, its doc tag describes it to editors, and its
// Go type says how it is written. A form tag adds what the type cannot say.
package keys

import (
	"reflect"
	"strconv"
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

// FormatOf returns the highest format tag among the keys that are set in a value, at any depth, or 1.
func FormatOf(value reflect.Value) int {
	format := 1
	switch value.Kind() {
	case reflect.Pointer:
		return FormatOf(value.Elem())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			format = max(format, FormatOf(item))
		}
	case reflect.Struct:
		for field, held := range value.Fields() {
			if field.IsExported() && !held.IsZero() {
				tagged, _ := strconv.Atoi(field.Tag.Get("format")) // most keys have none
				format = max(format, tagged, FormatOf(held))
			}
		}
	}
	return format
}
