package plan

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/turnout-edge/turnout/rules/condition"
	"github.com/turnout-edge/turnout/rules/internal/locale"
)

// sample has one of everything, so that every field can be reached and changed.
func sample() *Plan {
	outcome := func() Outcome { return Outcome{Choices: []Choice{{}}} }
	p := &Plan{Default: outcome(), Pending: outcome(), Expired: outcome(), Rules: []Outcome{outcome()}, Zone: time.UTC}
	p.Rules[0].When = &condition.Condition{ID: 1}
	return p
}

// Links share a plan if their keys are equal, and diff then calls them equal. So
// a field that Key leaves out would give one link the answers of another.
func TestKeyCoversEveryField(t *testing.T) {
	p := sample()
	original := p.Key()
	changed := 0
	var visit func(path string, field reflect.Value)
	visit = func(path string, field reflect.Value) {
		switch other, isLeaf := otherValue(field); {
		case isLeaf:
			saved := reflect.ValueOf(field.Interface())
			field.Set(other)
			if bytes.Equal(p.Key(), original) {
				t.Errorf("Key leaves out %s", path)
			}
			field.Set(saved)
			changed++
		case field.Kind() == reflect.Struct:
			for i := range field.NumField() {
				visit(path+"."+field.Type().Field(i).Name, field.Field(i))
			}
		case field.Kind() == reflect.Slice && field.Len() > 0:
			visit(path+"[0]", field.Index(0))
		case field.Kind() == reflect.Pointer && !field.IsNil():
			visit(path, field.Elem())
		default:
			t.Errorf("%s cannot be changed by this test; give it a value in sample, or a case in otherValue", path)
		}
	}
	visit("Plan", reflect.ValueOf(p))
	if changed < reflect.TypeFor[Plan]().NumField() {
		t.Errorf("only %d fields were changed", changed)
	}
}

// otherValue returns a value unlike the field's in sample, unless it has parts.
func otherValue(field reflect.Value) (other reflect.Value, isLeaf bool) {
	switch field.Interface().(type) {
	case time.Time:
		return reflect.ValueOf(time.Unix(1, 0)), true
	case *time.Location:
		return reflect.ValueOf(time.FixedZone("other", 3600)), true
	case *locale.Offer:
		return reflect.ValueOf(&locale.Offer{Written: []string{"de"}}), true
	case *condition.Condition:
		return reflect.ValueOf(&condition.Condition{ID: 2}), true
	case []string:
		return reflect.ValueOf([]string{"other"}), true
	}
	switch {
	case field.Kind() == reflect.Bool:
		return reflect.ValueOf(true), true
	case field.Kind() == reflect.String:
		return reflect.ValueOf("other").Convert(field.Type()), true
	case field.CanInt() || field.CanUint() || field.CanFloat():
		return reflect.ValueOf(7).Convert(field.Type()), true
	}
	return reflect.Value{}, false
}
