package keys

import (
	"reflect"
	"testing"
)

func TestAValueHasTheFormatOfItsNewestKeyThatIsSet(t *testing.T) {
	type rule struct {
		To    string
		Limit int `format:"3"`
	}
	type link struct {
		Card  *rule `format:"2"`
		Rules []rule
	}
	for want, value := range map[int]*link{
		1: {Rules: []rule{{To: "/"}}},
		2: {Card: &rule{}},
		3: {Card: &rule{}, Rules: []rule{{To: "/"}, {Limit: 1}}},
	} {
		if got := FormatOf(reflect.ValueOf(value)); got != want {
			t.Errorf("%+v has format %d, want %d", value, got, want)
		}
	}
}
