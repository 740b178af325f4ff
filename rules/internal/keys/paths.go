package keys

import (
	"reflect"
	"slices"
	"strings"
)

// Paths returns the keys of a struct type and of the structs inside it, such as
// "rules" and "rules.split.to", in the order of their fields.
func Paths[T any]() []string { return paths(reflect.TypeFor[T](), "", nil) }

func paths(t reflect.Type, prefix string, outer []reflect.Type) (all []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			all = append(all, prefix+name)
			all = append(all, paths(field.Type, prefix+name+".", append(outer, t))...)
		}
	}
	return all
}
